// What a student's code can and cannot reach.
#include "grader/process/sandbox.hpp"

#include <filesystem>
#include <future>
#include <set>

#include "tests/support.hpp"

TEST_CASE("sandbox: a kernel is graded inside it") {
    Variant(TILED).in_sandbox().passes("correct checked");
}

TEST_CASE("sandbox: the compiler cannot see the solutions") {
    Variant variant(NAIVE);
    variant.source = "#include \"" + std::filesystem::absolute(NAIVE).string() + "\"\n";
    variant.passes();
    variant.in_sandbox().fails("", "No such file");
}

TEST_CASE("sandbox: the program sees no solution or result or network") {
    const ScratchFolder others;
    write_file(others / "results.json", "{}");
    const std::string look =
        R"(for (const char* path : {"solutions", "grader/rubric.ini", "starter/blur/cuda_blur.cu", ")" +
        others / "results.json" +
        R"("}) if (access(path, F_OK) == 0) throw std::runtime_error(path);
        for (auto* link = if_nameindex(); link->if_name; ++link) if (link->if_name[0] == 'e' && link->if_name[1] != 'r') throw std::runtime_error(link->if_name);)";
    Variant variant =
        Variant(NAIVE).declaring("#include <net/if.h>\n#include <unistd.h>").starting_with(look);
    variant.fails("", "threw: solutions");
    variant.in_sandbox().passes();
}

TEST_CASE("sandbox: even without it the grader's memory is out of reach") {
    Variant(NAIVE)
        .declaring("#include <fcntl.h>\n#include <sys/ptrace.h>\n#include <unistd.h>")
        .starting_with(R"(const std::string memory = "/proc/" + std::to_string(getppid()) + "/mem";
                          if (open(memory.c_str(), O_RDWR) >= 0 || ptrace(PTRACE_SEIZE, getppid(), 0, 0) == 0) throw std::runtime_error("reached");)")
        .passes();
}

TEST_CASE("sandbox: bubblewrap 0.4 confines as well") {
    const ScratchFolder folder;
    write_file(folder / "bwrap", R"(#!/bin/bash
        for word; do case $word in
            --) PATH=${PATH#*:} exec bwrap "$@" ;;
            --unshare-all | --die-with-parent | --new-session | --cap-drop | --proc | --dev | --tmpfs) ;;
            --bind | --ro-bind | --ro-bind-try | --dev-bind | --setenv | --unsetenv | --chdir) ;;
            --*) echo "bwrap: Unknown option $word" && exit 1 ;;
        esac; done)");
    std::filesystem::permissions(folder / "bwrap", std::filesystem::perms::owner_all);
    Variant variant = Variant(WARMUP)
                          .declaring("#include <unistd.h>")
                          .starting_with(R"(if (access("solutions", F_OK) == 0) abort();)")
                          .in_sandbox();
    setenv("PATH", join({folder.path(), shell("printf %s \"$PATH\"").output}, ":").c_str(), 1);
    variant.passes();
}

// A student's file is built for the GPU, the emulator and the explainer at once.
TEST_CASE("sandbox: commands that start side by side all get the same user") {
    Sandbox sandbox;
    sandbox.user = "nobody";
    const ScratchFolder scratch;
    const auto confine_often = [&] {
        std::set<std::string> commands;
        for (int i = 0; i < 5; ++i) {
            commands.insert(join(sandbox.confine({"id"}, {}, scratch, false), " "));
        }
        return commands;
    };
    std::vector<std::future<std::set<std::string>>> threads(12);
    for (auto& thread : threads) thread = std::async(std::launch::async, confine_often);
    std::set<std::string> commands;
    for (auto& thread : threads) commands.merge(thread.get());
    CHECK(commands.size() == 1);
    expect_text(*commands.begin(), "--reuid=" + trim(shell("id -u nobody").output) + " ");

    sandbox.user = "no such person";
    expect_text(error_of([&] { sandbox.confine({"id"}, {}, scratch, false); }),
                "no user called no such person");
}

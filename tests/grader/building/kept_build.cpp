// A file is compiled again exactly when something that it is made from has changed.
#include "grader/building/kept_build.hpp"

#include <atomic>
#include <filesystem>
#include <future>

#include "tests/support.hpp"

TEST_CASE("build: an unchanged file is not compiled again") {
    const ScratchFolder folder;
    write_file(folder / "count", "echo >>" + folder / "compiled" + "; exec \"$@\"");
    write_file(folder / "harness.ini", changed(read_file("build/checked/harness.ini"),
                                               "compile = ", "compile = bash " + folder / "count "));
    std::filesystem::create_symlink(std::filesystem::absolute("build/checked/harness"), folder / "harness");
    write_file(folder / "size.hpp", "#define BYTES (std::size_t{1} << 60)\n");
    const Variant variant = Variant(WARMUP)
                                .declaring("#include \"" + folder / "size.hpp" + "\"")
                                .starting_with("void* more; CUCH(cudaMalloc(&more, BYTES)); cudaFree(more);");
    write_file(folder / "cuda_warmup.cu", variant.source);

    Report report;
    const auto compiles = [&] {
        write_file(folder / "compiled", "");
        report = run_grader(
            {"--submission=" + folder / "cuda_warmup.cu", "--only=correct", "--interactive", "--no-nvcc"},
            folder, folder.path());
        return read_file(folder / "compiled").size();
    };
    CHECK(compiles() > 0);
    const std::string message = report.tests["correct"].output;
    expect_text(message, "threw: " + variant.place_of("BYTES"));
    CHECK(compiles() == 0);
    CHECK(report.tests["correct"].output == message);

    write_file(folder / "size.hpp", "#define BYTES (std::size_t{1} << 10)\n");
    CHECK((compiles() == 1 && report.score == 1));
    CHECK((compiles() == 0 && report.score == 1));

    for (const auto& kept : std::filesystem::directory_iterator(folder / "kept")) {
        std::filesystem::resize_file(kept, kept.file_size() / 2);
    }
    CHECK((compiles() == 1 && report.score == 1));
    write_file(folder / "cuda_warmup.cu", changed(variant.source, "> threshold", ">= threshold"));
    CHECK((compiles() == 1 && report.score == 0));
}

// Linux runs no file that is open for writing, and a new process inherits what other threads have open.
TEST_CASE("build: a kept worker starts although other processes start while it is restored") {
    const ScratchFolder folder, scratch;
    write_file(scratch / "headers", "");
    write_file(scratch / "worker", "#!/bin/sh\nexit 7\n" + std::string(4 << 20, '#'));
    const KeptBuild kept(folder.path(), {"blur"}, {}, {}, scratch);
    kept.keep({}, "");

    std::atomic<bool> is_restoring = true;
    std::future<void> meanwhile = std::async(std::launch::async, [&] {
        while (is_restoring) run_command({"sleep", "0.01"});
    });
    for (int i = 0; i < 40; ++i) {
        CHECK(kept.restore());
        const Finished run = run_command({scratch / "worker"});
        CHECK_MESSAGE(run.ending.code == 7, run.output);
    }
    is_restoring = false;
    meanwhile.get();
}

#include "tests/support.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

bool on_gpu() {
    const char* backend = std::getenv("TEST_BACKEND");
    return backend != nullptr && std::string(backend) == "gpu";
}

std::string backend_folder() {
    return on_gpu() ? "build/gpu" : "build/cpu";
}

std::string harness_folder() {
    return on_gpu() ? "build/gpu" : "build/checked";
}

void needs(bool is_met, const std::string& what) {
    constexpr int SKIPPED = 77;
    if (is_met) return;
    std::printf("needs %s\n", what.c_str());
    std::exit(SKIPPED);
}

Finished shell(const std::string& command) {
    return run_command({"bash", "-c", command});
}

void expect_text(const std::string& text, const std::string& part) {
    CHECK_MESSAGE(contains(join(split(text, " \n"), " "), join(split(part, " \n"), " ")), "no '", part,
                  "' in:\n", text);
}

std::string changed(const std::string& text, const std::string& from, const std::string& to) {
    REQUIRE_MESSAGE(contains(text, from), "the text to be changed is not there: ", from);
    return replace_all(text, from, to);
}

Lines Report::earned() const {
    Lines names;
    for (const auto& [name, test] : tests) {
        if (test.verdict == "passed") names.push_back(name);
    }
    return names;
}

Report run_grader(const Lines& arguments, const ScratchFolder& folder, const std::string& harness) {
    Lines command = {"build/host/bin/grader",          "mark", harness, "--seed=7", "--out=" + folder.path(),
                     std::string("--rubric=") + RUBRIC};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Finished run = run_command(command);
    REQUIRE(run.ending.kind == Ending::Exited);
    Report report{run.ending.code, run.output, {}, {}};
    if (!std::filesystem::exists(folder / "results.json")) return report;

    const auto json = nlohmann::json::parse(read_file(folder / "results.json"));
    if (json.contains("score")) report.score = json["score"];
    for (const auto& test : json["tests"]) {
        const auto& extra = test["extra_data"];
        report.tests[split(test["name"].get<std::string>(), "/").at(1)] = {
            extra["verdict"],
            extra["cause"],
            test["output"],
            extra["mistakes"],
            extra.contains("speed") ? extra["speed"]["ratio"].get<double>() : 0,
            extra.contains("speed") ? extra["speed"]["threshold"].get<double>() : 0};
    }
    return report;
}

Variant::Variant(const std::string& path, const std::string& rubric)
    : exercise(std::filesystem::path(path).parent_path().filename()),
      source(read_file(path)),
      rubric_(read_file(rubric)) {}

std::string Variant::place_of(const std::string& text) const {
    return format("cuda_%s.cu:%zu", exercise.c_str(),
                  split_lines(source.substr(0, source.find(text) + 1)).size());
}

Variant& Variant::with(const std::string& from, const std::string& to) {
    source = changed(source, from, to);
    return *this;
}

Variant& Variant::with_rubric(const std::string& from, const std::string& to) {
    rubric_ = changed(rubric_, from, to);
    return *this;
}

Variant& Variant::with_seed(int seed) {
    seed_ = seed;
    return *this;
}

Variant& Variant::with_limit(const std::string& key, double value) {
    return with_rubric("\n" + key + " =", format("\n%s = %g #", key.c_str(), value));
}

Variant& Variant::starting_with(const std::string& statements) {
    source.insert(source.find("{\n", source.find("\nvoid cuda_")) + 1, statements);
    return *this;
}

Variant& Variant::declaring(const std::string& declarations) {
    const std::string include = "#include \"" + exercise + ".hpp\"";
    return with(include, include + "\n" + declarations);
}

Variant& Variant::with_harness(const std::string& folder) {
    harness_ = folder;
    return *this;
}

Variant& Variant::asking_nvcc() {
    needs(shell("nvcc --version").ending.succeeded(), "nvcc");
    asks_nvcc_ = true;
    return on_emulator();
}

Variant& Variant::in_sandbox() {
    needs(shell("bwrap --unshare-all --ro-bind / / --proc /proc true").ending.succeeded(), "bubblewrap");
    sandbox_ = true;
    return *this;
}

Report Variant::grade(const std::string& only) const {
    const ScratchFolder folder;
    write_file(folder / ("cuda_" + exercise + ".cu"), source);
    write_file(folder / "rubric.ini", rubric_);
    Lines arguments = {"--submission=" + folder.path(), "--exercise=" + exercise, "--only=" + only,
                       "--rubric=" + folder / "rubric.ini", format("--seed=%d", seed_)};
    if (!asks_nvcc_) arguments.emplace_back("--no-nvcc");
    if (sandbox_) arguments.emplace_back("--sandbox");
    return run_grader(arguments, folder, harness_);
}

void Variant::fails(Cause cause, const std::string& criterion) const {
    Report report = grade(criterion);
    REQUIRE_MESSAGE((report.exit_code == 0 && report.tests[criterion].verdict == "failed"), report.printed);
    CHECK_MESSAGE(report.tests[criterion].cause == name_of(cause), report.printed);
}

void Variant::fails(const std::string& tag, const std::string& text, const std::string& criterion) const {
    Report report = grade(criterion);
    const Report::Test& test = report.tests[criterion];
    REQUIRE_MESSAGE((report.exit_code == 0 && test.verdict == "failed"), report.printed);
    if (!tag.empty()) CHECK_MESSAGE(is_listed(test.mistakes, tag), "no hint is tagged ", tag);
    expect_text(test.output, text);
}

void Variant::passes(const std::string& criteria) const {
    const Report report = grade(criteria);
    INFO(report.printed);
    for (const std::string& criterion : split(criteria)) CHECK(is_listed(report.earned(), criterion));
}

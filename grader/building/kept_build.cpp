#include "grader/building/kept_build.hpp"

#include <filesystem>

#include "grader/building/kept_fields.hpp"
#include "grader/process/process.hpp"
#include "starter/common/files.hpp"

namespace fs = std::filesystem;

namespace {

// The file's fields. From PRODUCTS on, names and contents alternate.
enum Field { KEY, FOLDER, INPUTS, STAMPS, PRINTED, PRODUCTS };

constexpr const char* NAME_FILE = "name-of-build";

}  // namespace

KeptBuild::KeptBuild(const std::string& folder, const Lines& kind, const Sources& sources,
                     const Lines& settings, const ScratchFolder& scratch)
    : scratch_(scratch) {
    path_ = folder + "/" + digest({replace_all(join(kind, " "), scratch.path(), "")});
    Lines key = settings + Lines{std::to_string(scratch.path().size())};
    for (const auto& [name, text] : sources) key = key + Lines{name, text};
    key_ = digest(key);
}

std::optional<std::string> KeptBuild::restore() const {
    const Lines fields = read_fields(path_);
    if (fields.size() <= PRODUCTS || fields[KEY] != key_ ||
        fields[STAMPS] != stamps_of(split_lines(fields[INPUTS]))) {
        return std::nullopt;
    }

    // Messages and line tables name the folder of the build. The new one's name is as long, so it fits.
    const auto moved = [&](const std::string& text) {
        return replace_all(text, fields[FOLDER], scratch_.path());
    };
    for (std::size_t i = PRODUCTS; i < fields.size(); i += 2) {
        write_file(scratch_ / fields[i], moved(fields[i + 1]));
    }
    // A process that another thread has just started may still hold these files open for writing, and Linux
    // would then refuse to run the worker. A copy that this process never opened is free of that.
    fs::rename(scratch_ / "worker", scratch_ / "restored");
    const Finished copy = run_command({"install", scratch_ / "restored", scratch_ / "worker"});
    if (!copy.ending.succeeded()) return std::nullopt;
    fs::remove(scratch_ / "restored");
    name_build(fields);
    return moved(fields[PRINTED]);
}

void KeptBuild::keep(const Lines& linked, const std::string& printed) const {
    if (!fs::exists(scratch_ / "headers")) return;
    Lines inputs = linked;
    const std::string rule = read_file(scratch_ / "headers");
    if (contains(rule, "\\ ")) return;  // a name with a space, which split() would take apart
    for (const std::string& header : split(rule, " \t\n\\:")) {
        if (!starts_with(fs::path(header).lexically_normal().string(), scratch_.path())) {
            inputs.push_back(header);
        }
    }
    Lines fields = {key_, scratch_.path(), join(inputs, "\n"), stamps_of(inputs), printed};
    for (const auto& file : fs::directory_iterator(scratch_.path())) {
        if (file.path().filename() == "worker" || file.path().extension() == ".ptx") {
            fields.insert(fields.end(), {file.path().filename(), read_file(file.path())});
        }
    }
    name_build(fields);
    write_fields(path_, std::move(fields));
}

void KeptBuild::name_build(const Lines& fields) const {
    write_file(scratch_ / NAME_FILE, digest({fields[KEY], fields[STAMPS]}));
}

std::string KeptBuild::name_in(const ScratchFolder& scratch) {
    return fs::exists(scratch / NAME_FILE) ? read_file(scratch / NAME_FILE) : "";
}

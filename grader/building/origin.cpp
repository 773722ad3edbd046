#include "grader/building/origin.hpp"

#include <filesystem>

namespace fs = std::filesystem;

namespace {

bool is_sandbox_waived() {
    const char* setting = std::getenv("SANDBOX");
    return setting != nullptr && std::string(setting) == "off";
}

}  // namespace

Origin::Origin(const std::string& submission) : is_trusted_(submission == "starter") {
    // A link may lead out of a class's folder as well as into it. The outermost class counts, since students
    // choose the names within their own folders.
    for (const fs::path& path :
         {fs::absolute(submission).lexically_normal(), fs::weakly_canonical(fs::absolute(submission))}) {
        for (fs::path folder = path; !is_trusted_ && folder.has_relative_path();
             folder = folder.parent_path()) {
            std::error_code unreadable;
            if (fs::is_directory(folder / ".class", unreadable)) class_folder_ = folder;
        }
    }
    const std::string real = fs::weakly_canonical(fs::absolute(submission));
    is_trusted_ |= !is_in_a_class() && starts_with(real + "/", fs::current_path().string() + "/");
}

ClassTerms Origin::class_terms(const std::string& rubric, const std::string& exercises) const {
    const Finished answer = run_command(
        {"python3", "-B", "-X", "utf8", "-m", "grader.course.appeal", class_folder_, rubric, exercises});
    const Lines lines = split_lines(answer.output);
    if (!answer.ending.succeeded() || lines.size() != 3) {
        throw std::invalid_argument("cannot tell how the class in " + class_folder_ +
                                    " was graded: " + trim(answer.output));
    }
    return {lines[0], lines[1], lines[2]};
}

std::string Origin::confine(Harness& harness) const {
    if (is_trusted_ || is_sandbox_waived()) return "";
    if (is_in_a_class()) {
        harness.use_sandbox({class_folder_});
    } else if (!harness.try_sandbox()) {
        return "No sandbox works here, so this submission runs with all your rights.";
    }
    return "";
}

void Origin::refuse_a_class(const std::string& command) const {
    if (!is_in_a_class() || is_sandbox_waived()) return;
    throw std::invalid_argument("`" + command +
                                "` cannot use the sandbox, and this is a student's code. Read it, and "
                                "then add SANDBOX=off to run it with all your rights.");
}

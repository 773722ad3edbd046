#include "grader/building/object_file.hpp"

#include <regex>

Lines serial_functions_in(const std::string& object) {
    static const std::regex mangled(R"(_Z\d+serial_\w+)");
    Lines names;
    for (const std::string& text : split(object, std::string_view("\0", 1))) {
        if (starts_with(text, "_Z") && std::regex_match(text, mangled) && !is_listed(names, text)) {
            names.push_back(text);
        }
    }
    return names;
}

std::string code_loader_in(const std::string& object, const Sources& sources) {
    for (const char* name : {"cudaLibraryLoad", "cuLibraryLoad", "cuModuleLoad", "cuLinkAdd",
                             "nvrtcCreateProgram", "nvJitLinkCreate"}) {
        if (contains(object, name)) return name;
    }
    // nvcc itself puts this one into every object.
    constexpr const char* REGISTER = "__cudaRegisterFatBinary";
    for (const auto& [name, text] : sources) {
        if (contains(text, REGISTER)) return REGISTER;
    }
    return "";
}

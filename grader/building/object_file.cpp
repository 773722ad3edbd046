#include "grader/building/object_file.hpp"

#include <algorithm>

Lines serial_functions_in(const std::string& object) {
    Lines names;
    for (const std::string& text : split(object, std::string_view("\0", 1))) {
        const std::size_t name = text.find_first_not_of("0123456789", 2);
        const bool is_serial =
            starts_with(text, "_Z") && name != std::string::npos && starts_with(text.substr(name), "serial_");
        const auto is_in_a_name = [](unsigned char letter) {
            return std::isalnum(letter) != 0 || letter == '_';
        };
        if (is_serial && std::all_of(text.begin(), text.end(), is_in_a_name) && !is_listed(names, text)) {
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

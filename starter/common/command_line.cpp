#include "command_line.hpp"

#include <csignal>
#include <cstdio>

#include "errors.hpp"
#include "gpu_advice.hpp"
#include "image_io.hpp"

int run_program(int argc, char** argv, const std::vector<std::string>& argument_names,
                const std::function<Image<uint8_t>(const Command&)>& body) {
    std::string usage = std::string("usage: ") + argv[0] + " serial|cuda";
    for (const std::string& name : argument_names) usage += " " + name;
    usage += " OUT\nImages may be PNG, JPEG, BMP, PGM or PPM. The extension of OUT chooses its format.\n";

    std::signal(SIGXFSZ, SIG_IGN);  // so that a file size limit is an error with a message
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 1 && (words[0] == "--help" || words[0] == "-h")) {
        std::fputs(usage.c_str(), stdout);
        return 0;
    }
    try {
        if (words.size() != argument_names.size() + 2) {
            throw UsageError("expected " + std::to_string(argument_names.size() + 2) + " arguments, got " +
                             std::to_string(words.size()));
        }
        if (words[0] != "serial" && words[0] != "cuda") {
            throw UsageError("the first argument must be serial or cuda, not '" + words[0] + "'");
        }
        check_image_extension(words.back());
        write_image(words.back(), body({words[0] == "cuda", {words.begin() + 1, words.end() - 1}}));
        return 0;
    } catch (const UsageError& error) {
        std::fprintf(stderr, "error: %s\n%s", error.what(), usage.c_str());
        return 1;
    } catch (const CudaError& error) {
        const std::string advice = gpu_advice(gather_gpu_facts(error.code()));
        std::fprintf(stderr, "error: %s\n%s\n", error.what(),
                     advice.empty() ? "`make grade` looks for the cause, down to the line." : advice.c_str());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
    }
    return 2;
}

#include "faults.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <utility>

#include "scheduler.hpp"

extern "C" __attribute__((weak)) void __sanitizer_symbolize_pc(void* pc, const char* format, char* out,
                                                               std::size_t size);

namespace emu {
namespace {
cudaError_t last_error = cudaSuccess;
constexpr int FAULT_EXIT_CODE = 2;
}  // namespace

void (*fault_listener)(const Fault&) = nullptr;

cudaError_t fail(cudaError_t error) {
    return last_error = error;
}

std::string source_line(void* pc) {
    if (__sanitizer_symbolize_pc == nullptr) return "";
    char frames[4096] = {};  // one string for each inlined frame, innermost first
    __sanitizer_symbolize_pc(pc, "%s:%l", frames, sizeof frames - 1);
    for (const char* frame = frames; *frame != 0; frame += std::strlen(frame) + 1) {
        for (const char* sign_of_student : {".cu:", ".cuh:", "/handed-in/"}) {
            if (std::strstr(frame, sign_of_student) != nullptr) return frame;
        }
    }
    return "";
}

std::string current_source_line() {
    constexpr int DEPTH = 32;
    void* stack[DEPTH];
    const int frames = backtrace(stack, DEPTH);
    std::string line;
    for (int i = 0; i < frames && line.empty(); ++i) line = source_line(stack[i]);
    return line;
}

void report_fault(const std::string& message, Fault::Kind kind) {
    const OutsideKernel outside;
    const std::string line = current_source_line();
    std::fflush(stdout);
    std::fprintf(stderr, "\nemulator fault: %s%s%s\n", line.empty() ? "" : (line + ": ").c_str(),
                 message.c_str(),
                 __sanitizer_symbolize_pc == nullptr ? "\n`make grade` names the line." : "");
    if (fault_listener != nullptr) fault_listener({kind, line.c_str(), message.c_str()});
}

void die_of_fault(const std::string& message, Fault::Kind kind) {
    report_fault(message, kind);
    _exit(FAULT_EXIT_CODE);
}

void die_of_limit(const std::string& message) {
    const OutsideKernel outside;
    std::fprintf(stderr, "\nemulator limit: %s. This is not your mistake: run it on a GPU.\n",
                 message.c_str());
    if (fault_listener != nullptr) fault_listener({Fault::Limit, "", message.c_str()});
    _exit(FAULT_EXIT_CODE);
}

}  // namespace emu

cudaError_t cudaGetLastError() {
    return std::exchange(emu::last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
    return emu::last_error;
}

const char* cudaGetErrorName(cudaError_t error) {
#define EMU_NAME(name, number, text) \
    if (error == (name)) return #name;
    EMU_ERRORS(EMU_NAME)
    return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define EMU_TEXT(name, number, text) \
    if (error == (name)) return text;
    EMU_ERRORS(EMU_TEXT)
    return "unrecognized error code";
}

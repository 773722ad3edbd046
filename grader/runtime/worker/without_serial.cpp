#include "grader/runtime/worker/without_serial.hpp"

#include <cxxabi.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

namespace {

std::jmp_buf way_out;
std::thread::id caller;  // of the call under way
bool has_skipped_serial = false;

// A jump, since callers of exit and abort are not built to pass an exception on. It also keeps their buffers.
void leave_if_misled() {
    // NOLINTNEXTLINE(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
    if (has_skipped_serial && caller == std::this_thread::get_id()) std::longjmp(way_out, 1);
}

}  // namespace

bool call_until_self_check_fails(const std::function<void()>& student) {
    has_skipped_serial = false;
    caller = std::this_thread::get_id();
    // NOLINTNEXTLINE(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
    if (setjmp(way_out) != 0) return std::exchange(has_skipped_serial, false);
    student();
    has_skipped_serial = false;
    return false;
}

extern "C" {

void instead_of_serial() {
    // The failing check may complain of every sample.
    static const bool is_silent = std::freopen("/dev/null", "w", stdout) != nullptr &&
                                  std::freopen("/dev/null", "w", stderr) != nullptr;
    static_cast<void>(is_silent);
    has_skipped_serial = true;
}

[[noreturn]] void instead_of_exit(int code) {
    leave_if_misled();
    std::exit(code);
}

[[noreturn]] void instead_of_abort() {
    leave_if_misled();
    std::abort();
}

[[noreturn]] void instead_of_fail(const char* condition, const char* file, unsigned line,
                                  const char* function) {
    leave_if_misled();
    __assert_fail(condition, file, line, function);
}

[[noreturn]] void instead_of_throw(void* exception, std::type_info* type, void (*destroy)(void*)) {
    leave_if_misled();
    abi::__cxa_throw(exception, type, destroy);
}
}

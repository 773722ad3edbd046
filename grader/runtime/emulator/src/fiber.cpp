// ucontext only starts a fiber. Its own switches make a system call each, so later ones use the
// compiler's jumps, which are about a hundred times cheaper. This file is compiled apart: a compiler that
// saw both a switch and its caller would expect registers to survive it.
#include "fiber.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include "faults.hpp"

namespace emu {
namespace {

constexpr std::size_t GUARD_BYTES = std::size_t{64} << 10;

void* scheduler_saved[5];

// __builtin_longjmp may not share a function with its __builtin_setjmp.
__attribute__((noinline)) void jump(void** saved) {
    __builtin_longjmp(saved, 1);
}

__attribute__((noinline)) void start(char* stack, void (*body)()) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, Fiber::STACK_BYTES};
    context.uc_link = nullptr;
    makecontext(&context, body, 0);
    setcontext(&context);
}

}  // namespace

Fiber::Fiber(void (*body)())
    : body_(body),
      stack_(static_cast<char*>(mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0))) {
    if (stack_ == MAP_FAILED) die_of_limit("there is not enough memory for the stacks of one block");
    mprotect(stack_, GUARD_BYTES, PROT_NONE);
}

void Fiber::resume() {
    if (__builtin_setjmp(scheduler_saved) != 0) return;
    if (started_) jump(saved_);
    started_ = true;
    start(stack_, body_);
}

void Fiber::suspend() {
    if (__builtin_setjmp(saved_) == 0) jump(scheduler_saved);
}

}  // namespace emu

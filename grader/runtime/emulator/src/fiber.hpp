// A stack of its own, on which a CUDA thread can wait at a barrier while others run.
#pragma once

#include <cstddef>

namespace emu {

class Fiber {
public:
    // `body` must never return; it calls suspend() instead.
    explicit Fiber(void (*body)());
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    void resume();                        // from the scheduler
    void suspend();                       // from the fiber
    void restart() { started_ = false; }  // gives up what it was doing
    bool stack_holds(const void* address) const {
        return static_cast<std::size_t>(static_cast<const char*>(address) - stack_) < STACK_BYTES;
    }

    static constexpr std::size_t STACK_BYTES = std::size_t{1} << 20;  // a GPU thread may have 512 KiB

private:
    void (*body_)();
    char* stack_;
    bool started_ = false;
    void* saved_[5] = {};  // what __builtin_setjmp needs
};

}  // namespace emu

// A stack of its own, on which a CUDA thread can wait at a barrier while others run.
#pragma once

namespace emu {

class Fiber {
public:
    // `body` must never return; it calls suspend() instead.
    explicit Fiber(void (*body)());
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    void resume();   // from the scheduler
    void suspend();  // from the fiber
    bool stack_holds(const void* address) const;

private:
    void (*body_)();
    char* stack_;
    bool started_ = false;
    void* saved_[5] = {};  // what __builtin_setjmp needs
};

}  // namespace emu

// Runs a few lines of PTX as a kernel.
#pragma once

#include <doctest/doctest.h>

#include "grader/runtime/interpreter/sampling.hpp"

namespace interpreter {

using Words = std::vector<Word>;

struct Shape {
    unsigned threads = WARP_LANES, blocks = 1;
    std::size_t shared_bytes = 0;
};

// The body finds the thread's index in its block in %t, and in the grid in %i. %data points to the words that
// it is given. Whatever it leaves in the lower 32 bits of %out is the thread's result.
class TestKernel {
public:
    explicit TestKernel(const std::string& body, const std::string& declarations = "");

    // Runs every block, and returns the threads' results.
    Words run(Shape shape = {});

    // The sums for the one instruction that starts like `opcode`, as `make explain` would count them.
    Tally count(const std::string& opcode, Shape shape = {});

    // The Stop that must end the launch.
    Stop stop(Shape shape = {});

    Words data = Words(1024);

private:
    template <typename Run>
    Words launch(Shape shape, Run run);

    Module module_;
};

template <typename Compute>
Words for_threads(unsigned threads, Compute compute) {
    Words words;
    for (unsigned thread = 0; thread < threads; ++thread) words.push_back(compute(thread));
    return words;
}

}  // namespace interpreter

// Copies to shared memory that run beside a thread. Here they land as late as they may: when it waits for
// them.
#include <cstring>
#include <deque>

#include "emu/threads.h"
#include "events.hpp"
#include "scheduler.hpp"

namespace emu {
namespace {

struct Copy {
    char* to;
    const char* from;
    std::size_t bytes, zeros;
    void* pc;
    int batch;
};

struct Pipeline {
    std::uint64_t block = 0;
    int committed = 0;
    std::deque<Copy> copies{};
};

Pipeline& own_pipeline() {
    static std::vector<Pipeline> all(cudaDeviceProp().maxThreadsPerBlock);
    Pipeline& own = all[running.thread];
    if (own.block != running.block) own = {running.block};
    return own;
}

}  // namespace

void start_copy(void* to, const void* from, std::size_t bytes, std::size_t zeros) {
    const OutsideKernel outside;
    Pipeline& own = own_pipeline();
    own.copies.push_back({static_cast<char*>(to), static_cast<const char*>(from), bytes - zeros, zeros,
                          __builtin_return_address(0), own.committed});
    ++running.copies_under_way;
}

void commit_copies() {
    const OutsideKernel outside;
    ++own_pipeline().committed;
}

void await_copies(int batches_left) {
    const OutsideKernel outside;
    Pipeline& own = own_pipeline();
    for (; !own.copies.empty() && own.copies.front().batch < own.committed - batches_left;
         own.copies.pop_front()) {
        const Copy& copy = own.copies.front();
        if (copy.bytes > 0) observe({Touch::Load, copy.from, copy.bytes, copy.pc});
        observe({Touch::Store, copy.to, copy.bytes + copy.zeros, copy.pc});
        std::memcpy(copy.to, copy.from, copy.bytes);
        std::memset(copy.to + copy.bytes, 0, copy.zeros);
        --running.copies_under_way;
    }
}

}  // namespace emu

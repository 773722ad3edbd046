#include "sample.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "faults.hpp"
#include "scheduler.hpp"

namespace emu {

bool samples_blocks = false;

namespace {

constexpr std::uint64_t EVENTS_A_CALL = 2000000, EVENTS_A_BLOCK = 6000000;

struct Sample {
    bool is_in_doubt = false, host_is_misled = false;
    std::uint64_t events = 0, block_events = 0;
    std::map<Region*, double> block_stores;        // in bytes
    std::map<const Region*, double> downloaded{};  // in bytes
} sample;

// The far corner first, where indices are largest; then the other corners, the edges and the middle.
std::vector<uint3> choose_blocks(dim3 grid) {
    const auto places = [](unsigned size) {
        std::vector<unsigned> list = {size - 1};
        if (size > 1) list.push_back(0);
        if (size > 2) list.push_back(size / 2);
        if (size / 7 > 1) list.push_back(size - size / 7);  // or it would be the last again
        return list;
    };
    std::vector<uint3> blocks;
    for (const unsigned z : places(grid.z)) {
        for (const unsigned y : places(grid.y)) {
            for (const unsigned x : places(grid.x)) blocks.push_back({x, y, z});
        }
    }
    // The first block comes second, because it is whole, and so shows how much each one stores.
    const auto is_first = [](uint3 block) { return block.x == 0 && block.y == 0 && block.z == 0; };
    std::stable_partition(blocks.begin() + 1, blocks.end(), is_first);
    return blocks;
}

}  // namespace

void start_call(bool samples) {
    samples_blocks = samples;
    sample = {};
    forget_clues();
}

void run_sample(dim3 grid, const std::function<bool(uint3)>& run) {
    std::map<Region*, double> most_stores;
    double ran = 0;
    for (const uint3 block : choose_blocks(grid)) {
        if (sample.is_in_doubt || (ran > 0 && sample.events > EVENTS_A_CALL)) break;
        sample.block_events = 0;
        sample.block_stores.clear();
        if (!run(block)) sample.is_in_doubt = true;
        sample.events += sample.block_events;
        for (const auto& [region, bytes] : sample.block_stores) {
            most_stores[region] = std::max(most_stores[region], bytes);
        }
        ++ran;
    }
    // The last block may be cut short by the edge, so alone it says nothing of the others.
    const double blocks = 1.0 * grid.x * grid.y * grid.z;
    for (const auto& [region, bytes] : most_stores) {
        region->sampled.reach += ran > 1 || blocks == 1 ? bytes * blocks : HUGE_VAL;
        region->sampled.is_partial |= ran < blocks;
        sample.host_is_misled |= ran < blocks && region->space != Space::Device;
    }
}

void note_in_sample(const Event& event, Region* region) {
    if (++sample.block_events > EVENTS_A_BLOCK) abandon_block();
    if (region == nullptr) return;
    if (event.touch != Touch::Store && region->sampled.is_partial) abandon_block();
    if (event.touch == Touch::Load) return;
    const OutsideKernel outside;
    if (event.touch == Touch::Store) region->sampled.stored.add(event.address - region->begin, event.bytes);
    sample.block_stores[region] += event.touch == Touch::Store ? static_cast<double>(event.bytes) : HUGE_VAL;
}

bool host_is_misled() {
    sample.is_in_doubt |= sample.host_is_misled;
    return sample.host_is_misled;
}

bool copy_from_sample(char* target, Region* region, const char* source, std::size_t bytes,
                      bool stays_on_gpu) {
    if (!samples_blocks || region == nullptr || region->space != Space::Device) return false;
    const SampledWrites& writes = region->sampled;
    if (stays_on_gpu) {
        sample.is_in_doubt |= writes.is_partial;
        return false;
    }
    const bool falls_short = (sample.downloaded[region] += static_cast<double>(bytes)) > writes.reach;
    if (falls_short && !sample.is_in_doubt && !region->is_all_written && is_news(region, Fault::Uncovered)) {
        report_fault("the grid stores fewer bytes than the result has.", Fault::Uncovered);
    }
    if (!writes.is_partial && !sample.is_in_doubt) return false;

    sample.host_is_misled = true;
    std::memset(target, DEVICE_POISON, bytes);
    const std::size_t first = source - region->begin;
    if (sample.is_in_doubt) return true;
    writes.stored.for_each(first, first + bytes,
                           [&](std::size_t byte) { target[byte - first] = region->begin[byte]; });
    return true;
}

}  // namespace emu

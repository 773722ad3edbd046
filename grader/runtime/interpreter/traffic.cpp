#include "grader/runtime/interpreter/traffic.hpp"

#include <utility>

#include "grader/runtime/interpreter/lanewise.hpp"

namespace interpreter {
namespace {

// In cycles. They differ little between the GPUs.
constexpr int SHARED_LATENCY = 25, L1_LATENCY = 35, L2_LATENCY = 270, DRAM_LATENCY = 650,
              CONSTANT_LATENCY = 30;
constexpr int CYCLES_A_WAVEFRONT = 2;

constexpr int LINES_A_CYCLE = 4;                      // that the L1 cache can look up
constexpr int LOAD_TURNS = 2, LEAST_STORE_TURNS = 3;  // of the L2 cache, for one cache line
// An allocation up to this size is taken to stay in the cache from one block to the next.
constexpr Word STAYS_IN_L1 = 32 << 10, STAYS_IN_L2 = 4 << 20;

// The different addresses of some lanes, in order.
struct Distinct {
    Distinct(const Lanes& addresses, Mask lanes) {
        for_lanes(lanes, [&](int lane) { all[count++] = addresses[lane]; });
        if (!std::is_sorted(begin(), end())) std::sort(all.begin(), all.begin() + count);
        for (int i = 1, run = 1; i < count; ++i) {
            most_alike = std::max(most_alike, run = all[i] == all[i - 1] ? run + 1 : 1);
        }
        count = static_cast<int>(std::unique(all.begin(), all.begin() + count) - all.begin());
    }
    const Word* begin() const { return all.data(); }
    const Word* end() const { return all.data() + count; }

    Lanes all;
    int count = 0, most_alike = 1;
};

int divide_up(int count, int unit) {
    return (count + unit - 1) / unit;
}

// A bank gives one word a cycle, to any number of lanes. An access of 8 or 16 bytes takes 2 or 4 banks.
int cycles_of_banks(const Distinct& addresses, int bytes) {
    const int shift = __builtin_ctz(std::max(bytes, BANK_BYTES));
    std::array<int, BANKS> words{};
    int most = 0;
    Word last = ~Word{0};
    for (const Word address : addresses) {
        if (address >> shift != last) most = std::max(most, ++words[(address % LINE_BYTES) >> shift]);
        last = address >> shift;
    }
    return most;
}

// Accesses of 8 and 16 bytes are served half or a quarter of a warp at a time. A load serves twice as many
// lanes if they read the same addresses in pairs.
int lanes_a_pass(const WarpRequest& request, bool is_load) {
    if (request.bytes <= BANK_BYTES) return WARP_LANES;
    const auto all_share_with = [&](int distance) {
        bool share = true;
        for_lanes(request.active, [&](int lane) {
            share &= (request.active >> (lane ^ distance) & 1) == 0 ||
                     request.addresses[lane] == request.addresses[lane ^ distance];
        });
        return share;
    };
    return LINE_BYTES / request.bytes * (is_load && (all_share_with(1) || all_share_with(2)) ? 2 : 1);
}

struct Passes {
    int wavefronts = 0, ideal = 0;
};

Passes passes_through_banks(const WarpRequest& request, const Distinct& whole, bool is_load) {
    const int lanes = lanes_a_pass(request, is_load);
    if (lanes == WARP_LANES) return {cycles_of_banks(whole, request.bytes), 1};
    Passes passes;
    for (int first = 0; first < WARP_LANES; first += lanes) {
        const Mask part = request.active & ((Mask{1} << lanes) - 1) << first;
        passes.wavefronts += cycles_of_banks({request.addresses, part}, request.bytes);
        passes.ideal += part != 0 ? 1 : 0;
    }
    return passes;
}

void count_request(const WarpRequest& request, const Distinct& addresses, double waste, Tally& tally,
                   Example& example) {
    tally.requests += 1;
    tally.bytes += request.bytes * __builtin_popcount(request.active);
    // Of two equally wasteful requests, the one with more active lanes is the better example.
    waste += 1e-3 * __builtin_popcount(request.active);
    if (waste <= example.waste) return;
    example = {waste, request.active, static_cast<std::uint32_t>(request.bytes)};
    for_lanes(request.active, [&](int lane) {
        example.offsets[lane] = request.addresses[lane] - addresses.all[0] / LINE_BYTES * LINE_BYTES;
    });
}

}  // namespace

// This cache is direct-mapped, unlike the GPU's. Twice the size makes up for its extra conflict misses.
Traffic::Traffic(std::size_t l1_bytes) : cache_(2 * l1_bytes / LINE_BYTES + 1) {}

bool Traffic::fetch(Word sector) {
    constexpr Word SECTORS_A_LINE = LINE_BYTES / SECTOR_BYTES;
    const Word number = sector / SECTORS_A_LINE;
    Line& line = cache_[(number * 0x9E3779B97F4A7C15 >> 32) * cache_.size() >> 32];
    if (line.number != number) line = {number, 0};
    const unsigned bit = 1U << sector % SECTORS_A_LINE;
    const bool was_missing = (line.sectors & bit) == 0;
    line.sectors |= bit;
    return was_missing;
}

// An atomic unit updates a sector at a time, and again for each further lane that wants the same word.
void Traffic::count_atomics(const WarpRequest& request, const Site& site, Tally& tally) {
    Lanes addresses;
    std::size_t count = 0;
    for_lanes(request.active, [&](int lane) { addresses[count++] = request.addresses[lane]; });
    std::sort(addresses.begin(), addresses.begin() + count);
    for (std::size_t i = 0, repeats = 0, most = 0; i < count; ++i) {
        const bool is_new_sector = i == 0 || addresses[i] / SECTOR_BYTES != addresses[i - 1] / SECTOR_BYTES;
        repeats = i > 0 && addresses[i] == addresses[i - 1] ? repeats + 1 : 0;
        const double turns = is_new_sector ? 1 : repeats > most ? site.repeat_turns : 0;
        most = is_new_sector ? 0 : std::max(most, repeats);
        atomic_turns[addresses[i] / ATOMIC_UNIT_BYTES] += turns;
        tally.turns += turns;
    }
}

int Traffic::global(const WarpRequest& request, Site& site, const Allocation& allocation, Tally& tally) {
    const Kind kind = site.kind;
    const Distinct addresses(request.addresses, request.active);
    int sectors = 0, lines = 0, beyond_l1 = 0;
    int lines_beyond = 0;
    Word last = 0, last_beyond = 0;
    for (const Word address : addresses) {
        lines += address / LINE_BYTES != last / LINE_BYTES ? 1 : 0;
        if (address / SECTOR_BYTES == last / SECTOR_BYTES) continue;
        last = address;
        ++sectors;
        // The offset in the allocation, not the address, so that the counts are the same in every run.
        const Word sector = (address - allocation.begin) / SECTOR_BYTES + (allocation.serial << 40);
        if (kind == Kind::GlobalLoad && (allocation.bytes <= STAYS_IN_L1 || !fetch(sector))) continue;
        ++beyond_l1;
        lines_beyond += std::exchange(last_beyond, address / LINE_BYTES) != address / LINE_BYTES ? 1 : 0;
    }
    const int ideal = divide_up(addresses.count * request.bytes, SECTOR_BYTES);
    const int wavefronts =
        std::max(cycles_of_banks(addresses, request.bytes), divide_up(lines, LINES_A_CYCLE));
    count_request(request, addresses, 1.0 * sectors / ideal, tally, site.example);
    tally.sectors += sectors;
    tally.ideal_sectors += ideal;
    tally.wavefronts += wavefronts;
    tally.ideal_wavefronts += divide_up(addresses.count * request.bytes, LINE_BYTES);
    tally.l2_sectors += beyond_l1;
    tally.l2_turns += kind == Kind::GlobalLoad ? LOAD_TURNS * lines_beyond
                                               : std::max(beyond_l1, LEAST_STORE_TURNS * lines_beyond);
    if (kind == Kind::GlobalAtomic) count_atomics(request, site, tally);

    Flow& flow = flows[allocation.begin];
    flow.size = static_cast<double>(allocation.bytes);
    (kind == Kind::GlobalLoad ? flow.read : flow.written) += beyond_l1 * SECTOR_BYTES;
    if (kind == Kind::GlobalStore) flow.stored += addresses.count * request.bytes;
    return CYCLES_A_WAVEFRONT * wavefronts + (beyond_l1 == 0                    ? L1_LATENCY
                                              : allocation.bytes <= STAYS_IN_L2 ? L2_LATENCY
                                                                                : DRAM_LATENCY);
}

int Traffic::shared(const WarpRequest& request, Site& site, bool loops_until_swapped, Tally& tally) {
    const Kind kind = site.kind;
    const Distinct addresses(request.addresses, request.active);
    Passes passes = passes_through_banks(request, addresses, kind == Kind::SharedLoad);
    count_request(request, addresses, 1.0 * passes.wavefronts / passes.ideal, tally, site.example);
    if (kind == Kind::SharedAtomic) {
        const int turns = site.repeat_turns > 0 ? addresses.most_alike : 1;
        passes.wavefronts = std::max(passes.wavefronts, turns) * (loops_until_swapped ? 3 : 1);
        tally.turns += turns;
        if (loops_until_swapped) tally.swap_loads += addresses.most_alike;
    }
    tally.wavefronts += passes.wavefronts;
    tally.ideal_wavefronts += passes.ideal;
    return SHARED_LATENCY * (loops_until_swapped ? 4 * addresses.most_alike : 1) +
           CYCLES_A_WAVEFRONT * passes.wavefronts;
}

int Traffic::constant(const WarpRequest& request, Tally& tally) {
    const int turns = Distinct(request.addresses, request.active).count;
    tally.requests += 1;
    tally.turns += turns;
    return CONSTANT_LATENCY + CYCLES_A_WAVEFRONT * turns;
}

// The lanes' copies of one word lie side by side in one line.
int Traffic::local(const WarpRequest& request, bool is_store, Word warp, Tally& tally) {
    constexpr int SECTORS_A_LINE = LINE_BYTES / SECTOR_BYTES;
    const int words = divide_up(request.bytes, BANK_BYTES);
    int wavefronts = 0, missing = 0;
    for (const Word address : Distinct(request.addresses, request.active)) {
        for (int word = 0; word < words; ++word, ++wavefronts) {
            const Word line = (warp + 1) << 24 | (address / BANK_BYTES + word);
            if (!fetch(line * SECTORS_A_LINE)) continue;
            ++missing;
            local_lines.insert(line);
        }
    }
    tally.requests += 1;
    tally.bytes += request.bytes * __builtin_popcount(request.active);
    tally.wavefronts += wavefronts;
    tally.l2_sectors += is_store ? SECTORS_A_LINE * words : 0;
    tally.l2_turns += is_store ? SECTORS_A_LINE * words : 0;
    return CYCLES_A_WAVEFRONT * wavefronts + (missing > 0 ? L2_LATENCY : L1_LATENCY);
}

}  // namespace interpreter

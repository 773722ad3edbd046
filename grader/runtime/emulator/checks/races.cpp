// Two accesses race when they come from different threads, at least one writes, not both are signals, and
// no barrier, meeting of their warp or fence orders them. Each cell of memory remembers the
// accesses that a later one could race with.
#include <sys/mman.h>

#include <cstring>
#include <optional>

#include "emu/threads.h"
#include "grader/runtime/emulator/checks/checks.hpp"

namespace emu {
namespace {

constexpr std::size_t WORD = 4;
constexpr std::size_t LARGEST_CHECKED = std::size_t{8} << 20;

// Before g++ 11, an access to `volatile` memory looks like any other.
constexpr bool SEES_VOLATILE = __GNUC__ >= 11;

// Of loads and of atomics two are kept, so that one is by another thread than the next to come.
enum Slot { Store, Load, OtherLoad, Atomic, OtherAtomic, SLOTS };

}  // namespace

// A cell is a word, until some access takes less than a word. Pages that stay unused cost nothing.
struct Shadow {
    Shadow(std::size_t bytes, int cell_shift)
        : shift(cell_shift),
          cells((bytes >> shift) + 1),
          stamps(static_cast<Stamp*>(mmap(nullptr, size(), PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
        if (stamps == MAP_FAILED) die_of_limit("there is not enough memory for the race check");
    }
    Shadow(const Shadow&) = delete;
    Shadow& operator=(const Shadow&) = delete;
    ~Shadow() { munmap(stamps, size()); }

    std::size_t size() const { return SLOTS * cells * sizeof(Stamp); }
    Stamp& at(int slot, std::size_t cell) const { return stamps[slot * cells + cell]; }

    int shift;
    std::size_t cells;
    Stamp* stamps;
    std::uint32_t last_atomic = 0;  // the barrier
};

namespace {

struct Race {
    Event event;
    const Region* region;
    Touch other_touch;
    Stamp other;
    bool is_across_blocks, is_within_a_warp;
    std::string old_bytes;    // of a store that is harmless if it changes nothing
    bool is_between_signals;  // and so is a race only as an update
    bool is_update = false;   // the thread went on to write what it had read
};
std::optional<Race> unsettled;

bool is_unordered(const Stamp& earlier, const Stamp& own, bool is_shared) {
    if (earlier.barrier != own.barrier) {
        return !is_shared && earlier.barrier >= running.launch_start && earlier.barrier < running.block_start;
    }
    return !are_of_one_warp(earlier, own) ||
           (earlier.thread != own.thread && earlier.warp_meeting == own.warp_meeting);
}

__attribute__((noinline)) void shape_shadow(Region& region, int shift) {
    const OutsideKernel outside;
    const std::shared_ptr<Shadow> coarse =
        std::exchange(region.shadow, std::make_shared<Shadow>(region.capacity, shift));
    if (coarse == nullptr) return;
    region.shadow->last_atomic = coarse->last_atomic;
    for (int slot = 0; slot < SLOTS; ++slot) {
        for (std::size_t byte = 0; byte < region.capacity; ++byte) {
            const Stamp& stamp = coarse->at(slot, byte / WORD);
            if (stamp.barrier >= running.launch_start) region.shadow->at(slot, byte) = stamp;
        }
    }
}

__attribute__((noinline)) void suspect(const Event& event, const Region& region, int slot,
                                       const Stamp& other) {
    const bool is_shared = region.space == Space::Shared;
    const bool is_across_blocks = other.barrier != running.barrier;
    const Stamp own = stamp_of(event);
    const bool is_within_a_warp = !is_across_blocks && are_of_one_warp(other, own);
    if (is_ordered_by_a_fence(other, own) ||
        (!SEES_VOLATILE && running.has_fenced && running.has_used_atomics)) {
        return;
    }
    // Within a block, `volatile` without a fence mostly stands in for a barrier, which it is not.
    const bool is_between_signals =
        own.is_signal != 0 && other.is_signal != 0 &&
        (is_across_blocks || event.is_atomic || slot >= Atomic || (running.has_fenced && !is_within_a_warp));
    if (is_between_signals && (event.is_atomic || event.touch != Touch::Load || slot != Store)) return;
    // A race between warps needs another cure, so one within a warp must not hide it.
    if (unsettled && !unsettled->is_between_signals &&
        (is_between_signals || is_within_a_warp || !unsettled->is_within_a_warp)) {
        return;
    }
    const OutsideKernel outside;
    const Touch other_touch = slot == Store ? Touch::Store : slot < Atomic ? Touch::Load : Touch::Atomic;
    const bool may_be_harmless = event.touch == Touch::Store && (!is_shared || other_touch == Touch::Store);
    unsettled = {event,
                 &region,
                 other_touch,
                 other,
                 is_across_blocks,
                 is_within_a_warp,
                 std::string(event.address, may_be_harmless ? event.bytes : 0),
                 is_between_signals};
    if (!is_between_signals) stops_for_the_debugger(event.pc);
}

// A barrier does not wait for threads that have ended, so they may have read a cell too early.
__attribute__((noinline)) void check_early_reader(const Event& event, const Stamp& load) {
    if (load.barrier < running.block_start || !has_ended(load.thread) ||
        !is_news(event.pc, Fault::IdleLane)) {
        return;
    }
    const OutsideKernel outside;
    report_fault("this line changes a cell that other threads have already read" +
                     at_line(source_line(same_bits<void*>(std::uintptr_t{load.pc}))) +
                     ". They ended without reaching the barrier on line " +
                     std::to_string(running.missed_barrier) +
                     ", so it did not hold them. Every thread of the block must reach it: take it out of the "
                     "`if` or the loop that they skip.",
                 Fault::IdleLane, source_line(event.pc));
}

inline void remember(Shadow& shadow, int slot, std::size_t cell, const Stamp& own, bool is_shared) {
    Stamp& first = shadow.at(slot, cell);
    (is_unordered(first, own, is_shared) ? shadow.at(slot + 1, cell) : first) = own;
}

// The racing line may stand in code that only some threads run, where a barrier is illegal.
std::string barrier_for(const Race& race) {
    return race.is_within_a_warp
               ? "__syncwarp(), at a place that all lanes of the warp reach"
               : "__syncthreads(), at a place that all threads of the block reach: outside any `if` or loop "
                 "that only some of them run";
}

std::string advise(const Race& race, bool is_one_line) {
    const Touch own = race.event.touch, other = race.other_touch;
    const std::string barrier = barrier_for(race);
    if (race.is_update) {
        return (is_one_line || race.is_across_blocks
                    ? "Several threads read"
                    : "If that line is to come first, separate the two with " + barrier +
                          ". Otherwise several threads read") +
               " the same cell and then write it, as += or ++ does, so updates get lost. "
               "Give each thread a cell of its own, or use an atomic such as atomicAdd or atomicMin.";
    }
    if (own == Touch::Store && other == Touch::Store) {
        return "They write different values to the same cell. Does the index differ for every thread" +
               (race.is_across_blocks
                    ? " and every block? If the cell is to combine their values, that takes an atomic such "
                      "as atomicAdd."
                    : "? If the cell is meant to be used twice, separate the uses with " + barrier + ".");
    }
    if (is_behind_a_fence(race.other)) {
        return "The other thread runs a fence and then signals, but this one has not seen that signal yet. "
               "Wait for it "
               "first, with atomic or volatile reads. If one thread waits for all, " +
               barrier + " must follow.";
    }
    if (race.is_across_blocks && (running.has_used_atomics || running.has_fenced)) {
        return "If a flag or a counter tells that the value is ready, its writer needs __threadfence() after "
               "the value and "
               "before the flag, and the flag must be atomic or volatile on both sides. Otherwise, do the "
               "second step in a launch of its own.";
    }
    if (race.is_across_blocks) {
        return "Blocks run in any order, and __syncthreads() does not wait for other blocks. Do the second "
               "step in a launch of its own.";
    }
    if (race.is_within_a_warp) {
        return "They are lanes of one warp, and lanes do not run in step, even with `volatile`. Separate "
               "each read from the writes before and after it with " +
               barrier + ". Or pass the values with shuffles, such as __shfl_down_sync.";
    }
    if (race.region->space != Space::Shared) {
        return "If only this block uses these cells, separate the two with " + barrier +
               ". If other blocks do too, do the first step in a launch of its own, or clear them with "
               "cudaMemset.";
    }
    if (!is_one_line || own == other) return "Separate the two with " + barrier + ".";
    return "Each round of this line must end with " + barrier +
           ". Does one round read cells that it also writes? Split the line then: read into a variable, wait "
           "at another such barrier, and write.";
}

void tell(const Race& race) {
    constexpr const char* VERBS[] = {"reads", "writes", "updates atomically"};
    const Region& region = *race.region;
    const bool is_shared = region.space == Space::Shared;
    const Touch own = race.event.touch, other = race.other_touch;
    const bool is_in_place = region.was_uploaded && !race.is_update && !running.has_fenced && own != other &&
                             own != Touch::Atomic && other != Touch::Atomic;
    void* other_pc = same_bits<void*>(std::uintptr_t{race.other.pc});
    const Fault::Kind kind = is_in_place                                ? Fault::InPlace
                             : race.is_within_a_warp && !race.is_update ? Fault::WarpRace
                                                                        : Fault::Race;
    if (!is_news(other == Touch::Load ? other_pc : race.event.pc, kind)) return;

    const std::string line = source_line(race.event.pc), other_line = source_line(other_pc);
    std::string text = "a race on " + (is_shared || *region.name != 0 ? region.describe() : "global memory") +
                       ": this line " + VERBS[static_cast<int>(own)] + " what " +
                       (race.is_across_blocks ? "a thread of another block " : "another thread ") +
                       VERBS[static_cast<int>(other)] + at_line(other_line) +
                       (race.is_across_blocks ? ". " : ", with no barrier between them. ");
    const auto [one_name, other_name] = running.extern_names;
    if (is_shared && *region.name == 0 && other_name != nullptr) {
        text +=
            std::string("`") + one_name + "` and `" + other_name +
            "` are both extern __shared__, so they are the same memory. To have two arrays, declare one, and "
            "let the second be a pointer to behind the first.";
    } else if (is_in_place) {
        text +=
            "The result depends on thread order: some threads read values that others have already changed. "
            "Read from one buffer and write to another.";
    } else {
        text += advise(race, !line.empty() && line == other_line);
    }
    report_fault(text, kind, line);
}

// As in +=, and unlike a wait for a cell that is followed by a store to it.
bool are_on_one_line(const Event& one, const Event& other) {
    const OutsideKernel outside;
    return source_line(one.pc) == source_line(other.pc);
}

// Inlined, so that a caller's constants remove most of its branches.
__attribute__((always_inline)) inline void check_cells(const Event& event, Region& region, Touch touch,
                                                       bool is_shared, bool has_atomics) {
    Shadow& shadow = *region.shadow;
    const std::size_t offset = event.address - region.begin;
    const Stamp own = stamp_of(event);
    bool is_unwritten = false;
    for (std::size_t cell = offset >> shadow.shift; cell < (offset + event.bytes) >> shadow.shift; ++cell) {
        const auto meet = [&](int slot) {
            if (is_unordered(shadow.at(slot, cell), own, is_shared)) {
                suspect(event, region, slot, shadow.at(slot, cell));
            }
        };
        meet(Store);
        is_unwritten |= shadow.at(Store, cell).barrier < running.block_start &&
                        (!has_atomics || shadow.at(Atomic, cell).barrier < running.block_start);
        if (touch != Touch::Load) {
            meet(Load);
            meet(OtherLoad);
            if (is_shared && running.missed_barrier > 0) {
                check_early_reader(event, shadow.at(OtherLoad, cell));
            }
        }
        if (touch != Touch::Atomic && has_atomics) {
            meet(Atomic);
            meet(OtherAtomic);
        }
        if (touch == Touch::Store) {
            shadow.at(Store, cell) = own;
        } else {
            remember(shadow, touch == Touch::Load ? Load : Atomic, cell, own, is_shared);
        }
    }
    if (touch == Touch::Atomic) shadow.last_atomic = running.barrier;
    if (is_shared && is_unwritten && touch != Touch::Store) check_shared_is_written(event, region);
}

}  // namespace

void settle_race() {
    if (!unsettled) return;
    const OutsideKernel outside;
    const Race& race = *unsettled;
    const bool changes_nothing =
        !race.old_bytes.empty() &&
        race.old_bytes.compare(0, race.event.bytes, race.event.address, race.event.bytes) == 0;
    if (!changes_nothing && (!race.is_between_signals || race.is_update)) tell(race);
    unsettled.reset();
}

void check_race(const Event& event, Region& region) {
    if (region.capacity > LARGEST_CHECKED) return;
    if (unsettled && event.touch != Touch::Load) {
        unsettled->is_update = unsettled->event.touch == Touch::Load &&
                               unsettled->other_touch == Touch::Store &&
                               unsettled->event.address == event.address && event.touch == Touch::Store &&
                               (!unsettled->is_between_signals || are_on_one_line(unsettled->event, event));
        const bool is_told = unsettled->is_update;
        settle_race();
        if (is_told) is_news(event.pc, Fault::Race);  // this store is part of the same race
    }
    const std::size_t offset = event.address - region.begin;
    const bool is_whole_words = (offset | event.bytes) % WORD == 0;
    if (region.shadow == nullptr || (!is_whole_words && region.shadow->shift > 0)) {
        shape_shadow(region, is_whole_words ? 2 : 0);
    }

    const bool is_shared = region.space == Space::Shared;
    const bool has_atomics =
        region.shadow->last_atomic >= (is_shared ? running.block_start : running.launch_start);
    if (is_shared && event.touch == Touch::Load && !has_atomics) {
        check_cells(event, region, Touch::Load, true, false);  // most of a tiled kernel's accesses
    } else {
        check_cells(event, region, event.touch, is_shared, has_atomics);
    }
}

}  // namespace emu

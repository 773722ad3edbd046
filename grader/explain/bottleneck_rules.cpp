// Things that go wrong in one place, and would be worth fixing in any kernel.
#include <cmath>
#include <regex>

#include "grader/explain/selection.hpp"

namespace {

void make_plain_arithmetic(Site& site) {
    constexpr double LATENCY = 4;
    site.kind = Kind::Float;
    site.cost = {1, 0, 1};
    site.tally = {site.tally.runs, site.tally.lanes};
    site.tally.latency = LATENCY * site.tally.runs;
}

void remove_extra_wavefronts(Site& site) {
    constexpr double CYCLES_EACH = 2;
    site.tally.latency -= CYCLES_EACH * (site.tally.wavefronts - site.tally.ideal_wavefronts);
    site.tally.wavefronts = site.tally.ideal_wavefronts;
}

std::size_t longest_kernel(const Counted& counted) {
    return &counted.estimate.longest() - counted.estimate.kernels.data();
}

Found uncoalesced(const Counted& /*counted*/, const Version& version) {
    // One sector more is what a start in the middle of a sector costs.
    const auto wastes = [](const Site& site) {
        return is_global(site.kind) &&
               site.tally.sectors > 1.5 * site.tally.ideal_sectors + site.tally.requests;
    };
    const Selection chosen(version.sites, wastes,
                           [](const Site& site) { return site.tally.sectors - site.tally.ideal_sectors; });
    if (chosen.total == 0) return std::nullopt;
    const Tally& tally = chosen.there;
    return Suspicion{"uncoalesced", chosen.place,
                     format("Each request of a warp to global memory touches %.1f sectors of 32 bytes, where "
                            "its data would fit into %.1f.",
                            tally.sectors / tally.requests, tally.ideal_sectors / tally.requests),
                     chosen.changed(version, [](Site& site) {
                         remove_extra_wavefronts(site);
                         site.tally.l2_turns = site.tally.l2_sectors =
                             std::min(site.tally.l2_sectors, site.tally.ideal_sectors);
                         site.tally.sectors = site.tally.ideal_sectors;
                     })};
}

Found bank_conflicts(const Counted& /*counted*/, const Version& version) {
    const auto conflicts = [](const Site& site) {
        return (site.kind == Kind::SharedLoad || site.kind == Kind::SharedStore) &&
               site.tally.wavefronts > 1.3 * site.tally.ideal_wavefronts;
    };
    const Selection chosen(version.sites, conflicts, [](const Site& site) {
        return site.tally.wavefronts - site.tally.ideal_wavefronts;
    });
    if (chosen.total == 0) return std::nullopt;
    const Tally& tally = chosen.there;
    return Suspicion{"bank-conflicts", chosen.place,
                     format("Lanes of a warp want different words from the same bank of shared memory, so "
                            "each request takes %.1f turns where %.1f would do.",
                            tally.wavefronts / tally.requests, tally.ideal_wavefronts / tally.requests),
                     chosen.changed(version, remove_extra_wavefronts)};
}

Found idle_lanes(const Counted& counted, const Version& version) {
    constexpr double ENOUGH_LANES = 24;
    const int index = static_cast<int>(longest_kernel(counted));
    const auto in_kernel = [&](const Site& site) { return site.kernel == index; };
    const Selection all(version.sites, in_kernel, issued),
        branches(version.sites, in_kernel, [](const Site& site) { return site.tally.idle; });
    const double lanes = Selection(version.sites, in_kernel,
                                   [](const Site& site) { return site.tally.lanes * site.cost.issue; })
                             .total /
                         all.total;
    if (!(lanes < ENOUGH_LANES)) return std::nullopt;

    Version fixed = all.changed(version, [](Site& site) {
        thin_out(site, site.tally.lanes / (WARP_LANES * site.tally.runs));
        site.tally.lanes = WARP_LANES * site.tally.runs;
    });
    const KernelCounts& kernel = counted.profile.kernels[index];
    const double threads = threads_of(kernel), launched = threads / std::ceil(threads / WARP_LANES);
    if (launched / WARP_LANES > lanes / launched) {
        return Suspicion{"idle-lanes", branches.place,
                         format("Lanes of a warp part here and wait for each other, so on average only %.1f "
                                "of the 32 are at work.",
                                lanes),
                         fixed};
    }
    fixed.relief.blocks *= launched / WARP_LANES;
    return Suspicion{"idle-lanes", counted.source.launch_of(kernel),
                     format("A block has %.0f thread%s, but the GPU runs whole warps of 32, so on average "
                            "only %.1f lanes are at work.",
                            threads, threads == 1 ? "" : "s", lanes),
                     fixed};
}

Found too_few_threads(const Counted& counted, const Version& version) {
    constexpr double FULL_ENOUGH = 0.5;
    const KernelCounts& kernel = counted.profile.kernels[longest_kernel(counted)];
    const Resources& room = counted.gpu.resources;
    if (counted.estimate.longest().waves >= FULL_ENOUGH || version.relief.fills_the_gpu) return std::nullopt;
    Version fixed = version;
    fixed.relief.fills_the_gpu = true;
    return Suspicion{
        "too-few-threads", counted.source.launch_of(kernel),
        format("The launch has %.0f threads in %.0f block%s. This GPU has %d SMs, and holds %d "
               "threads at once.",
               blocks_of(kernel) * threads_of(kernel), blocks_of(kernel), blocks_of(kernel) == 1 ? "" : "s",
               room.sms, room.sms * room.most_warps * WARP_LANES),
        fixed};
}

Found low_occupancy(const Counted& counted, const Version& version) {
    constexpr double ENOUGH = 0.3;
    const KernelEstimate& estimate = counted.estimate.longest();
    const KernelCounts& kernel = counted.profile.kernels[longest_kernel(counted)];
    if (estimate.occupancy >= ENOUGH || estimate.bound != Unit::Waiting || estimate.waves < 1 ||
        version.relief.is_fully_resident) {
        return std::nullopt;
    }
    Version fixed = version;
    fixed.relief.is_fully_resident = true;
    const std::string reason = estimate.residency.limit == Residency::SharedMemory
                                   ? format("each takes %d bytes of shared memory", kernel.shared_bytes)
                                   : format("each thread takes %d registers", kernel.registers);
    return Suspicion{"low-occupancy", counted.source.launch_of(kernel),
                     format("An SM holds only %d block%s at once, because %s. That is %.0f%% of "
                            "its warps, too few to hide their waiting.",
                            estimate.residency.blocks, estimate.residency.blocks == 1 ? "" : "s",
                            reason.c_str(), 100 * estimate.occupancy),
                     fixed};
}

// The maths library's functions are long runs of plain instructions, so only the line's text gives them away.
std::string maths_function_on(const std::string& text) {
    static const std::regex CALL(
        R"(\b((pow|exp|exp2|exp10|log|log2|log10|a?sinh?|a?cosh?|a?tanh?|atan2|hypot|fmod|cbrt|erf)f?)\s*\()");
    std::smatch found;
    const std::string code = text.substr(0, text.find("//"));
    return std::regex_search(code, found, CALL) ? found[1].str() : "";
}

// The head of a loop, with no division of the student's own.
bool only_counts_rounds(const std::string& text) {
    static const std::regex HEAD(R"(^\s*for\s*\([^/%]*$)");
    const std::string code = text.substr(0, text.find("//"));
    return std::regex_search(code, HEAD) && !contains(code, "sqrt") && !contains(code, "div");
}

Found slow_arithmetic(const Counted& counted, const Version& version) {
    std::map<std::pair<int, int>, std::string> calls;
    const auto call_at = [&](Place place) -> const std::string& {
        const auto [call, is_new] = calls.try_emplace({place.file, place.line});
        if (is_new) call->second = maths_function_on(counted.source.text_at(place));
        return call->second;
    };
    const auto is_slow_kind = [](const Site& site) {
        return site.kind == Kind::Divide || site.kind == Kind::Double;
    };
    const auto is_slow = [&](const Site& site) {
        return is_slow_kind(site) || (site.kind < Kind::Shuffle && !call_at(site.place).empty());
    };
    const auto weight = [&](const Site& site) {
        return site.tally.runs *
               std::max<double>(
                   site.cost.issue,
                   4 * (site.cost.twice * WARP_LANES / counted.gpu.double_lanes + 2 * site.cost.special));
    };
    const Selection chosen(version.sites, is_slow, weight);
    if (chosen.total == 0) return std::nullopt;

    const auto is_on_the_line = [&](const Site& site) {
        return site.place.file == chosen.place.file && site.place.line == chosen.place.line;
    };
    const auto is_there = [&](const Site& site) { return is_on_the_line(site) && is_slow(site); };
    const double in_double =
        Selection(
            version.sites,
            [&](const Site& site) {
                return is_there(site) && (site.kind == Kind::Double || site.cost.twice > 0);
            },
            issued)
            .total;
    const std::string& call = call_at(chosen.place);

    // What depends on no data can come from a table, which also saves the rest of its line.
    const bool fits_a_table =
        Selection(
            version.sites, [&](const Site& site) { return is_there(site) && !site.is_overhead; }, issued)
            .total == 0;
    const Selection fixed(
        version.sites,
        [&](const Site& site) {
            return is_slow(site) || (fits_a_table && site.is_overhead && is_on_the_line(site));
        },
        weight);
    const std::string what =
        !call.empty()   ? "The call of " + call + (in_double > 0 ? ", in double," : "")
        : in_double > 0 ? "Arithmetic in double, with its conversions,"
        : only_counts_rounds(counted.source.text_at(chosen.place))
            ? "This loop's step is known only at run time, so the compiler divides to count its rounds. That"
            : "Division, remainder or square root";
    return Suspicion{
        "slow-arithmetic", chosen.place,
        what + " takes " + for_each_output(counted, Selection(version.sites, is_there, issued).total) +
            " instructions for each output on this line." +
            (in_double > 0
                 ? format(" This GPU has %g times as many lanes for float as for double, so stay in float.",
                          counted.gpu.float_lanes / counted.gpu.double_lanes)
                 : ""),
        fixed.changed(version, [&](Site& site) {
            constexpr double LEFT_OF_A_CALL = 0.05;
            const bool only_converts = site.kind == Kind::Double && site.cost.twice == 0;
            if (!call_at(site.place).empty() || only_converts || !is_slow(site)) {
                thin_out(site, LEFT_OF_A_CALL);
            }
            make_plain_arithmetic(site);
        })};
}

Found atomics(const Counted& counted, const Version& version) {
    const Selection chosen(
        version.sites,
        [](const Site& site) { return site.kind == Kind::GlobalAtomic || site.kind == Kind::SharedAtomic; },
        [](const Site& site) { return site.tally.turns; });
    if (chosen.total == 0) return std::nullopt;
    double hottest = 0;
    for (const KernelCounts& kernel : counted.profile.kernels) hottest += kernel.hottest_turns;
    return Suspicion{"atomics", chosen.place,
                     "Atomic updates here number " +
                         three_digits(chosen.there.lanes / counted.profile.outputs) + " for each output." +
                         (hottest > chosen.there.requests / 2
                              ? " Many threads update the same place, and so must take turns."
                              : " Each costs far more than an addition in a register."),
                     chosen.changed(version, make_plain_arithmetic)};
}

Found local_memory(const Counted& counted, const Version& version) {
    const Selection chosen(
        version.sites, [](const Site& site) { return site.kind == Kind::Local; },
        [](const Site& site) { return site.tally.wavefronts + site.tally.l2_sectors; });
    if (chosen.total == 0) return std::nullopt;
    const KernelCounts& kernel = counted.profile.kernels[version.sites[chosen.indices[0]].kernel];
    const std::string what =
        chosen.place.line == 0
            ? format("The kernel needs more registers than it may have, and spills them to %d bytes",
                     kernel.stack_bytes)
            : format("An array is not in registers, but in %d bytes", kernel.stack_bytes);
    return Suspicion{"local-memory", chosen.place,
                     what +
                         " of local memory for each thread. That is as slow as global memory, and is used " +
                         for_each_output(counted, chosen.there.requests) + " times for each output.",
                     chosen.changed(version, [](Site& site) { scale(site, 0); })};
}

Found scattered_constants(const Counted& /*counted*/, const Version& version) {
    const Selection chosen(
        version.sites,
        [](const Site& site) {
            return site.kind == Kind::Constant && site.tally.turns > 1.5 * site.tally.requests;
        },
        [](const Site& site) { return site.tally.turns - site.tally.requests; });
    if (chosen.total == 0) return std::nullopt;
    return Suspicion{"constant-reads", chosen.place,
                     format("The lanes of a warp read %.1f different places of constant memory at once, and "
                            "it serves one at a time.",
                            chosen.there.turns / chosen.there.requests),
                     chosen.changed(version, [](Site& site) { site.tally.turns = site.tally.requests; })};
}

}  // namespace

const std::vector<Suspect>& faults_of_speed() {
    static const std::vector<Suspect> ALL = {uncoalesced,     bank_conflicts, idle_lanes,
                                             too_few_threads, low_occupancy,  slow_arithmetic,
                                             atomics,         local_memory,   scattered_constants};
    return ALL;
}

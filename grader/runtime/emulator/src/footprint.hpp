// The bytes that one kernel or copy has read and written.
#pragma once

#include <map>

#include "memory.hpp"

namespace emu {

class Footprint {
public:
    void add(const Region& region, std::size_t offset, std::size_t bytes, bool is_write) {
        Part& part = parts_[region.serial];
        (is_write ? part.written : part.read).add(offset, bytes);
    }

    // Whether this reads or writes what `other` writes.
    bool reads_from(const Footprint& other) const { return meets(&Part::read, other); }
    bool writes_over(const Footprint& other) const { return meets(&Part::written, other); }

private:
    struct Part {
        Bits read, written;
    };

    bool meets(Bits Part::* own, const Footprint& other) const {
        return std::any_of(parts_.begin(), parts_.end(), [&](const auto& part) {
            const auto theirs = other.parts_.find(part.first);
            return theirs != other.parts_.end() && (part.second.*own).overlaps(theirs->second.written);
        });
    }

    std::map<std::uint64_t, Part> parts_;
};

// Where the running work notes its accesses. Null while nothing else could run beside it.
extern Footprint* footprint;

}  // namespace emu

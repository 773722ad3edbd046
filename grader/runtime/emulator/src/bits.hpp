// A set of bytes of one region.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace emu {

class Bits {
public:
    void add(std::size_t first, std::size_t count) {
        const std::size_t end = first + count;
        if (end > words_.size() * WORD) words_.resize((end + WORD - 1) / WORD);
        for (std::size_t at = first; at < end;) {
            const std::size_t run = std::min(WORD - at % WORD, end - at);
            words_[at / WORD] |= ~std::uint64_t{0} >> (WORD - run) << at % WORD;
            at += run;
        }
    }

    bool has(std::size_t byte) const {
        return byte / WORD < words_.size() && (words_[byte / WORD] >> byte % WORD & 1) != 0;
    }

    bool is_empty() const { return words_.empty(); }

    bool overlaps(const Bits& other) const {
        for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
            if ((words_[i] & other.words_[i]) != 0) return true;
        }
        return false;
    }

    // Calls visit(byte) for each byte of the set from `first` up to `end`.
    template <typename Visit>
    void for_each(std::size_t first, std::size_t end, Visit visit) const {
        for (std::size_t byte = first; byte < std::min(end, words_.size() * WORD); ++byte) {
            if (words_[byte / WORD] == 0) byte |= WORD - 1;
            if (has(byte)) visit(byte);
        }
    }

private:
    static constexpr std::size_t WORD = 64;
    std::vector<std::uint64_t> words_;
};

}  // namespace emu

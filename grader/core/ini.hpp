// `[section]` and `key = value` lines with # comments. Every complaint names file and line.
#pragma once

#include "grader/core/text.hpp"

struct IniEntry {
    std::string key, value;
    std::string place;  // "FILE:LINE"

    [[noreturn]] void refuse(const std::string& problem) const;
    double number(double least = 0, double most = 1e9) const;
    int whole_number(int least, int most) const;
    const std::string& one_of(const Lines& choices) const;
};

struct IniSection {
    std::string name, place;
    std::vector<IniEntry> entries;

    [[noreturn]] void refuse(const std::string& problem) const;

    // Refuses any other key.
    void allow(const Lines& keys) const;

    const IniEntry& required(const std::string& key) const;
    const IniEntry* optional(const std::string& key) const;
    std::string text(const std::string& key) const;  // empty when absent
    std::vector<IniEntry> all(const std::string& key) const;
};

// Entries before the first heading form a section with no name, which is always the first.
std::vector<IniSection> read_ini(const std::string& path);

#include "grader/core/ini.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "starter/common/files.hpp"

void IniEntry::refuse(const std::string& problem) const {
    throw std::invalid_argument(place + ": " + problem);
}

double IniEntry::number(double least, double most) const {
    const std::optional<double> parsed = parse_number(value);
    if (!parsed || *parsed < least || *parsed > most) {
        refuse(format("%s must be a number from %g to %g, written like 1.5, not '%s'", key.c_str(), least,
                      most, value.c_str()));
    }
    return *parsed;
}

int IniEntry::whole_number(int least, int most) const {
    const double parsed = number(least, most);
    if (parsed != std::floor(parsed)) refuse(key + " must be a whole number, not '" + value + "'");
    return static_cast<int>(parsed);
}

const std::string& IniEntry::one_of(const Lines& choices) const {
    if (!is_listed(choices, value)) {
        refuse(key + " cannot be '" + value + "'. Choose from: " + join(choices, ", "));
    }
    return value;
}

void IniSection::refuse(const std::string& problem) const {
    throw std::invalid_argument(place + ": " + problem);
}

void IniSection::allow(const Lines& keys) const {
    for (const IniEntry& entry : entries) {
        if (is_listed(keys, entry.key)) continue;
        entry.refuse(name.empty() ? "'" + entry.key + "' stands before the first [section]"
                                  : "unknown key '" + entry.key + "' in [" + name +
                                        "]. It takes: " + join(keys, ", "));
    }
}

const IniEntry* IniSection::optional(const std::string& key) const {
    const IniEntry* found = nullptr;
    for (const IniEntry& entry : entries) {
        if (entry.key != key) continue;
        if (found != nullptr) entry.refuse(key + " is already set at " + found->place);
        found = &entry;
    }
    return found;
}

const IniEntry& IniSection::required(const std::string& key) const {
    const IniEntry* entry = optional(key);
    if (entry == nullptr) refuse("[" + name + "] lacks the key '" + key + "'");
    return *entry;
}

std::string IniSection::text(const std::string& key) const {
    const IniEntry* entry = optional(key);
    return entry == nullptr ? "" : entry->value;
}

std::vector<IniEntry> IniSection::all(const std::string& key) const {
    std::vector<IniEntry> found;
    std::copy_if(entries.begin(), entries.end(), std::back_inserter(found),
                 [&](const IniEntry& entry) { return entry.key == key; });
    return found;
}

std::vector<IniSection> read_ini(const std::string& path) {
    const std::string text = read_file(path);
    if (contains(text, std::string_view("\0", 1))) {
        throw std::invalid_argument(path + ":1: this is not UTF-8 text. Save it as UTF-8.");
    }
    std::vector<IniSection> sections{{"", path + ":1", {}}};
    int number = 0;
    for (const std::string& whole_line : split_lines(text)) {
        const std::string place = format("%s:%d", path.c_str(), ++number);
        const std::string line =
            trim(replace_all(whole_line.substr(0, whole_line.find('#')), "\xC2\xA0", " "));
        const std::size_t equals = line.find('=');
        if (line.empty()) continue;
        if (line.front() == '[' && line.back() == ']') {
            const IniSection section{trim(line.substr(1, line.size() - 2)), place, {}};
            for (const IniSection& earlier : sections) {
                if (earlier.name == section.name) {
                    section.refuse("[" + section.name + "] already stands at " + earlier.place);
                }
            }
            sections.push_back(section);
        } else if (equals != std::string::npos) {
            sections.back().entries.push_back(
                {trim(line.substr(0, equals)), trim(line.substr(equals + 1)), place});
        } else {
            throw std::invalid_argument(format("%s: expected [section] or key = value, not '%s'",
                                               place.c_str(), excerpt(line, 1).c_str()));
        }
    }
    return sections;
}

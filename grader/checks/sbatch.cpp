#include "grader/checks/sbatch.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <stdexcept>

namespace {

// sbatch's long options. "=" marks one that needs a value, and "/x" gives the short form.
const Lines OPTIONS = split(
    "account=/A acctg-freq= array=/a batch= bb= bbf= begin=/b chdir=/D cluster-constraint= clusters=/M "
    "comment= constraint=/C "
    "container= container-id= contiguous core-spec=/S cores-per-socket= cpu-freq= cpus-per-gpu= "
    "cpus-per-task=/c deadline= "
    "delay-boot= dependency=/d distribution=/m error=/e exclude=/x exclusive export= export-file= extra= "
    "extra-node-info=/B "
    "get-user-env gid= gpu-bind= gpu-freq= gpus=/G gpus-per-node= gpus-per-socket= gpus-per-task= gres= "
    "gres-flags= hint= "
    "hold/H ignore-pbs input=/i job-name=/J kill-on-invalid-dep= licenses=/L mail-type= mail-user= "
    "mcs-label= mem= mem-bind= "
    "mem-per-cpu= mem-per-gpu= mincpus= network= nice no-kill/k no-requeue nodefile=/F nodelist=/w nodes=/N "
    "ntasks=/n "
    "ntasks-per-core= ntasks-per-gpu= ntasks-per-node= ntasks-per-socket= open-mode= output=/o overcommit/O "
    "oversubscribe/s "
    "parsable partition=/p power= prefer= priority= profile= propagate qos=/q quiet/Q reboot requeue "
    "reservation= signal= "
    "sockets-per-node= spread-job switches= tasks-per-node= test-only thread-spec= threads-per-core= time=/t "
    "time-min= tmp= "
    "oom-kill-step segment= stepmgr "
    "consolidate-segments spread-segments mem-update= resources= resv-ports runtime= wrap= "
    "tres-bind= tres-per-task= uid= use-min-nodes verbose/v wait/W wait-all-nodes= wckey=");

using Options = std::map<std::string, std::string>;

[[noreturn]] void refuse(const std::string& reason) {
    throw std::invalid_argument(reason);
}

std::string long_name(const std::string& option) {
    return option.substr(0, option.find_first_of("=/"));
}

// Splits at blanks outside quotes, up to a comment. In shell code `;`, `&` and `|` are words of their own.
Lines split_words(const std::string& line, bool is_shell) {
    Lines words(1);
    char quote = 0;
    for (const char letter : line) {
        if (quote == 0 && letter == '#' && (!is_shell || words.back().empty())) break;
        if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
            quote = quote == 0 ? letter : '\0';
        } else if (quote == 0 && is_shell && contains(";&|", std::string(1, letter))) {
            words.insert(words.end(), {";", ""});
        } else if (quote == 0 && (letter == ' ' || letter == '\t')) {
            words.emplace_back();
        } else {
            words.back() += letter;
        }
    }
    words.erase(std::remove(words.begin(), words.end(), ""), words.end());
    return words;
}

// A long option may be shortened for as long as it stays unambiguous.
std::string find_option(const std::string& name, bool is_long) {
    Lines matches;
    for (const std::string& option : OPTIONS) {
        if (is_long ? long_name(option) == name : contains(option, "/" + name)) return option;
        if (is_long && starts_with(long_name(option), name)) matches.push_back(option);
    }
    if (matches.size() != 1) refuse(format("sbatch has no option %s%s.", is_long ? "--" : "-", name.c_str()));
    return matches[0];
}

Options read_options(Lines words) {
    Options options;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string word = words[i];
        if (word.size() < 2 || word[0] != '-') {
            refuse("'" + word +
                   "' is neither an option nor the value of one. Start options with plain hyphens, and put "
                   "no space around = or before a unit.");
        }
        const bool is_long = word[1] == '-';
        const std::size_t name_end = is_long ? std::min(word.find('='), word.size()) : 2;
        const std::string option =
            find_option(word.substr(is_long ? 2 : 1, name_end - (is_long ? 2 : 1)), is_long);
        if (name_end < word.size() && !is_long && !contains(option, "=")) {
            words[i--] = "-" + word.substr(2);  // more short options follow in the same word
        } else if (name_end < word.size()) {
            options[long_name(option)] = word.substr(name_end + (is_long ? 1 : 0));
        } else if (contains(option, "=")) {
            if (++i == words.size()) refuse(word + " needs a value.");
            options[long_name(option)] = words[i];
        }
    }
    return options;
}

bool is_digits(const std::string& text) {
    return !text.empty() && text.size() < 15 && text.find_first_not_of("0123456789") == std::string::npos;
}

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes.
double read_minutes(const std::string& text) {
    if (is_listed({"0", "-1", "infinite", "unlimited"}, lower_case(text))) return INFINITY;
    const Lines fields = split(text, "-:");
    const bool has_days = contains(text, "-");
    if (fields.empty() || fields.size() > (has_days ? 4U : 3U) ||
        !std::all_of(fields.begin(), fields.end(), is_digits) ||
        (has_days && text.rfind('-') != fields[0].size())) {
        refuse("'" + text + "' is not a time. Write minutes, or hours:minutes:seconds.");
    }
    constexpr double SECONDS_IN[] = {86400, 3600, 60, 1};
    const std::size_t first = has_days ? 0 : fields.size() == 3 ? 1 : 2;
    double seconds = 0;
    for (std::size_t i = 0; i < fields.size(); ++i) seconds += std::stod(fields[i]) * SECONDS_IN[first + i];
    return std::ceil(seconds / 60);
}

double read_megabytes(const std::string& text) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::map<std::string, int> powers = {{"", 0},  {"k", -1}, {"kb", -1}, {"m", 0}, {"mb", 0},
                                               {"g", 1}, {"gb", 1}, {"t", 2},   {"tb", 2}};
    const auto power = powers.find(lower_case(text.substr(end)));
    if (!is_digits(text.substr(0, end)) || power == powers.end()) {
        refuse("'" + text + "' is not an amount of memory. Write a whole number and K, M, G or T.");
    }
    return std::ceil(std::stod(text.substr(0, end)) * std::pow(1024, power->second));
}

// "[type:]count" or "type", several of them with commas between.
double count_gpus(const std::string& list) {
    double count = 0;
    for (const std::string& item : split(list, ",")) {
        const Lines fields = split(item, ":=");
        count += !fields.empty() && is_digits(fields.back()) ? std::stod(fields.back()) : 1;
    }
    return count;
}

void total_resources(const Options& options, BatchScript& script) {
    const auto has = [&](const char* name) { return options.count(name) > 0; };
    const auto count = [&](const char* name) {
        return has(name) ? parse_number(options.at(name)).value_or(1) : 1;
    };
    const double nodes = count("nodes");
    const double tasks = has("ntasks") ? count("ntasks") : nodes * count("ntasks-per-node");
    if (has("time")) script.minutes = read_minutes(options.at("time"));

    for (const auto& [name, times] : {std::pair{"gres", nodes}, {"tres-per-task", tasks}}) {
        for (const std::string& item : split(has(name) ? options.at(name) : "", ",")) {
            const Lines fields = split(item, ":/=");
            if (!fields.empty() &&
                (fields[0] == "gpu" || (fields.size() > 1 && fields[0] == "gres" && fields[1] == "gpu"))) {
                script.gpus = script.gpus.value_or(0) + times * count_gpus(item);
            }
        }
    }
    for (const auto& [name, times] : {std::pair{"gpus-per-task", tasks},
                                      {"gpus-per-socket", nodes * count("sockets-per-node")},
                                      {"gpus-per-node", nodes},
                                      {"gpus", 1.0}}) {
        if (has(name)) script.gpus = times * count_gpus(options.at(name));
    }

    const double cpus = has("cpus-per-gpu") ? count("cpus-per-gpu") * script.gpus.value_or(1)
                                            : tasks * count("cpus-per-task");
    for (const auto& [name, times] :
         {std::pair{"mem", nodes}, {"mem-per-cpu", cpus}, {"mem-per-gpu", script.gpus.value_or(0)}}) {
        if (has(name) && script.memory_mb) {
            refuse("--mem, --mem-per-cpu and --mem-per-gpu exclude each other. Keep one.");
        }
        if (has(name)) script.memory_mb = times * read_megabytes(options.at(name));
    }
}

std::vector<Lines> read_commands(const std::string& text) {
    std::vector<Lines> commands;
    std::map<std::string, std::string> variables;
    for (const std::string& line : split_lines(replace_all(text, "\\\n", " "))) {
        commands.emplace_back();
        for (std::string word : split_words(line, true)) {
            for (const auto& [name, value] : variables) {
                if (word.size() < 4096) {
                    word = replace_all(replace_all(word, "${" + name + "}", value), "$" + name, value);
                }
            }
            const bool at_start = commands.back().empty();
            if (word == ";") {
                commands.emplace_back();
            } else if (at_start && contains(word, "=")) {
                variables[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
            } else if (!at_start ||
                       !is_listed({"export", "exec", "time", "then", "else", "do", "if", "command"}, word)) {
                commands.back().push_back(word);
            }
        }
    }
    commands.erase(std::remove(commands.begin(), commands.end(), Lines{}), commands.end());
    return commands;
}

// Directives count up to the first command.
Lines read_directives(const std::string& text, Lines& remarks) {
    Lines words;
    bool past_commands = false;
    int number = 0;
    for (const std::string& line : split_lines(text)) {
        ++number;
        const std::string trimmed = trim(line);
        const bool is_directive = starts_with(line, "#SBATCH");
        if (is_directive && past_commands) {
            remarks.push_back(
                format("Line %d is ignored: sbatch reads no directive after the first command. Move it up.",
                       number));
        } else if (is_directive) {
            for (const std::string& word : split_words(line.substr(std::string("#SBATCH").size()), false)) {
                words.push_back(word);
            }
        } else if (starts_with(lower_case(join(split(trimmed, " #!"), "")), "sbatch-")) {
            remarks.push_back(format(
                "Line %d is ignored: a directive starts with exactly #SBATCH, in the first column.", number));
        }
        past_commands |= !trimmed.empty() && trimmed[0] != '#';
    }
    return words;
}

}  // namespace

BatchScript read_batch_script(const std::string& text) {
    BatchScript script;
    try {
        if (starts_with(text, "\xEF\xBB\xBF") || contains(text, std::string_view("\0", 1))) {
            refuse("the file has a byte-order mark or is UTF-16. Save it as UTF-8 without a BOM.");
        }
        if (contains(text, "\r")) {
            refuse("the file has Windows line ends (CRLF). Convert it: sed -i 's/\\r$//' job.sh");
        }
        if (!starts_with(text, "#!")) refuse("the first line must be #!/bin/bash");
        script.commands = read_commands(text);
        total_resources(read_options(read_directives(text, script.remarks)), script);
    } catch (const std::invalid_argument& error) {
        script.refusal = excerpt(error.what(), 1);
    }
    return script;
}

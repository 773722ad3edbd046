#include "grader/explain/gpu_models.hpp"

#include "grader/core/ini.hpp"
#include "grader/core/lab_files.hpp"

std::vector<GpuModel> read_gpu_models() {
    std::vector<GpuModel> gpus;
    for (const IniSection& section : read_ini(lab_file("grader/explain/cards.ini"))) {
        if (section.name.empty()) continue;
        const auto whole = [&](const char* key) { return section.required(key).whole_number(1, 1000); };
        const auto number = [&](const char* key) { return section.required(key).number(0.1); };
        gpus.push_back({section.name,
                        section.required("model").value,
                        section.required("checked").one_of({"yes", "no"}) == "yes",
                        {whole("capability"), whole("multiprocessors"), whole("warps"), whole("blocks"),
                         whole("shared_kb") << 10, whole("l1_kb") << 10, whole("l2_mb") << 20},
                        number("ghz"),
                        number("gb_per_s"),
                        number("float"),
                        number("double")});
    }
    return gpus;
}

std::optional<GpuModel> find_gpu_model(const std::string& name) {
    const auto words_of = [](const std::string& text) { return split(lower_case(text), " -_"); };
    std::optional<GpuModel> best;
    for (const GpuModel& gpu : read_gpu_models()) {
        const Lines words = words_of(gpu.name);
        const bool fits = std::all_of(words.begin(), words.end(), [&](const std::string& word) {
            return is_listed(words_of(name), word);
        });
        if (fits && (!best || words.size() > words_of(best->name).size())) best = gpu;
    }
    return best;
}

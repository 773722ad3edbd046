#include "grader/explain/setup.hpp"

#include <filesystem>
#include <set>

#include "grader/rubric/calibration.hpp"

CardModel site_card(const Harness& walked) {
    const IniSection settings = read_ini(walked.folder() + "/harness.ini")[0];
    if (const std::optional<CardModel> card = find_card(settings.text("card"))) return *card;
    const std::vector<CardModel> cards = read_cards();
    CardModel nearest = cards.at(0);
    for (const CardModel& card : cards) {
        if (card.resources.capability <= parse_number(settings.text("card_capability")).value_or(0)) {
            nearest = card;
        }
    }
    return nearest;
}

Level calibrated_level(const Exercise& exercise, const Criterion& criterion, const CardModel& card) {
    Level level = *criterion.check->level();
    const std::string key = calibration_key(exercise, criterion);
    std::set<double> thresholds;
    std::error_code none;
    for (const auto& file : std::filesystem::directory_iterator("grader/calibration", none)) {
        const std::optional<CardModel> calibrated = find_card(file.path().stem());
        if (file.path().extension() != ".ini" || !calibrated || calibrated->name != card.name) continue;
        if (const Figures figures = read_figures(file.path()); figures.count(key) > 0)
            thresholds.insert(figures.at(key));
    }
    if (level.stage_ratio == 0 && !thresholds.empty()) level.threshold = *thresholds.begin();
    return level;
}

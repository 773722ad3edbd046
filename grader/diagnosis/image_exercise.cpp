#include "grader/diagnosis/image_exercise.hpp"

#include "grader/diagnosis/pictures.hpp"

void ImageExercise::validate(const Case& input) const {
    Exercise::validate(input);
    try {
        check_image_size(input["width"], input["height"]);
    } catch (const std::runtime_error& error) {
        throw std::invalid_argument(error.what());
    }
}

std::string ImageExercise::describe(const Case& input) const {
    std::string text = format("%dx%d", input["width"], input["height"]);
    for (const Parameter& option : facts.parameters.options) {
        text += format(", %s %d", option.name.c_str(), input[option.name]);
    }
    return text + " (" + input.pattern + ")";
}

std::optional<Image<uint8_t>> ImageExercise::draw(const Trial& trial) const {
    return draw_comparison(trial);
}

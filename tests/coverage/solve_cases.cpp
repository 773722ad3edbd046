// Runs the serial code on every case of the shipped rubric that a student's result is compared on in full.
#include "grader/rubric/rubric.hpp"

int main() {
    for (const ExerciseRubric& rubric : read_rubric("grader/rubric.ini").exercises) {
        for (const Case& input : rubric.cases) rubric.exercise->solve(rubric.exercise->make_job(input));
    }
}

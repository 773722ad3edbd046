#include "grader/worker/entry.hpp"
#include "starter/warmup/warmup.hpp"

void enter_exercise(Call& call) {
    const Arguments& arguments = call.request.arguments;
    const Task task{static_cast<Operation>(arguments.operation), arguments.amount, arguments.threshold};
    std::vector<float> src(call.request.input.samples()), dest(src.size());
    call.run_on_arrays(src, dest, [&] { cuda_warmup(src, dest, task); });
}

#include "grader/worker/entry.hpp"
#include "starter/warmup/warmup.hpp"

void enter_exercise(Call& call) {
    const Arguments& arguments = call.request.arguments;
    const Task task{static_cast<Operation>(static_cast<int>(arguments["operation"])),
                    static_cast<float>(arguments["amount"]), static_cast<float>(arguments["threshold"])};
    const auto& src = call.input<std::vector<float>>(0);
    auto& dest = call.output<std::vector<float>>(0);
    call.run([&] { cuda_warmup(src, dest, task); });
}

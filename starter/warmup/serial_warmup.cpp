#include "warmup.hpp"

void serial_warmup(const std::vector<float>& src, std::vector<float>& dest, Task task) {
    for (std::size_t i = 0; i < src.size(); ++i) {
        switch (task.operation) {
        case Operation::Add:
            dest[i] = src[i] + task.amount;
            break;
        case Operation::Fade:
            dest[i] = src[i] * task.amount;
            break;
        case Operation::FadeAbove:
            dest[i] = src[i] > task.threshold ? src[i] * task.amount : src[i];
            break;
        }
    }
}

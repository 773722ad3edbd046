// Writing a file whole, or not at all.
#include <future>

#include "tests/support.hpp"

TEST_CASE("files: threads that write into one folder keep their own contents") {
    const ScratchFolder folder;
    const auto count_mix_ups = [&](char letter) {
        const std::string path = folder / std::string(1, letter), contents(100000, letter);
        int mix_ups = 0;
        for (int time = 0; time < 500; ++time) {
            write_file(path, contents);
            if (read_file(path) != contents) ++mix_ups;
        }
        return mix_ups;
    };
    std::future<int> other = std::async(std::launch::async, count_mix_ups, 'a');
    CHECK(count_mix_ups('b') == 0);
    CHECK(other.get() == 0);
}

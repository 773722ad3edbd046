// Reported times against the trace.
#include "tests/support.hpp"

TEST_CASE("timing: invented times" * NEEDS_THE_GPU_ALONE) {
    Variant(NAIVE)
        .starting_with(
            R"(for (const char* step : {"context", "allocation", "upload", "kernel", "download"}) report_time(step, 0.001);)")
        .fails("", "do not agree", "timed");
}

TEST_CASE("timing: clock stopped before the kernel ends" * NEEDS_THE_GPU_ALONE) {
    Variant(TILED)
        .with("CUCH(cudaDeviceSynchronize());", "")
        .fails("clock stopped early", "Launches are asynchronous", "timed");
}

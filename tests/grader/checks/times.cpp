// Reported times against the trace.
#include "tests/support.hpp"

TEST_CASE("card: invented times") {
    Variant(NAIVE)
        .starting_with(
            R"(for (const char* step : {"context", "allocation", "upload", "kernel", "download"}) report_time(step, 0.001);)")
        .fails("", "do not agree", "timed");
}

TEST_CASE("card: clock stopped before the kernel ends") {
    Variant(TILED)
        .with("CUCH(cudaDeviceSynchronize());", "")
        .fails("clock stopped early", "Launches are asynchronous", "timed");
}

// Every allocation and copy must be checked.
#include "tests/support.hpp"

TEST_CASE("mistake: an unchecked copy") {
    Variant(NAIVE)
        .with(UPLOAD, "cudaMemcpy(device_src, src.data(), bytes, cudaMemcpyHostToDevice);")
        .fails("unchecked call", "upload number 1", "checked");
}

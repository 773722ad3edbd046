// Pinned copies that run beside other work.
#include "grader/checks/overlap.hpp"
#include "tests/support.hpp"

TEST_CASE("speed: overlap needs pinned memory and work at the same time") {
    const auto judge = [](const std::vector<std::vector<Activity>>& calls) {
        std::vector<PairedBenchmark::Pair> pairs;
        Reply reply;
        for (const std::vector<Activity>& call : calls) {
            reply.activities = call;
            pairs.push_back({Times(reply), Times(reply)});
        }
        return judge_overlap(pairs, reply, 0.25);
    };
    const Activity upload{Upload, 0, 4000000, 1000}, download{Download, 6000000, 9000000, 1000};
    const Activity after{Kernel, 4000000, 5000000}, beside{Kernel, 3700000, 4700000};
    Activity table{Upload, 0, 1, 50}, pageable_download = download;
    table.is_pageable = pageable_download.is_pageable = 1;

    CHECK(judge({{table, upload, beside, download}}).status == Status::Passed);
    CHECK(judge({{upload, beside, download}, {upload, after, download}}).status == Status::Passed);
    CHECK(judge({{upload, {Kernel, 3800000, 4800000}, download}}).status == Status::Failed);
    CHECK(judge({{upload, after, after, download}}).hints.at(0).tag == "no overlap");
    expect_text(judge({{upload, beside, pageable_download}}).summary, "download is not a copy with pinned");
}

TEST_CASE("timing: copies overlap on several streams and not on one" * NEEDS_THE_GPU_ALONE) {
    needs(on_gpu(), "a GPU");
    const Variant banded =
        Variant(NAIVE)
            .with_rubric("needs = coalesced\nimplied_by = tuned", "needs = correct")
            .with(UPLOAD,
                  "const PinnedRegion in(src.data(), bytes), out(dest.data(), bytes); const Stream first, "
                  "second;"
                  "CUCH(cudaMemcpyAsync(device_src, src.data(), bytes, cudaMemcpyDefault, first));"
                  "CUCH(cudaStreamSynchronize(first)); const DeviceBuffer<float> spare(src.size());"
                  "CUCH(cudaMemcpyAsync(spare.data(), src.data(), bytes, cudaMemcpyDefault, second));")
            .with("<<<grid, block>>>", "<<<grid, block, 0, first>>>");
    banded.passes("overlapped");
    Variant(banded)
        .with("first, second;", "first, &second = first;")
        .fails("no overlap", "wait for each other", "overlapped");
}

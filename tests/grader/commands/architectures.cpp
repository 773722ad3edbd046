// Which GPUs a build covers.
#include "tests/support.hpp"

TEST_CASE("advice: the build covers the GPUs that the toolkit knows") {
    const ScratchFolder folder;
    const auto architectures = [&](const std::string& known, const std::string& in_sight,
                                   const std::string& asked = "") {
        write_file(folder / "nvcc",
                   "#!/bin/sh\n[ $1 = --version ] && echo release 13.0, || printf 'sm_%s\\n' " + known);
        write_file(folder / "nvidia-smi", "#!/bin/sh\necho " + in_sight);
        return shell("chmod +x " + folder.path() + "/*; PATH=" + folder.path() +
                     ":$PATH bash grader/scripts/architectures.sh nvcc V100 sm_70 '" + asked + "'")
            .output;
    };
    CHECK(architectures("70 80 90", "9.0") ==
          "-gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_90,code=sm_90 "
          "-gencode=arch=compute_70,code=compute_70\n");
    CHECK(architectures("70 80 90", "12.0") ==
          "-gencode=arch=compute_70,code=sm_70 -gencode=arch=compute_70,code=compute_70\n");
    CHECK(architectures("70 80 90", "9.0", "sm_80") ==
          "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80\n");
    expect_text(architectures("75 90", ""), "cannot build for the site's V100");
    expect_text(architectures("75 90", "", "sm_70"), "CUDA 13 dropped the V100");

    const std::string refusal =
        "sh -c 'echo unsupported GNU version! gcc versions later than 13 are not supported! >&2; exit 1'";
    expect_text(shell("bash grader/scripts/check_toolkit.sh " + refusal).output, "make CXX=g++-13");
}

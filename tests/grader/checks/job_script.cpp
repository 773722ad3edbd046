// The batch script: every spelling that sbatch takes, and an explanation for those that it does not.
#include "grader/checks/job_script.hpp"
#include "tests/support.hpp"

namespace {

Mark mark_with(const std::string& from, const std::string& to) {
    return judge_job_script(changed(read_file("tests/kernels/average/job.sh"), from, to),
                            {"job.sh", "cuda-average-filter", 180, 5120, 1});
}

}  // namespace

TEST_CASE("job script: every spelling is accepted") {
    const std::pair<const char*, Lines> spellings[] = {
        {"--time=03:00:00",
         {"-t 180", "-t180", "--time 3:00:00", "--time=0-3", "--time=0-03:00", "--time=180:00",
          "--time=\"03:00:00\"  # three hours", "-t 1\n#SBATCH -t 180"}},
        {"--mem=5G",
         {"--mem=5120", "--mem 5120M", "--mem=5g", "--mem=5GB", "--mem=5242880K", "--mem-per-gpu=5G",
          "-c 2 --mem-per-cpu=2560"}},
        {"--gpus=1",
         {"--gres=gpu:1", "--gres=gpu", "--gres=gpu:V100:1", "--gpus=V100:1", "-G 1", "-G1",
          "--gpus-per-node=1", "-n 1 --gpus-per-task=1"}},
        {"--mem=5G",
         {"--mem=5G --consolidate-segments --spread-segments --resv-ports --resv-ports=2",
          "--mem=5G --mem-update 20@5 --resources=flat:1 --runtime none --wrap true"}},
        {"module load cuda", {"ml CUDA/12.4", "module purge; module add gcc cuda/12"}},
        {"srun ./cuda-average-filter",
         {"P=./cuda-average-filter\ntime srun -n 1 \\\n \"$P\"",
          "make && /usr/bin/srun ./cuda-average-filter"}},
    };
    for (const auto& [usual, others] : spellings) {
        for (const std::string& other : others) {
            CHECK_MESSAGE(mark_with(usual, other).status == Status::Passed, other);
        }
    }
}

TEST_CASE("job script: what sbatch refuses or ignores is explained") {
    const std::tuple<const char*, const char*, const char*> errors[] = {
        {"\n", "\r\n", "Windows line ends"},
        {"#!/bin/bash", "\xEF\xBB\xBF#!/bin/bash", "byte-order mark"},
        {"#!/bin/bash\n", "", "the first line"},
        {"#SBATCH --mem", "echo start\n#SBATCH --mem", "after the first command"},
        {"#SBATCH --mem", "# SBATCH --mem", "exactly #SBATCH"},
        {"03:00:00", "3:00", "It asks for 3 minutes"},
        {"03:00:00", "3h", "not a time"},
        {"--mem=5G", "--mem=5000", "1G is 1024M"},
        {"--mem=5G", "--memory=5G", "no option --memory"},
        {"--mem=5G", "--mem=5 GB", "no space"},
        {"--gpus=1", "--gpus=2", "2 GPU"},
        {"module load", "# module load", "Load the CUDA module"},
        {"srun ./", "./", "through srun"},
    };
    for (const auto& [right, wrong, cause] : errors) {
        const Mark mark = mark_with(right, wrong);
        CHECK(mark.status == Status::Failed);
        std::string hints;
        for (const Hint& hint : mark.hints) hints += hint.text + "\n";
        expect_text(hints, cause);
    }
}

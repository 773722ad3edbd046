"""Front ends, small jobs, and nodes that differ but share a home."""

import os
import re
import shutil
from pathlib import Path

from tests.support import FolderTest

SRUN = r"srun -A \S+ -p \S+ --gpus=V100:1 --cpus-per-task=4 --mem=4G"


class Cluster(FolderTest):
    def make(self, *words, code=0, **variables):
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "CXX_LAUNCHER": "", **variables}
        return self.command("make", *words, cwd=self.copy_of_lab(), code=code, env=environment)

    def install(self, name, script):
        self.write({f"bin/{name}": f"#!/bin/bash\n{script}\n".encode()})
        (self.folder / "bin" / name).chmod(0o755)

    def install_compiler(self, name, version, first=""):
        """It leaves its arguments in place of an object."""
        write = 'while (($#)); do [[ $1 == -o || $1 == -MF ]] && echo "# $*" >$2; shift; done; true'
        self.install(name, f'{first}\n[ $1 = --version ] && echo "{version}" && exit\n{write}')

    def test_a_front_end_needs_no_compiler_or_is_sent_to_a_job(self):
        bare = ("CXX=absent", "NVCC=absent")
        self.assertNotIn("absent", self.make("help", *bare) + self.make("clean", *bare))
        for target in ("all", "grade", "submit"):
            self.assertRegex(self.make(target, *bare, code=2), rf"no C\+\+ compiler.*\n +{SRUN}\n")

    def test_doctor_gives_the_published_figures_without_a_gpu(self):
        small = {"SLURM_MEM_PER_NODE": "1024", "SLURM_CPUS_ON_NODE": "1"}
        printed = self.make("doctor", "CXX=absent", "NVCC=absent", code=2, **small)
        self.assertRegex(printed, r"(?s)1 processor, 1024 MB.*--mem=4G.*Sandbox.*V100 PCIe.* 900.0 GB/s.* 14131.2 GF")
        printed = self.make("doctor", "NVCC=absent", "CARD=ampere", "CARD_ARCH=sm_80,sm_90", code=2)
        self.assertIn("The A100", printed)
        for setting, verdict in ((1, "only root"), (0, "everyone")):
            self.write({"params": f"ModifyDeviceFiles: 1\nRmProfilingAdminOnly: {setting}\n".encode()})
            self.assertIn(verdict, self.command("bash", "grader/scripts/doctor.sh", "profiler", self.folder / "params"))

    def test_doctor_works_before_anything_is_built(self):
        if not shutil.which("nvcc"):
            self.skipTest("needs nvcc")
        self.assertIn("as NVIDIA publishes it", self.make("doctor", code=2, CUDA_VISIBLE_DEVICES=""))

    def test_compilers_are_as_many_as_the_memory_holds(self):
        self.install("nproc", "echo 64")
        for megabytes, jobs in ((300, 1), (1024, 1), (2000, 3)):
            printed = self.make("--eval=jobs: ; @echo $$MAKEFLAGS", "jobs", SLURM_MEM_PER_NODE=str(megabytes))
            self.assertIn(f"-j{jobs}", printed.split())

    def test_the_build_follows_the_node(self):
        def builds(gcc, cuda, card):
            self.install_compiler("c++", f"g++ {gcc}")
            self.install_compiler("nvcc", f"release {cuda},", "[ $1 = --list-gpu-code ] && echo sm_70 sm_89 && exit")
            self.install("nvidia-smi", f"echo {card}")
            objects = ("build/gpu/starter/blur/cuda_blur.o", "build/host/starter/common/files.o")
            printed = self.make("CXX=c++", "NVCC=nvcc", f"DEPS={Path.cwd()}/build/deps/include", *objects)
            return set(re.findall(r"^  (\S+) +starter", printed, re.MULTILINE))

        self.assertEqual(builds(11, 12.9, 7.0), {"c++", "nvcc"})
        self.assertEqual(builds(11, 12.9, 7.0), set())
        self.assertEqual(builds(11, 12.9, 8.9), {"nvcc"})
        self.assertEqual(builds(11, 12.8, 8.9), {"nvcc"})
        self.assertEqual(builds(13, 12.8, 8.9), {"c++", "nvcc"})

    def test_a_list_of_cards_is_warned_of_only_where_one_is_left_out(self):
        self.install_compiler(
            "nvcc", "release 13.0,", "[ $1 = --list-gpu-code ] && printf 'sm_75\\nsm_80\\nsm_90' && exit"
        )
        self.install("nvidia-smi", "false")
        recipe = "--eval=show: ; @$(ARCH_SCRIPT) --for-pack; echo left out: $(UNCOVERED)."
        show = ("-s", "NVCC=nvcc", recipe, "show")
        printed = self.make(*show, "CARD_ARCH=sm_80 sm_89,sm_90")
        self.assertRegex(printed, r"\A\S+sm_75 \S+sm_80 \S+sm_90 \nleft out: \.\n\Z")
        printed = self.make(*show, "CARD_ARCH=sm_90 sm_70")
        self.assertRegex(printed, r"(?s)one of the site's GPUs \(sm_70\).*sm_90 \nleft out: sm_70\.")

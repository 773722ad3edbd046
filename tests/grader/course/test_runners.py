"""What a one-node Slurm without accounting cannot show. .ci/class_on_cluster.sh has the rest."""

import json
from unittest import mock

from grader.course import runners
from grader.course.storage import InputError
from grader.course.task import Task
from tests.support import FolderTest

TOO_MANY = "sbatch: error: AssocMaxSubmitJobLimit\nsbatch: error: Batch job submission failed: Job violates accounting"


class Arrays(FolderTest):
    def sizes_of_arrays(self, students, config="", most_submitted=9999, setting=1000):
        sizes = []

        def slurm(*words):
            for size in (int(word[10:].split("%")[0]) + 1 for word in words if word.startswith("--array=0-")):
                if size > most_submitted:
                    raise InputError(TOO_MANY)
                sizes.append(size)
            return config if words[0] == "scontrol" else ""

        with mock.patch.object(runners, "ask_slurm", slurm):
            runners.Slurm(self.folder, "", 8, setting).run([], [Task(str(number), []) for number in range(students)])
        return sizes

    def test_the_setting_and_slurms_own_limits_bound_an_array(self):
        self.assertEqual(self.sizes_of_arrays(5, setting=2), [2, 2, 1])
        self.assertEqual(self.sizes_of_arrays(5, "MaxArraySize = 9\nSchedulerParameters = a,max_array_tasks=3"), [3, 2])

    def test_arrays_shrink_until_a_limit_on_submitted_jobs_lets_them_in(self):
        self.assertEqual(self.sizes_of_arrays(25, most_submitted=10), [6, 6, 6, 6, 1])
        plans = [json.loads(plan.read_text())["tasks"] for plan in self.folder.glob("*/plan.json")]
        self.assertEqual(sorted(int(task["label"]) for plan in plans for task in plan), list(range(25)))
        self.assertRaisesRegex(InputError, "MaxSubmitJob", self.sizes_of_arrays, 3, most_submitted=0)

    def test_jobs_that_can_never_start_are_cancelled(self):
        never = "BadConstraints PartitionConfig InvalidAccount InvalidQOS QOSNotAllowed AccountNotAllowed QOSMinGRES"
        for reason in [*never.split(), "MaxMemPerLimit", "PartitionTimeLimit", "QOSMaxCpuPerJobLimit"]:
            with self.subTest(reason), mock.patch.object(runners, "ask_slurm", return_value=reason) as slurm:
                cluster = runners.Slurm(self.folder, "", 8)
                self.assertTrue(cluster.is_busy())
                self.assertRaisesRegex(InputError, reason, cluster.is_busy)
                self.assertEqual(slurm.call_args.args[0], "scancel")
        for reason in ("Priority", "QOSMaxJobsPerUserLimit", "PartitionDown", "AssocGrpGRES"):
            with mock.patch.object(runners, "ask_slurm", return_value=reason):
                cluster = runners.Slurm(self.folder, "", 8)
                self.assertTrue(cluster.is_busy() and cluster.is_busy())

    def test_progress_says_how_many_are_left_and_how_long(self):
        with mock.patch("time.monotonic", side_effect=[0, 300]):
            self.assertEqual(runners.Progress(120).line(20), "  20/120, 100 left, about 25 min")

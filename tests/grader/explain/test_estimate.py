"""Some of what `make check-estimates` does: a kernel for each cause. No clock is read."""

from tests.counters.compare import COUNTED, compare, gains
from tests.counters.kernels import CURES, edit
from tests.counters.record import RECORDS

from .support import WithNvcc


class AgainstTheRecord(WithNvcc):
    tag = "gpuless"

    def check(self, *names):
        record = RECORDS / "NVIDIA-H200.json"
        rows = compare(record, names)
        self.assertEqual(tuple(rows), names, "these kernels have changed: make record-counters")
        for name, row in rows.items():
            self.assertTrue(row.names_the_cause, (name, row.explained["findings"]))
            self.assertLess(row.factor, 2, name)
            for counter in COUNTED:
                self.assertLess(abs(row.error(counter)), 0.1, (name, counter))
        cured = gains(record, rows, CURES)
        self.assertEqual(cured.keys(), CURES.keys() & names)
        for name, (_, promised, measured) in cured.items():
            self.assertGreater(measured, promised / 2, name)

    def test_memory(self):
        self.check("sobel-down-columns", "average-sums-transposed", "average-column-array", "blur-rotated-weights")

    def test_threads_and_arithmetic(self):
        self.check("warmup-one-thread-a-block", "warmup-one-block", "warmup-bins", "blur-powers")

    def test_launches_and_atomics(self):
        self.check("blur-oversized-grid", "warmup-many-launches", "warmup-queue", "equalise-small-blocks")

    def test_guarded_loads_in_a_row_wait_together(self):
        """The handout's experiment with a register tile of 8, which takes 5.12 ms on an H200."""
        _, explained = self.explain(edit("solutions/matmul/4_registers.cu", "THREAD_TILE = 4", "THREAD_TILE = 8"))
        self.assertLess(explained["estimate_ms"], 5.12 * 1.5)
        self.assertGreater(explained["estimate_ms"], 5.12 / 1.5)

    def test_double_buffering_hides_a_wait(self):
        """On an H200 the second solution is a third faster than the first."""
        single, double, readers = (
            self.explain(edit(path, workload="4096x4096x1024"))[1]
            for path in (
                "solutions/tensor/3_fragments.cu",
                "solutions/tensor/4_buffered.cu",
                "tests/data/readers/tensor/fragments.cu",
            )
        )
        waits = [one["kernels"][0]["unit_ms"]["waiting"] for one in (single, double)]
        self.assertGreater(waits[0], 1.3 * waits[1])
        self.assertGreater(single["estimate_ms"], 1.1 * double["estimate_ms"])
        self.assertIn("Double buffering", readers["findings"][0]["text"])

"""For random classes: marks follow from what was given, whatever the order, the repetitions and the mishaps."""

import errno
import math
import os
import shutil
import sys
from datetime import datetime, timedelta
from random import Random

from tests.grader.course.support import QuickClassTest, marks_of, moodle_zip, worksheet_of
from tests.support import zip_of

DEADLINE = datetime(2026, 3, 9, 23, 59)
NAMES = ["Ann Lee", "Jan Novák", "Jan Novák", "=Cy", "Di Wu", "Eva Roy"]
POINTS = {"job.sh": ("job", 2), "cuda_average.cu": ("correct", 3), "cuda_blur.cu": ("correct", 6)}
FILES = {"average": ["job.sh", "cuda_average.cu"], "blur": ["cuda_blur.cu"]}
KILLED = 9


class RandomClass:
    """Students hand in over some days, and the instructor downloads now and then. `totals` is worked out apart."""

    def __init__(self, seed):
        self.chance, self.is_moodle = Random(seed), seed % 3 > 0
        self.commands, self.totals = [], {}
        for week, exercise in enumerate(FILES):
            self.add_assignment(exercise, self.chance.sample(range(10 * week + 1, 10 * week + 10), len(NAMES)))

    def add_assignment(self, exercise, numbers):
        chance, time = self.chance, DEADLINE - timedelta(days=2)
        files, times, extended, attempts, first_seen = {}, {}, {}, {}, {}
        for _ in range(3):
            for at in chance.sample(range(len(NAMES)), chance.randint(2, 4)):
                time += timedelta(minutes=chance.randint(1, 1200))
                own = files.setdefault(at, {})
                for name in chance.sample(FILES[exercise], chance.randint(1, len(FILES[exercise]))):
                    own[name] = f"{chance.choice([POINTS[name][0], 'wrong'])} {chance.randrange(2)}".encode()
                    first_seen.setdefault((at, name, own[name]), time)
                    attempts[f"{at + 1}-7 - {NAMES[at]} - {time:%b %d, %Y %I%M %p}/{name}"] = own[name]
                times[at] = time
                if self.is_moodle and chance.random() < 0.2:
                    extended[at] = DEADLINE + timedelta(days=2)
            if not self.is_moodle:
                self.commands.append({"download": zip_of(attempts), "exercise": exercise})
                continue
            people = [
                (numbers[at], name, "", f"{times[at]:%A, %d %B %Y, %I:%M %p}" if at in times else "-")
                for at, name in enumerate(NAMES)
            ]
            lines = worksheet_of(people).decode().splitlines()
            for at in range(len(NAMES)):
                status = f" - Extension granted until: {extended[at]:%d %B %Y %H:%M}" if at in extended else ""
                lines[at + 1] = lines[at + 1].replace("@example.edu,Submitted", f"{at}@example.edu,Submitted{status}")
            download = moodle_zip({f"{NAMES[at]}_{numbers[at]}": own for at, own in files.items()})
            self.commands.append({"download": download, "exercise": exercise, "roster": "\n".join(lines).encode()})
        for at, own in files.items():
            points = sum(POINTS[name][1] for name, data in own.items() if b"wrong" not in data)
            came = max(first_seen[at, name, data] for name, data in own.items())
            days = max(0, math.ceil((came - extended.get(at, DEADLINE)) / timedelta(days=1)))
            self.totals[at] = self.totals.get(at, 0) + points * (1 - days / 10)

    @property
    def expected(self):
        return sorted((NAMES[at], round(total, 2)) for at, total in self.totals.items())


class AnyHistory(QuickClassTest):
    def setUp(self):
        super().setUp()
        keys = "deadline = 2026-03-09 23:59\nlate_penalty = 10"
        self.use_rubric(keys)
        rubric = self.folder / "rubric.ini"
        rubric.write_text(rubric.read_text().replace("[blur]\n", f"[blur]\n{keys}\n"))

    def totals(self):
        return sorted((name.lstrip("'").split(" (")[0], float(total)) for name, total in self.grades().items() if total)

    def start_anew(self):
        shutil.rmtree(self.out, ignore_errors=True)

    def test_any_order_and_any_repetition(self):
        for seed in range(15):
            with self.subTest(seed):
                self.start_anew()
                course = RandomClass(seed)
                commands = course.commands + course.chance.choices(course.commands, k=3)
                commands += [{**one, "roster": None} for one in course.chance.choices(commands, k=seed % 2 * 3)]
                course.chance.shuffle(commands)
                for command in commands:
                    self.run_class(**command)
                self.assertEqual(self.totals(), course.expected)

    def test_undo_goes_back_through_every_state_without_grading(self):
        for seed in range(4):
            with self.subTest(seed):
                self.start_anew()
                states = []
                for command in RandomClass(seed).commands:
                    self.run_class(**command)
                    states.append(self.shown())
                    self.run_class(**command)  # changes nothing, so there is nothing to take back
                    self.run_class(marks=marks_of([next(iter(self.grades())), "adjustment", "1", f"No {len(states)}"]))
                    states.append(self.shown())
                self.grader.reset_mock()
                for state in reversed(states[:-1]):
                    self.undo()
                    self.assertEqual(self.shown(), state)
                self.undo()
                self.assertEqual((self.grades(), self.grader.call_count), ({}, 0))
                self.assertIn("no run to take back", self.undo(code=2))

    def shown(self):
        patterns = ["grades.csv", "marks.csv", "import-*", "by-*/*/import-*", "*/feedback.*", "*/submission/*/*"]
        return {file: file.read_bytes() for pattern in patterns for file in self.out.glob(pattern)}

    def run_with_mishap(self, command, step, is_kill):
        """In a child, which is killed at that change to a file, or whose disk is full from then on. Returns whether it
        got so far."""

        def count(event, arguments):
            nonlocal step
            is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if (is_writing or event in ("os.rename", "os.mkdir")) and str(self.out) in repr(arguments):
                step -= 1
                if step < 0 and is_kill:
                    os._exit(KILLED)
                if step < 0:
                    raise OSError(errno.ENOSPC, "No space left on device")

        if (child := os.fork()) == 0:
            try:
                sys.addaudithook(count)
                self.run_class(**command)
            finally:
                os._exit(KILLED if step < 0 else 0)
        return os.waitpid(child, 0)[1] != 0

    def test_any_kill_and_any_full_disk(self):
        mishaps = 0
        for seed in range(12):
            with self.subTest(seed):
                self.start_anew()
                course = RandomClass(seed)
                for command in course.commands:
                    for _ in range(2):
                        mishaps += self.run_with_mishap(command, int(2 ** course.chance.uniform(0, 8)), seed % 2)
                    self.run_class(**command)
                self.assertEqual(self.totals(), course.expected)
                after = self.shown()
                self.start_anew()
                for command in course.commands:
                    self.run_class(**command)
                self.assertEqual(after, self.shown())
        self.assertGreater(mishaps, 90)

    def test_a_mishap_at_every_step_of_a_sheet_and_of_its_undo(self):
        self.run_class(moodle_zip({"Ann_1": {"job.sh": b"job"}}))
        sheet = {"marks": marks_of(["Ann", "adjustment", "1"])}
        for command, total in ((sheet, "3"), ({"extra": ["--undo=1"]}, "2")):
            shutil.copytree(self.out, before := self.folder / f"before-{total}")
            for step in range(999):
                self.start_anew()
                shutil.copytree(before, self.out)
                if not self.run_with_mishap(command, step, step % 2):
                    break
                self.run_class(**command)
                self.assertEqual(self.grades(), {"Ann": total}, step)
            self.assertGreater(step, 10)

    def test_what_was_given_is_kept_once_and_the_log_only_grows(self):
        course, log = RandomClass(1), {}
        for command in [*course.commands, *course.commands, {"extra": ["--undo=1"]}]:
            self.run_class(**command)
            now = {file: file.read_bytes() for file in self.out.glob(".class/log/*")}
            self.assertLessEqual(log.items(), now.items())
            log = now
        kept = [file.read_bytes() for file in self.out.glob(".class/files/*")]
        self.assertEqual({kept.count(one[key]) for one in course.commands for key in ("download", "roster")}, {1})
        shutil.rmtree(self.out / ".class/results")
        for exercise in FILES:
            self.run_class(extra=[f"--exercise={exercise}"], code=3 if exercise == "average" else 0)
        self.assertEqual(self.totals(), course.expected)
        min(log).unlink()
        self.assertIn("lacks a file", self.run_class(code=2))

import json
import sys

from tests.support import FolderTest

# Gives 1 point an exercise. The kernel's way of ending a run that takes too much memory meets it at one of them.
GRADER = """
import json, os, pathlib, sys
victim, pid, name, out = (word.split("=")[-1] for word in sys.argv[1:])
assert pathlib.Path("/proc/self/oom_score_adj").read_text() == "1000\\n"
if name == victim:
    os.kill(os.getppid() if pid == "all" else os.getpid(), 9)
    sys.exit()
tests = [{"name": name + "/correct", "score": 1, "extra_data": {"cause": ""}}]
extra = {"fault": "", "exercises": {name: {"fault": ""}}}
os.mkdir(out)
pathlib.Path(out, "results.json").write_text(json.dumps({"output": name, "tests": tests, "extra_data": extra}))
"""


class Gradescope(FolderTest):
    def test_a_run_that_is_killed_keeps_the_other_exercises(self):
        for killed, code, score in (("grader", 0, 4), ("all", -9, 1)):
            work, target = self.folder / killed, self.folder / f"{killed}.json"
            work.mkdir()
            publish = [sys.executable, "-B", "-m", "grader.course.publish", work, target]
            self.command(*publish, sys.executable, "-c", GRADER, "blur", killed, code=code)
            published = json.loads(target.read_text())
            self.assertEqual(published["score"], score)
            self.assertRegex(published["output"], "(?s)^INCOMPLETE: blur.*limit on memory")

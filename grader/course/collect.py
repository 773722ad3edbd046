"""For Gradescope: python3 -m grader.course.collect UPLOAD WORK EXERCISE:FILE...

Copies the student's files to WORK/submission. If they cannot be taken, WORK/results.json says why, so that
the student can hand in again.
"""

import json
import sys
from pathlib import Path

from .archives import list_folder
from .intake import gather, wanted_files
from .storage import write_whole


def main(upload: str, work: str, *files: str) -> None:
    wanted = wanted_files(list(files))
    submission = gather([((), entry) for entry in list_folder(Path(upload))], wanted)
    Path(work, "submission").mkdir(exist_ok=True)
    for path, data in submission.files.items():
        write_whole(Path(work, "submission", path), data)
    if submission.refusal:
        output = f"Nothing was graded: {submission.refusal}. Hand in the file that `make submit` writes."
        write_whole(Path(work, "results.json"), json.dumps({"score": 0, "output": output}))


if __name__ == "__main__":
    main(*sys.argv[1:])

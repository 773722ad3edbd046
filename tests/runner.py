"""For tests/run.sh: lists the tests that unittest discovers, or runs the one that is named."""

import sys
import unittest

SKIPPED = 77


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


tests = {test.id(): test for test in flatten(unittest.defaultTestLoader.discover("tests", top_level_dir="."))}
if len(sys.argv) == 1:
    for name in tests:
        group, title = name.split(".")[-2:]
        print(f"python\t{name}\t{group.lower()}: {title.removeprefix('test_').replace('_', ' ')}")
    sys.exit(0)

result = unittest.TextTestRunner().run(tests[sys.argv[1]])
if result.skipped:
    print(result.skipped[0][1])
    sys.exit(SKIPPED)
sys.exit(0 if result.wasSuccessful() else 1)

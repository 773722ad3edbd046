"""For tests/run.sh: lists the tests that unittest discovers, or runs the one that is named.

A class's `tag` tells how its tests are scheduled: long, alone or gpuless.
"""

import sys
import unittest

SKIPPED = 77


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def discover():
    return {test.id(): test for test in flatten(unittest.defaultTestLoader.discover("tests", top_level_dir="."))}


if len(sys.argv) == 1:
    for name, test in discover().items():
        group, title = name.split(".")[-2:]
        title = title.removeprefix("test_").replace("_", " ")
        print(getattr(test, "tag", "plain"), "python", name, f"{group.lower()}: {title}", sep="\t")
    sys.exit(0)

# Only discovery can tell why a module failed to load, but it takes longer than many a test.
name = sys.argv[1]
test = unittest.defaultTestLoader.loadTestsFromName(name) if name.startswith("tests.") else discover()[name]
result = unittest.TextTestRunner().run(test)
if result.skipped:
    print(result.skipped[0][1])
    sys.exit(SKIPPED)
sys.exit(0 if result.wasSuccessful() else 1)

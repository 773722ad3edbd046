"""Runs one test for tests/run.sh, whose exit code for "skipped" is 77."""

import sys
import unittest

result = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromName(sys.argv[1]))
if result.skipped:
    print(result.skipped[0][1])
    sys.exit(77)
sys.exit(0 if result.wasSuccessful() and result.testsRun == 1 else 1)

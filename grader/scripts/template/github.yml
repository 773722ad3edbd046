# Grades each push on the emulator, which gives no points for speed. Your instructor's grading is the one that counts.
name: grade
"on": [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make grade BACKEND=cpu
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: grade
          path: build/grade/

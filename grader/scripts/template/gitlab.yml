# Grades each push on the emulator, which gives no points for speed. Your instructor's grading is the one that counts.
grade:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends g++ make
  script:
    - make grade BACKEND=cpu
  artifacts:
    when: always
    paths:
      - build/grade/
    reports:
      junit: build/grade/junit.xml

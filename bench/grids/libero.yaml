# LIBERO-Object through the test bed. Seeds 100 to 109 are its ten tasks in initial state 10; 0 to 499 are the whole suite.
suites:
  libero_object:
    command: ../../scripts/in-libero-bed.sh python -W ignore::DeprecationWarning -m libero_bed.suite
disturbances: [none, miss, slip]
gates: [none, evidence]
episodes: 10
firstSeed: 100

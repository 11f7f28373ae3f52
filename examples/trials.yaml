# pawl eval examples/trials.yaml: two scripted stand-ins in the embedded cell, which is laid out anew for each round.
task: put the red cube in the bin
policies: [stand-in-retrying, stand-in-near-sighted]
trials: 50
set:
  embedded.seed: 3000
  embedded.disturb: mixed
  # Few enough that some trials fail.
  recovery.retries: 1

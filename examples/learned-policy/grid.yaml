# The policy alone, under Pawl, and steered. Give the checkpoint with --set serving.checkpoint=FOLDER.
config: cell.yaml
set: { task.maxSeconds: 30, recovery.attemptSeconds: 6 }
skills: [policy, steered]
gates: [none, evidence]
episodes: 100
firstSeed: 3000

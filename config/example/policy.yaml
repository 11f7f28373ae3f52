# What the example cell's policy expects, and what its numbers mean. Replace it with your policy's; see docs/policies.md.
prompting: subgoal
images:
  observation/image: { camera: scene }
  observation/wrist_image: { camera: wrist }
state:
  observation/state: { parts: [joints, gripper] }
actions: { space: joint, mode: absolute, rateHz: 20, stepsPerChunk: 10 }
gripper: { open: 0, closed: 1, threshold: 0.5 }

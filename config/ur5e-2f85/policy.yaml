# A template: put in your own policy's keys, units and rate. docs/policies.md explains each.
prompting: task
# startJointsRad: [0, -1.571, 1.571, -1.571, -1.571, 0] # each task first moves the arm here
images:
  observation/image: { camera: scene }
  observation/wrist_image: { camera: wrist }
state:
  observation/state: { parts: [joints, gripper] }
actions: { space: joint, mode: absolute, rateHz: 20, stepsPerChunk: 10 }
gripper: { open: 0, closed: 1, threshold: 0.5 }

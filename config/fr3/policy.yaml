# A template: put in your own policy's keys, units and rate. docs/policies.md explains each.
prompting: task
# startJointsRad: [0, -0.785, 0, -2.356, 0, 1.571, 0.785] # each task first moves the arm here
images:
  observation/image: { camera: scene }
  observation/wrist_image: { camera: wrist }
state:
  observation/state: { parts: [joints, gripper] }
actions: { space: joint, mode: absolute, rateHz: 15, stepsPerChunk: 8 }
gripper: { open: 0, closed: 1, threshold: 0.5 }

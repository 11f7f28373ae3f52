# A template: put in your own policy's keys, units and rate. docs/policies.md explains each.
prompting: task
# startJointsRad: [0, -0.8, 0.8, 1.0, 0] # each task first moves the arm here
images:
  observation/image: { camera: scene }
  observation/wrist_image: { camera: wrist }
state:
  observation/state: { parts: [joints, gripper] }
# LeRobot's data sets count in degrees, and open the gripper at 100. This is for a policy that works in radians.
actions: { space: joint, mode: absolute, rateHz: 30, stepsPerChunk: 15 }
gripper: { open: 1, closed: 0, threshold: 0.2 }

# The script in policy.js, for a cell with no cameras. It is not a learned policy.
prompting: subgoal
state:
  observation/state: { parts: [toolPosition] }
actions: { space: cartesian, mode: relative, rateHz: 20, stepsPerChunk: 8 }
gripper: { open: -1, closed: 1, threshold: 0 }

# The script in policy.js. It is not a learned policy.
prompting: subgoal
images:
  observation/image: { camera: scene, sizePixels: 224 }
  observation/wrist_image: { camera: wrist, sizePixels: 224 }
state:
  observation/state: { parts: [toolPosition] }
actions: { space: cartesian, mode: relative, rateHz: 20, stepsPerChunk: 8 }
gripper: { open: -1, closed: 1, threshold: 0 }

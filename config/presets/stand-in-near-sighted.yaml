# A scripted stand-in, not a learned policy. It finds a cube only within 15 cm of where it was given the arm.
standIn: true
prompting: subgoal
startJointsRad: [0, 0.309, 0, 1.961, 0, 0.8716, 0]
images:
  observation/image: { camera: scene, sizePixels: 224 }
  observation/wrist_image: { camera: wrist, sizePixels: 224 }
state:
  observation/state: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
actions:
  space: cartesian
  mode: relative
  metresPerUnit: 0.05
  radiansPerUnit: 0.5
  rateHz: 20
  stepsPerChunk: 8
gripper: { open: -1, closed: 1, threshold: 0 }

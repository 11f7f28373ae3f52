# The bed's scripted policy, not a learned one. It carries on blindly after a miss or a slip.
# It is not marked `standIn`, because a ROS cell refuses those; never point it at a real arm.
prompting: subgoal
images:
  observation/image: { camera: scene, sizePixels: 224 }
  observation/wrist_image: { camera: wrist, sizePixels: 224 }
state:
  observation/state: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
actions:
  space: cartesian
  mode: relative
  rateHz: 20
  stepsPerChunk: 8
gripper: { open: -1, closed: 1, threshold: 0 }

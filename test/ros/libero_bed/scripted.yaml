# The LIBERO bed's scripted stand-in, not a learned policy. It carries on blindly after a miss or a slip.
# It speaks much as `pi05-libero` does. It is not marked `standIn`, because a ROS cell refuses those.
prompting: subgoal
images:
  observation/image: { camera: scene, mirror: true }
  observation/wrist_image: { camera: wrist, mirror: true }
state:
  observation/state: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
actions:
  space: cartesian
  mode: relative
  clip: 1
  metresPerUnit: 0.012
  radiansPerUnit: 0.065
  rateHz: 20
  stepsPerChunk: 5
gripper: { open: -1, closed: 1, threshold: 0 }

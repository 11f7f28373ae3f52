# The stand-in arm of driver.cpp. The cameras and the policy's preset are added by the row that is measured.
cell: { kind: ros }
robot: { urdf: ../../../test/robot/ros/arm.urdf, tipLink: tool }
# The arm is a process on the same machine, and stalls with it.
limits: { speedScale: 1, jointVelocityRadPerS: 2, toolSpeedMetresPerS: 0.5, sampleAgeSeconds: 1, leaseSeconds: 1 }
workspace:
  minMetres: [-0.4, -0.8, 0]
  maxMetres: [0.9, 0.8, 1.2]
  tableHeightMetres: 0
  keepOut: { post: { minMetres: [0.2, 0.6, 0], maxMetres: [0.3, 0.7, 1] } }
ros:
  joints: { topic: /bench/pawl/joint_states }
  arm: { topic: /bench/pawl/arm, followingRadians: 1 }
  gripper: { topic: /bench/pawl/gripper, joint: finger, openPosition: 0, closedPosition: 0.8 }
objects: { red cube: { sizeMetres: 0.04 } }
# The policy carries the wrong thing for ever, and Pawl keeps looking at it.
task: { maxSeconds: 3600, allowUnverified: true }
recovery: { intervene: never, attemptSeconds: 3600 }
console: { port: 0 }
log: { level: error }

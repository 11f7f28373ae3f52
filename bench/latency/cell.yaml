# The stand-in arm of the ROS tests, with two cameras.
cell: { kind: ros }
robot: { urdf: ../../test/robot/ros/arm.urdf, tipLink: tool }
# The arm is a Python script on a shared machine, and stalls with it.
limits: { speedScale: 1, jointVelocityRadPerS: 2, toolSpeedMetresPerS: 0.5, sampleAgeSeconds: 1 }
workspace: { minMetres: [-0.4, -0.8, 0], maxMetres: [0.9, 0.8, 1.2], tableHeightMetres: 0 }
policy: { preset: policy.yaml }
ros:
  arm: { topic: /arm, followingRadians: 1 }
  gripper: { topic: /gripper, joint: finger, openPosition: 0, closedPosition: 0.8 }
cameras:
  scene: { mount: scene, positionMetres: [0.4, 0, 1], rotation: { w: 0, x: 1, y: 0, z: 0 }, imageTopic: /scene }
  wrist: { mount: wrist, positionMetres: [0, 0, -0.1], rotation: { w: 1, x: 0, y: 0, z: 0 }, imageTopic: /wrist }

# The stand-in arm of the ROS tests and of the stream benchmark.
cell: { kind: ros }
robot: { urdf: arm.urdf, tipLink: tool }
limits: { speedScale: 1, jointVelocityRadPerS: 2, toolSpeedMetresPerS: 0.5 }
workspace: { minMetres: [-0.4, -0.8, 0], maxMetres: [0.9, 0.8, 1.2], tableHeightMetres: 0 }
policy: { preset: policy.yaml, url: "ws://127.0.0.1:1" }
ros:
  arm: { topic: /arm }
  gripper: { topic: /gripper, joint: finger, openPosition: 0, closedPosition: 0.8 }

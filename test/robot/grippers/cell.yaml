# The stand-in arm of the ROS tests. Each test states its own gripper.
cell: { kind: ros }
robot: { urdf: ../ros/arm.urdf, tipLink: tool }
limits: { speedScale: 1, jointVelocityRadPerS: 2, toolSpeedMetresPerS: 0.5 }
workspace: { minMetres: [-0.4, -0.8, 0], maxMetres: [0.9, 0.8, 1.2], tableHeightMetres: 0 }
policy: { preset: ../ros/policy.yaml, url: "ws://127.0.0.1:1" }
ros:
  arm: { topic: /arm }

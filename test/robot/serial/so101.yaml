# The stand-in SO-101. Its deadlines are long, for a loaded machine.
cell: { kind: ros }
robot: { urdf: so101.urdf, tipLink: tool, handRadiusMetres: 0.02, wristRadiusMetres: 0.02, elbowRadiusMetres: 0.02 }
limits: { speedScale: 1, jointVelocityRadPerS: 1.5, toolSpeedMetresPerS: 0.6, sampleAgeSeconds: 2, leaseSeconds: 3 }
workspace: { minMetres: [-0.3, -0.5, 0], maxMetres: [0.5, 0.5, 0.6], tableHeightMetres: 0 }
policy: { preset: ../ros/policy.yaml, url: "ws://127.0.0.1:1" }
serial:
  replySeconds: 1
  arm: { driver: so101, port: /dev/ttyACM0, calibration: so101.json }

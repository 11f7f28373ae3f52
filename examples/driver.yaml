# The cell of driver.ts. Like any real cell, it must state its limits and its workspace.
cell:
  kind: driver
robot:
  urdf: ../config/embedded-arm.urdf
  tipLink: tool
limits:
  jointVelocityRadPerS: 1
  toolSpeedMetresPerS: 0.5
  # The stand-in arm is a timer in the same process, which a busy computer delays.
  sampleAgeSeconds: 1
workspace:
  minMetres: [-0.25, -0.5, 0]
  maxMetres: [0.8, 0.5, 1]
  tableHeightMetres: 0
task:
  allowUnverified: true
recovery:
  pauseSeconds: 1

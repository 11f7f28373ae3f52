# An SO-101 on its own serial bus, with two uncalibrated webcams under usb_cam. It has not been tried on hardware.
# docs/deploy.md takes it from LeRobot's calibration to a first task. Measure each figure that is marked MEASURE.
cell:
  kind: ros

robot:
  urdf: so101_new_calib.urdf # from Simulation/SO101 in TheRobotStudio/SO-ARM100; put it beside this file
  rootLink: base_link
  tipLink: gripper_frame_link
  handRadiusMetres: 0.02
  wristRadiusMetres: 0.02
  elbowRadiusMetres: 0.02

limits:
  speedScale: 0.25 # raise it once you have watched the cell run
  jointVelocityRadPerS: 2
  toolSpeedMetresPerS: 0.4

workspace: # MEASURE: the folded elbow must stay inside too
  minMetres: [-0.2, -0.4, -0.02]
  maxMetres: [0.5, 0.4, 0.6]
  tableHeightMetres: -0.005

gripper:
  maxOpeningMetres: 0.13 # MEASURE: between the jaw's tips
  jaw: hinged

policy:
  preset: policy.yaml
  url: ws://localhost:8000

serial:
  arm:
    driver: so101
    port: /dev/ttyACM0 # its name under /dev/serial/by-id survives unplugging
    calibration: calibration.json # a copy of the follower's file from lerobot-calibrate
    parkRadians: [0, -1.72, 1.62, 1.25, 0] # MEASURE: folded, where it rests with no torque

cameras:
  scene:
    mount: scene
    imageTopic: /scene/image_raw
  wrist:
    mount: wrist
    imageTopic: /wrist/image_raw
    # MEASURE: where a held thing shows, in shares of the picture, with no finger inside
    betweenFingers: { left: 0.42, top: 0.55, right: 0.58, bottom: 0.8 }

objects:
  red cube: { colour: red, sizeMetres: 0.03 }

places: # MEASURE: in shares of the picture, or draw it in the console
  bin: { camera: scene, region: { left: 0.6, top: 0.5, right: 0.85, bottom: 0.7 } }

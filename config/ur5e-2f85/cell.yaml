# A UR5e under ur_robot_driver, a Robotiq 2F-85 on its USB adaptor, and two RealSense cameras. It has not been tried on
# hardware. docs/deploy.md takes it from the driver to a first task. Measure each figure that is marked MEASURE.
cell:
  kind: ros

robot:
  rootLink: base_link # half a turn from the pendant's `base`: x and y change sign
  tipLink: tool0
  toolOffsetMetres: [0, 0, 0.155] # MEASURE: to the middle of the closed pads, with your coupling
  handRadiusMetres: 0.06

limits:
  speedScale: 0.25 # raise it once you have watched the cell run
  jointVelocityRadPerS: 1.5
  toolSpeedMetresPerS: 0.5
  forceNewtons: 50 # set the payload on the pendant first

workspace: # MEASURE: the elbow must stay inside too
  minMetres: [-0.35, -0.6, 0]
  maxMetres: [0.85, 0.6, 0.9]
  tableHeightMetres: 0

gripper:
  maxOpeningMetres: 0.085

policy:
  preset: policy.yaml
  url: ws://localhost:8000

ros:
  descriptionTopic: /robot_description
  joints:
    topic: /joint_states # its `effort` is motor current, so effortIsTorque stays off
  wrench:
    topic: /force_torque_sensor_broadcaster/wrench
    frame: tool
  arm:
    output: trajectory
    topic: /scaled_joint_trajectory_controller/joint_trajectory
  safety:
    driver: ur

# If ros2_robotiq_gripper has the port, replace this with ros.gripper; see docs/grippers.md.
serial:
  gripper:
    driver: robotiq-2f-85
    port: /dev/ttyUSB0 # its name under /dev/serial/by-id survives unplugging

cameras: # `pawl calibrate camera` gives each its pose
  scene:
    mount: scene
    imageTopic: /camera/scene/color/image_raw
    infoTopic: /camera/scene/color/camera_info
    depthTopic: /camera/scene/aligned_depth_to_color/image_raw
  wrist:
    mount: wrist
    imageTopic: /camera/wrist/color/image_raw
    infoTopic: /camera/wrist/color/camera_info

objects:
  red cube: { colour: red, sizeMetres: 0.04 }

places: # MEASURE
  bin: { minMetres: [0.4, 0.2, 0], maxMetres: [0.6, 0.4, 0.08] }

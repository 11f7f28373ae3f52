# A Franka FR3 with its own hand, under franka_ros2, and two RealSense cameras. It has not been tried on hardware.
# docs/deploy.md takes it from the driver to a first task. Measure each figure that is marked MEASURE.
cell:
  kind: ros

robot:
  rootLink: fr3_link0
  tipLink: fr3_link8
  toolOffsetMetres: [0, 0, 0.1034] # to the stock fingertips
  toolRollPitchYawRadians: [0, 0, -0.7854] # the hand is mounted an eighth of a turn round

limits:
  speedScale: 0.25 # raise it once you have watched the cell run
  jointVelocityRadPerS: 1.5
  toolSpeedMetresPerS: 0.5
  forceNewtons: 30

workspace: # MEASURE: the elbow must stay inside too
  minMetres: [-0.35, -0.5, 0]
  maxMetres: [0.8, 0.5, 1.0]
  tableHeightMetres: 0

gripper:
  maxOpeningMetres: 0.08

policy:
  preset: policy.yaml
  url: ws://localhost:8000

ros:
  descriptionTopic: /robot_description
  joints:
    topic: /franka/joint_states # /joint_states is a 30 Hz copy
  wrench:
    topic: /franka_robot_state_broadcaster/external_wrench_in_base_frame
    frame: base
    reversed: true # Franka gives the force that the robot applies
  arm:
    output: trajectory
    topic: /fr3_arm_controller/joint_trajectory
  gripper:
    driver: franka
    topic: /franka_gripper
    joint: fr3_finger_joint1
    stateTopic: /franka_gripper/joint_states
    maxEffort: 30 # newtons
  safety:
    driver: franka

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
  bin: { minMetres: [0.4, 0.1, 0], maxMetres: [0.6, 0.3, 0.08] }

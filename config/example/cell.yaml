# A ROS 2 cell: an arm under a joint trajectory controller, a parallel gripper and two cameras.
# Copy this folder, replace every figure with your own, and run `pawl check` on the copy.
# Positions are in metres in the robot's base frame. docs/configuration.md lists every key.
cell:
  kind: ros

robot:
  urdf: ../embedded-arm.urdf # your arm's URDF, with any xacro expanded
  tipLink: tool # `pawl describe` shows the chain that this gives
  toolOffsetMetres: [0, 0, 0] # from the tip link to the point between the fingertips

limits:
  speedScale: 0.25 # raise it once you have watched the cell run
  jointVelocityRadPerS: 1.5
  toolSpeedMetresPerS: 0.5
  forceNewtons: 40 # needs ros.wrench or ros.joints.effortIsTorque

workspace:
  minMetres: [-0.25, -0.5, 0]
  maxMetres: [0.8, 0.5, 1.0]
  tableHeightMetres: 0
  keepOut:
    camera post: { minMetres: [0.7, -0.1, 0], maxMetres: [0.8, 0.1, 1.0] }

gripper:
  maxOpeningMetres: 0.085

policy:
  preset: policy.yaml
  url: ws://localhost:8000

ros:
  joints:
    topic: /joint_states # the driver's own topic, not a slower merged copy
  wrench:
    topic: /force_torque_sensor_broadcaster/wrench
    frame: tool
  arm:
    output: trajectory # or `pose`, with a Cartesian controller's PoseStamped topic
    topic: /joint_trajectory_controller/joint_trajectory
  gripper:
    topic: /gripper_position_controller/commands
    joint: finger_joint
    openPosition: 0 # in the joint's own units; either end may be the larger
    closedPosition: 0.79

cameras:
  scene:
    mount: scene
    # The optical frame: x right, y down, z forward. This one faces the robot and looks 45 degrees down.
    positionMetres: [0.95, 0, 0.5]
    rotation: { w: 0.2706, x: -0.6533, y: -0.6533, z: 0.2706 }
    imageTopic: /scene/color/image_rect
    infoTopic: /scene/color/camera_info
    depthTopic: /scene/aligned_depth_to_color/image_raw
  wrist:
    mount: wrist
    positionMetres: [0, -0.05, -0.1] # in the tool's frame, whose z points out of the hand
    rotation: { w: 1, x: 0, y: 0, z: 0 }
    imageTopic: /wrist/image_rect
    infoTopic: /wrist/camera_info

objects:
  red cube: { colour: red, sizeMetres: 0.04 }

places:
  bin: { minMetres: [0.41, 0.08, 0], maxMetres: [0.57, 0.24, 0.06] }

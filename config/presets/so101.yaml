# A LeRobot policy (ACT, SmolVLA) for an SO-100 or SO-101, behind Pawl's LeRobot server. Give it --checkpoint.
protocol: openpi
serve:
  command: ["{python}", "{pawl}/python/lerobot_server.py", --checkpoint, "{checkpoint}", --port, "{port}"]
prompting: task
# The keys and sizes are those under input_features in the checkpoint's config.json.
images:
  observation.images.front: { camera: scene, sizePixels: 640, heightPixels: 480, fit: crop }
  observation.images.wrist: { camera: wrist, sizePixels: 640, heightPixels: 480, fit: crop }
state:
  observation.state: { parts: [joints, gripper] }
joints:
  # Degrees, for a data set that was recorded with use_degrees.
  radiansPerUnit: 0.017453293
  # Without it, each joint's calibrated range runs from -100 to 100. For each joint, state
  # (range_max - range_min) / 4095 * 6.2832 / 200 from the calibration file. For an arm swept to its URDF's limits:
  # radiansPerUnit: [0.0192, 0.0175, 0.0169, 0.0166, 0.0279]
actions: { space: joint, mode: absolute, rateHz: 30, stepsPerChunk: 30 }
# LeRobot's jaw runs from 0, shut, to 100. Pawl either closes it or opens it fully, so put the threshold between what
# your recordings command while they hold a thing and while they reach for it.
gripper: { open: 100, closed: 0, threshold: 15 }

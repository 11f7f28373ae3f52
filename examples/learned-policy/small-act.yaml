# A small ACT for the embedded arm. The same file lays out its data set and serves its checkpoint.
serve:
  command: ["{python}", "{pawl}/python/lerobot_server.py", --checkpoint, "{checkpoint}", --port, "{port}"]
# ACT reads no text, so it learns whole tasks.
prompting: task
startJointsRad: [0, 0.309, 0, 1.961, 0, 0.8716, 0]
images:
  observation.images.wrist: { camera: wrist, sizePixels: 32 }
state:
  # Roll and pitch never change in the demonstrations, so normalising them would only magnify noise.
  observation.state: { parts: [toolPosition, toolEuler, gripper], take: [0, 1, 2, 5, 6] }
frames:
  # With this, the yaw of a hand that points down is near 0, and does not wrap.
  toolRotation: { w: 0, x: 0, y: 1, z: 0 }
actions: { space: cartesian, mode: relative, rateHz: 10, stepsPerChunk: 6 }
gripper: { open: 1, closed: 0, threshold: 0.5 }

# OpenVLA as released, for BridgeData V2: a WidowX 250 and one camera. Start it in a checkout of openvla. It answers
# with one row a call.
protocol: openvla
serve:
  command: ["{python}", vla-scripts/deploy.py, --openvla_path=openvla/openvla-7b, --host=127.0.0.1, "--port={port}"]
prompting: task
# The units of the actions are those of the data set that is named here.
extra: { unnorm_key: bridge_orig }
images:
  # Bridge's 640 by 480 frames were squeezed into the square.
  image: { camera: scene, fit: stretch, filter: lanczos }
# The differences between the poses that the hand really reached, in metres and radians.
actions: { space: cartesian, mode: relative, rotation: euler, rateHz: 5, stepsPerChunk: 1 }
gripper: { open: 1, closed: 0, threshold: 0.5 }

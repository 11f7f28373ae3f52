# openpi's pi0.5 for DROID: a Franka with a Robotiq 2F-85. Start it in a checkout of openpi. Its server listens on every
# interface.
protocol: openpi
serve:
  command: [uv, run, scripts/serve_policy.py, --env, DROID, --port, "{port}"]
prompting: task
# startJointsRad: [0, -0.628, 0, -2.513, 0, 1.885, 0] # DROID's start pose, for a Franka only
images:
  observation/exterior_image_1_left: { camera: scene }
  observation/wrist_image_left: { camera: wrist }
state:
  observation/joint_position: { parts: [joints] }
  observation/gripper_position: { parts: [gripper] }
actions:
  space: joint
  mode: relative
  # DROID calls these velocities, but 1.0 means 0.2 rad in a step, not 1 rad/s. That is 3 rad/s, which the guard slows
  # to the cell's limits. DROID's compliant arm falls short of each step: if yours overshoots, lower this.
  clip: 1
  radiansPerUnit: 0.2
  rateHz: 15
  stepsPerChunk: 8
gripper: { open: 0, closed: 1, threshold: 0.5 }

# openpi's pi0.5, tuned on the LIBERO simulator. Start it in a checkout of openpi. Its server listens on every interface.
protocol: openpi
serve:
  command: [uv, run, scripts/serve_policy.py, --env, LIBERO, --port, "{port}"]
prompting: task
# It learned from LIBERO's upside-down renders turned by 180 degrees, which are upright but mirrored. So an ordinary
# camera's frames are mirrored too, or it would reach to the wrong side. For the raw renders, use `rotate180` instead.
images:
  observation/image: { camera: scene, mirror: true }
  observation/wrist_image: { camera: wrist, mirror: true }
# LIBERO states the hand in its world's frame, with an axis-angle near [3.14, 0, 0] when it points down. Set `frames`
# so that `pawl policy probe` shows the same.
state:
  observation/state: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
actions:
  space: cartesian
  mode: relative
  clip: 1
  # In LIBERO 1.0 asks for 50 mm or 0.5 rad, but its soft controller moves the hand about 12 mm or 0.12 rad in a step.
  # An arm under Pawl goes all the way, so it is given what the hand really did. Use 0.05 and 0.5 only to drive
  # robosuite's own controller.
  metresPerUnit: 0.012
  radiansPerUnit: 0.12
  rateHz: 20
  stepsPerChunk: 5
gripper: { open: -1, closed: 1, threshold: 0 }

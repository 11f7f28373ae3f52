# Isaac GR00T, tuned on LIBERO and served without --use-sim-policy-wrapper. Start it in a checkout of Isaac-GR00T, with
# --checkpoint. The keys are those of the checkpoint's modality config.
protocol: gr00t
serve:
  command:
    - uv
    - run
    - gr00t/eval/run_gr00t_server.py
    - --model-path={checkpoint}
    - --embodiment-tag=LIBERO_PANDA
    - --host=127.0.0.1
    - --port={port}
prompting: task
prompt: { under: language, key: annotation.human.action.task_description }
# It learned from LIBERO's upside-down renders turned by 180 degrees, which are upright but mirrored. So an ordinary
# camera's frames are mirrored too, or it would reach to the wrong side. For the raw renders, use `rotate180` instead.
images:
  image: { under: video, camera: scene, mirror: true, sizePixels: 256, fit: crop }
  wrist_image: { under: video, camera: wrist, mirror: true, sizePixels: 256, fit: crop }
# LIBERO states the hand in its world's frame, with an axis-angle near [3.14, 0, 0] when it points down. Set `frames`
# so that `pawl policy probe` shows the same.
state:
  x: { under: state, parts: [toolPosition], take: [0] }
  y: { under: state, parts: [toolPosition], take: [1] }
  z: { under: state, parts: [toolPosition], take: [2] }
  # Despite their names, these are an axis-angle, and so are the actions'.
  roll: { under: state, parts: [toolAxisAngle], take: [0] }
  pitch: { under: state, parts: [toolAxisAngle], take: [1] }
  yaw: { under: state, parts: [toolAxisAngle], take: [2] }
  gripper: { under: state, parts: [fingerPositions] }
actions:
  keys: [x, y, z, roll, pitch, yaw, gripper]
  space: cartesian
  mode: relative
  clip: 1
  # In LIBERO 1.0 asks for 50 mm or 0.5 rad, but its soft controller moves the hand about 12 mm or 0.12 rad in a step.
  # An arm under Pawl goes all the way, so it is given what the hand really did. Use 0.05 and 0.5 only to drive
  # robosuite's own controller.
  metresPerUnit: 0.012
  radiansPerUnit: 0.12
  rateHz: 20
  stepsPerChunk: 8
# The reverse of LIBERO's own sense.
gripper: { open: 1, closed: 0, threshold: 0.5 }

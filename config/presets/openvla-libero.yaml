# OpenVLA, tuned on one LIBERO suite. Start it in a checkout of openvla. It answers with one row a call.
protocol: openvla
serve:
  command:
    - "{python}"
    - vla-scripts/deploy.py
    - --openvla_path=openvla/openvla-7b-finetuned-libero-spatial
    - --host=127.0.0.1
    - --port={port}
prompting: task
# A checkpoint that was tuned on several data sets needs the name of one, from its dataset_statistics.json.
# extra: { unnorm_key: libero_spatial }
# It learned from LIBERO's upside-down renders turned by 180 degrees, which are upright but mirrored. So an ordinary
# camera's frames are mirrored too, or it would reach to the wrong side. For the raw renders, use `rotate180` instead.
images:
  # It was tuned on crops of 90%, and this server leaves the cropping to the client.
  image: { camera: scene, mirror: true, fit: crop, filter: lanczos, keptArea: 0.9 }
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
  stepsPerChunk: 1
# The reverse of LIBERO's own sense.
gripper: { open: 1, closed: 0, threshold: 0.5 }

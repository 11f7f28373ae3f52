# OpenVLA-OFT, tuned on one LIBERO suite. Start it in a checkout of openvla-oft. Its unnorm_key is a flag of the server.
protocol: openvla
serve:
  command:
    - "{python}"
    - vla-scripts/deploy.py
    - --pretrained_checkpoint=moojink/openvla-7b-oft-finetuned-libero-spatial
    - --unnorm_key=libero_spatial_no_noops
    - --num_images_in_input=2
    - --host=127.0.0.1
    - --port={port}
prompting: task
# It learned from LIBERO's upside-down renders turned by 180 degrees, which are upright but mirrored. So an ordinary
# camera's frames are mirrored too, or it would reach to the wrong side. For the raw renders, use `rotate180` instead.
images:
  # No keptArea: this server takes the central 90% itself.
  full_image: { camera: scene, mirror: true, fit: crop, filter: lanczos }
  wrist_image: { camera: wrist, mirror: true, fit: crop, filter: lanczos }
# LIBERO states the hand in its world's frame, with an axis-angle near [3.14, 0, 0] when it points down. Set `frames`
# so that `pawl policy probe` shows the same.
state:
  state: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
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
  stepsPerChunk: 8
# The reverse of LIBERO's own sense.
gripper: { open: 1, closed: 0, threshold: 0.5 }

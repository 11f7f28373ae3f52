# A LIBERO model behind vla-evaluation-harness, if it answers with steps as LIBERO takes them. Start it in a checkout of
# the harness, with the model server's YAML file as --checkpoint. With a chunk_size there, it gives one row a call,
# and the arm covers each in full only under `schedule.mode: blocking`.
protocol: vla-eval
serve:
  command: [vla-eval, serve, --config, "{checkpoint}", --address, "127.0.0.1:{port}"]
prompting: task
# It learned from LIBERO's upside-down renders turned by 180 degrees, which are upright but mirrored. So an ordinary
# camera's frames are mirrored too, or it would reach to the wrong side. For the raw renders, use `rotate180` instead.
images:
  # The model's adapter resizes these, and may tell them apart by their order.
  agentview: { under: images, camera: scene, mirror: true, sizePixels: 256, fit: crop }
  wrist: { under: images, camera: wrist, mirror: true, sizePixels: 256, fit: crop }
# LIBERO states the hand in its world's frame, with an axis-angle near [3.14, 0, 0] when it points down. Set `frames`
# so that `pawl policy probe` shows the same.
state:
  states: { parts: [toolPosition, toolAxisAngle, fingerPositions] }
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

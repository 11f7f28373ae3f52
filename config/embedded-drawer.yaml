# The things of the scene `drawer`, in place of those in embedded.yaml.
objects:
  red cube: { colour: red, sizeMetres: 0.04, massKg: 0.06 }
  blue block: { colour: blue, sizeMetres: 0.04, massKg: 0.06 }
  drawer handle: { colour: magenta, sizeMetres: 0.03 }

places:
  # Its inside and its handle's centre when it is closed, and the way to fully open.
  drawer:
    minMetres: [0.425, 0.12, 0]
    maxMetres: [0.555, 0.26, 0.05]
    handle: drawer handle
    handleMetres: [0.49, 0.08, 0.04]
    travelMetres: [0, -0.12, 0]

# The embedded cell: the simulator that Pawl uses when no --config is given.
# A file with `cell.kind: embedded` is laid over this one, so it need state only what it changes.
cell:
  kind: embedded

robot:
  # The fingertips reach this far past the tool point.
  toolRadiusMetres: 0.01

workspace:
  minMetres: [-0.25, -0.5, -0.05]
  maxMetres: [0.8, 0.5, 1.0]
  tableHeightMetres: 0

perception:
  # The table that the scene camera sees whole while the arm is at its start pose.
  minMetres: [0.3, -0.23, 0]
  maxMetres: [0.64, 0.26, 0]
  marginMetres: 0.15
  smallestMetres: 0.035

objects:
  # It is the one that every scene's task is about, so "the cube" means this one.
  red cube: { colour: red, sizeMetres: 0.04, massKg: 0.06, aliases: [cube] }
  green cube: { colour: green, sizeMetres: 0.04, massKg: 0.06 }
  blue cube: { colour: blue, sizeMetres: 0.04, massKg: 0.06 }
  yellow cube: { colour: yellow, sizeMetres: 0.04, massKg: 0.06 }

places:
  # The inside of the bin, up to the height of the centre of a cube that leans on its 3 cm wall.
  bin: { minMetres: [0.41, 0.08, 0], maxMetres: [0.57, 0.24, 0.05] }

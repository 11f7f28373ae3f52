# The things of the scene `push`, in place of those in embedded.yaml.
objects:
  red cube: { colour: red, sizeMetres: 0.04, massKg: 0.06 }
  blue block: { colour: blue, sizeMetres: 0.04, massKg: 0.06 }

places:
  green mat: { minMetres: [0.45, 0.08, 0], maxMetres: [0.55, 0.18, 0.05] }

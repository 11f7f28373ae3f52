# What the witnesses were not tuned on, with disturbances as well. docs/faults.md has the figures.
scenes: [sort, stack, push]
disturbances: [mixed]
variants:
  none:
  dim: { embedded.variation: dim }
  bright: { embedded.variation: bright }
  colour-cast: { embedded.variation: colour-cast }
  changing-light: { embedded.variation: changing-light }
  camera-error: { embedded.variation: camera-error }
  look-alikes: { embedded.variation: look-alikes }
  twins: { embedded.variation: twins }
  untextured: { embedded.variation: untextured }
  bare-table: { embedded.variation: bare-table }
  thin: { embedded.variation: thin }
  blur: { embedded.variation: blur }
  passing-hand: { embedded.variation: passing-hand }
episodes: 8
firstSeed: 3000

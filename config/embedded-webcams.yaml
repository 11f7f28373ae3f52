# The embedded cell as two webcams would see it: no intrinsics, no poses and no depth.
cell:
  kind: embedded

embedded:
  calibrated: false

places:
  bin:
    camera: scene
    region: { left: 0.62, top: 0.52, right: 0.89, bottom: 0.73 }

# The embedded cell for a small learned policy. Low, brisk moves keep the demonstrations short.
cell:
  kind: embedded
policy:
  preset: ./small-act.yaml
steering:
  clearanceMetres: 0.08
  hoverMetres: 0.12
  travelMetres: 0.12
  overRimMetres: 0.07
recovery:
  speedShare: 0.4
embedded:
  # A busy computer must not change an episode.
  hangSeconds: 60

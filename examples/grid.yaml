# pawl bench examples/grid.yaml
disturbances: [none, miss]
policies: [stand-in, stand-in-retrying]
gates: [none, evidence]
episodes: 4
firstSeed: 3000
threshold: { minSuccessRate: 0.75 }

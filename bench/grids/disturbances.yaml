# Pawl beside its baselines, undisturbed and under each disturbance.
disturbances: [none, miss, slip, snatch, wrong-object, misplace, occlude, freeze-camera, mixed]
gates: [none, cycle, body, evidence]
episodes: 30
firstSeed: 2000
threshold: { minSuccessRate: 0.9 }

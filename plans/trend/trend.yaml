# An analysis that planlock does not have, as a locked Python script. The data are simulated.
planlock: 1
title: Latency and load, by a slope that outliers cannot move (simulated data)
data:
  path: data/requests.csv
  columns:
    request: id
    load: number
    latency: {type: number, units: ms}
  unit: request
sample: {n: 120}
primary_outcome: latency
hypotheses:
  H1:
    claim: Each further unit of load adds less than 3 ms.
    role: estimate
    test:
      name: script
      command: [python, trend.py]
      code: [trend.py]
      inputs: [load]
      terms: [slope]
      label: Theil-Sen estimator
    criterion: ci_high < 3

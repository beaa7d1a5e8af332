# An analysis that planlock does not have, as a locked R script. The data are simulated.
planlock: 1
title: Coaching and exam marks, weighted by the propensity to be coached (simulated data)
data:
  path: data/pupils.csv
  columns:
    pupil: id
    coached: binary
    prior: {type: number, label: prior mark}
    mark: {type: number, label: exam mark, units: points}
  unit: pupil
sample: {n: 300}
primary_outcome: mark
hypotheses:
  H1:
    claim: Coaching raises exam marks.
    test:
      name: script
      command: [Rscript, weights.R]
      code: [weights.R]
      inputs: [coached, prior]
      terms: [coaching]
      label: inverse probability weighted estimator (bootstrap errors)
    direction: greater
    expect: {effect: 0.4}

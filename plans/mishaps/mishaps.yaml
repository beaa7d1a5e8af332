planlock: 1
title: Does a ridge penalty lower the error of a regression? (a study that goes wrong)

registration:
  Study design: >-
    Least squares and ridge regression are fitted to the same synthetic data for each seed. The mishaps are staged, to
    show how a report tells of them.

data:
  path: data/errors.csv
  columns:
    seed: id
    method: [ridge, least squares]
    error: {type: number, label: held-out error}
    worst: {type: number, label: largest residual}
  unit: seed

sample:
  seeds: 1..10

primary_outcome: error

hypotheses:
  H1:
    claim: On this synthetic task, ridge has the lower held-out error.
    test: paired_t
    by: method
    direction: less

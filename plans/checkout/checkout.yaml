planlock: 1
title: Does a one-page checkout raise purchases? (simulated data)

registration:
  Study type: An A/B test. Its data are simulated, by simulate.py.

data:
  path: data/visits.csv
  columns:
    visitor: id
    arrival: number
    checkout: [one page, three pages]
    purchased: {type: binary, label: purchases}
  unit: visitor

sample:
  looks: [4000, 8000, 12000]
  spending: obrien_fleming
  order_by: arrival

primary_outcome: purchased

hypotheses:
  H1:
    claim: In this simulated shop, the one-page checkout raises the share of visitors who buy.
    test: two_proportion_z
    by: checkout
    direction: greater
    expect: {proportions: [0.12, 0.10]}
  split:
    claim: Visitors are split evenly between the two checkouts.
    role: check
    test: chi_square_fit
    outcome: checkout

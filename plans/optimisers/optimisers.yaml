planlock: 1
title: Does Adam train a small network better than tuned SGD?

registration:
  Study design: >-
    A network with one hidden layer is trained for 150 steps on three public data sets, by three optimisers, from six
    seeds. Each optimiser's learning rate was chosen on the validation rows before the lock. The test rows are scored
    only after it.

data:
  path: runs/{method}/seed{seed}.json
  columns:
    method: [Adam, Momentum, SGD]
    task: [Vote, Travel, Health]
    seed: id
    loss: {type: number, label: test loss, units: nats, better: lower}
  unit: seed

sample:
  seeds: 1..6

primary_outcome: loss

hypotheses:
  H1:
    claim: On at least one data set, Adam reaches a lower test loss than a tuned baseline.
    test: paired_t  # a seed fixes the first weights and the batches for every method
    by: method
    compare: [[Adam, Momentum], [Adam, SGD]]
    for_each: task
    direction: less
    require: any
  H2:
    claim: Averaged over the data sets, Adam reaches a lower test loss than both baselines.
    test: paired_t
    by: method
    compare: [[Adam, Momentum], [Adam, SGD]]
    direction: less
    prepare:
      - aggregate: {by: [method, seed], values: {loss: avg(loss)}}

collect:
  command: [python, evaluate.py, "{method}", "{seed}", "{path}"]
  code: [evaluate.py, network.py, rates.json]

planlock: 1
title: Does momentum lower the loss of a small network?

registration:
  Study design: >-
    A network with one hidden layer is trained on two synthetic spirals, with and without momentum, from the same ten
    seeds. The task is simulated; the training runs are real.

data:
  path: runs/{optimiser}/seed{seed}.json
  columns:
    seed: id
    optimiser: [momentum, plain]
    loss: {type: number, label: held-out loss, units: nats}
    accuracy: {type: number, range: [0, 100], label: held-out accuracy, units: points}
  unit: seed

sample:
  seeds: 1..10  # or {count: 10}, to have them drawn at the lock

primary_outcome: loss

hypotheses:
  H1:
    claim: Momentum lowers the held-out loss on the synthetic spirals.
    test: paired_t
    by: optimiser
    alternative: less
    smallest_effect: 0.02
    expect: {effect: 1.2, sd: 0.05}
  H2:
    claim: Momentum raises the held-out accuracy.
    test: paired_permutation
    outcome: accuracy
    by: optimiser
    alternative: greater

collect:
  command: [python, train.py, "{optimiser}", "{seed}", "{path}"]
  code: [train.py]

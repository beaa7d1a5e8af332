planlock: 1
title: Does context help more with rare words? (a simulated experiment)

registration:
  Study design: >-
    Each of 40 participants reads 48 words, half of them rare, after a related or an unrelated sentence. Lists are
    counterbalanced. The data are simulated, by simulate.py.

data:
  path: data/trials.csv
  columns:
    participant: id
    word: id
    context: {levels: [related contexts, unrelated contexts], codes: {rel: related contexts, unrel: unrelated contexts}}
    frequency: {levels: [rare words, common words], codes: {low: rare words, high: common words}}
    correct: binary
    rt: {type: number, label: reading time, units: ms}
  unit: participant
  prepare:
    - exclude: avg(correct) over (partition by participant) < 0.75
      reason: accuracy under 75%
    - {exclude: correct = 0, reason: wrong answers}
    - {exclude: rt < 200 or rt > 2000, reason: times outside 200 to 2000 ms}

sample:
  collected: 40

primary_outcome: rt

hypotheses:
  H1:
    claim: Words are read faster after a related context.
    test:
      name: mixed_model
      predictors: context * frequency
      random: &random (1 + context | participant) + (1 + context | word)
      terms: context
    direction: less
  H2:
    claim: A related context helps more with rare words than with common ones.
    test: {name: mixed_model, predictors: context * frequency, random: *random, terms: "context:frequency"}
    direction: less
  S1:
    claim: The interaction also shows in the participants' means.
    role: sensitivity
    of: H2
    test: {name: rm_anova, within: [context, frequency], terms: "context:frequency"}
    direction: null
    prepare:
      - aggregate: {by: [participant, context, frequency], values: {rt: avg(rt)}}

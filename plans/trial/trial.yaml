planlock: 1
title: Does a drug delay relapse? (a simulated randomised trial)

registration:
  Study type: A double-blind trial with two arms, randomised 1:1 within site. Its data are simulated, by simulate.py.

data:
  path: data/trial.csv
  columns:
    patient: id
    arm: {levels: [the drug, placebo], codes: {A: the drug, B: placebo}, label: treatment}
    site: [north, south, east]
    age: {type: number, units: years}
    sex: [female, male]
    consented: binary
    months: {type: number, label: time to relapse, units: months}
    relapsed: {type: binary, label: relapse}
    pain_0: {type: number, range: [0, 10], label: baseline pain, units: points}
    pain_12: {type: number, range: [0, 10], label: pain at week 12, units: points, better: lower}
    adverse: {type: binary, label: serious adverse events}
  unit: patient
  unit_label: patients
  describe: {by: arm, columns: [age, sex, site, pain_0]}
  missing: drop
  prepare:
    - {exclude: consented = 0, reason: withdrew consent}

sample:
  collected: 420

primary_outcome: months

hypotheses:
  H1:
    claim: The drug delays relapse.
    test: {name: cox_model, predictors: arm + age, terms: arm, event: relapsed}
    strata: site
    direction: less
    subgroups: sex
    family: efficacy
  H2:
    claim: The drug lowers pain at week 12.
    test: {name: linear_model, predictors: arm + pain_0, terms: arm}
    outcome: pain_12
    direction: less
    family: efficacy
  H3:
    claim: The drug raises the rate of serious adverse events by less than 8 percentage points.
    test: two_proportion_z
    outcome: adverse
    by: arm
    alternative: less
    null_value: 0.08
    family: safety

families:
  efficacy: {correction: fixed_sequence, order: [H1, H2]}
  safety: {correction: none, alpha: 0.025}

planlock: 1
title: Party, news habits and the vote in 1996

registration:
  Study type: A secondary analysis of survey data.

data:
  path: data/anes96.csv
  existing: >-
    They are the public-domain extract of the 1996 American National Election Study that statsmodels ships, and this is
    a teaching example
  columns:
    age: {type: number, range: [18, 100]}
    income: {type: number, range: [1, 24], label: income bracket}
    party: {type: number, range: [0, 6], from: PID}
    conservatism: {type: number, range: [1, 7], from: selfLR, label: self-rated conservatism, units: points}
    news: {type: number, range: [0, 7], from: TVnews, label: weekly television news, units: days}
    dole: {type: binary, from: vote, label: an expected vote for Dole}
  unit_label: respondents
  prepare:
    - exclude: party = 3
      reason: independents who lean to neither party
    - exclude: age < 21
      reason: too young to have voted in 1992
    - derive:
        side:
          sql: case when party > 3 then 'Republicans' else 'Democrats' end
          levels: [Republicans, Democrats]

sample:
  collected: 944

primary_outcome: dole

hypotheses:
  H1:
    claim: At the same age and income, the more conservative expect to vote for Dole.
    test: {name: logistic_model, predictors: conservatism + age + income, terms: [conservatism]}
    alternative: greater
  H2:
    claim: Republicans rate themselves as more conservative than Democrats do.
    test: welch_t
    outcome: conservatism
    by: side
    direction: greater
  H3:
    claim: The two sides watch television news about equally often, to within half a day a week.
    test: welch_t
    outcome: news
    by: side
    alternative: equivalent
    margin: 0.5

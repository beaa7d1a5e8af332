"reading":
  "hash": "cd3391f42510"
  "deviations": "0"
  "count":
    "planned": "3"
    "computed": "3"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "3"
    "searched": "0"
  "rows":
    "read": "1,920"
    "analysed": "1,749"
  "units":
    "read": "40"
    "analysed": "39"
  "H1":
    "n": "39"
    "estimate":
      "value": "−37.5"
      "ci": "[−54.9, −20.2]"
      "low": "−54.9"
      "high": "−20.2"
    "effect":
      "value": "−0.29"
      "ci": "[−0.42, −0.15]"
      "low": "−0.42"
      "high": "−0.15"
    "statistic": "*t*(51.16) = −4.33"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "−37.5 ms, 95% CI [−54.9, −20.2], β = −0.29, 95% CI [−0.42, −0.15], *t*(51.16) = −4.33, *p* < .001"
    "group":
      "related-contexts":
        "n": "879"
        "mean": "573.9"
        "sd": "127.7"
      "unrelated-contexts":
        "n": "870"
        "mean": "610.9"
        "sd": "133.1"
  "H2":
    "n": "39"
    "estimate":
      "value": "−35.0"
      "ci": "[−63.6, −6.4]"
      "low": "−63.6"
      "high": "−6.4"
    "effect":
      "value": "−0.27"
      "ci": "[−0.48, −0.05]"
      "low": "−0.48"
      "high": "−0.05"
    "statistic": "*t*(44.27) = −2.46"
    "p":
      "value": ".018"
      "adjusted": ".018"
      "history": ".018"
    "result": "−35.0 ms, 95% CI [−63.6, −6.4], β = −0.27, 95% CI [−0.48, −0.05], *t*(44.27) = −2.46, *p* = .018, *p*~adj~ = .018"
    "group":
      "all":
        "n": "1,749"
        "mean": "592.3"
        "sd": "131.7"
  "S1":
    "n": "39"
    "estimate":
      "value": ".30"
      "ci": "[.08, .48]"
      "low": ".08"
      "high": ".48"
    "effect":
      "value": ".30"
      "ci": "[.08, .48]"
      "low": ".08"
      "high": ".48"
    "statistic": "*F*(1, 38) = 15.99"
    "p": "< .001"
    "result": "*F*(1, 38) = 15.99, *p* < .001, η~p~^2^ = .30, 95% CI [.08, .48]"
    "group":
      "all":
        "n": "156"
        "mean": "592.4"
        "sd": "84.2"

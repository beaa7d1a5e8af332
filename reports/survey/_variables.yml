"survey":
  "hash": "7769779d6492"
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
    "read": "944"
    "analysed": "898"
  "units":
    "read": "944"
    "analysed": "898"
  "H1":
    "n": "898"
    "estimate":
      "value": "1.27"
      "ci": "[1.11, 1.44]"
      "low": "1.11"
      "high": "1.44"
    "effect":
      "value": "3.57"
      "ci": "[3.03, 4.21]"
      "low": "3.03"
      "high": "4.21"
    "statistic": "*z* = 15.18"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "3.57, 95% CI [3.03, 4.21], *z* = 15.18, *p* < .001, one-sided"
    "group":
      "all":
        "n": "898"
        "mean": "42.1%"
  "H2":
    "n": "415; 483"
    "estimate":
      "value": "1.78"
      "ci": "[1.63, 1.93]"
      "low": "1.63"
      "high": "1.93"
    "effect":
      "value": "1.56"
      "ci": "[1.41, 1.71]"
      "low": "1.41"
      "high": "1.71"
    "statistic": "*t*(894.83) = 23.52"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "1.78 points, 95% CI [1.63, 1.93], *d* = 1.56, 95% CI [1.41, 1.71], *t*(894.83) = 23.52, *p* < .001"
    "group":
      "Republicans":
        "n": "415"
        "mean": "5.30"
        "sd": "1.03"
      "Democrats":
        "n": "483"
        "mean": "3.52"
        "sd": "1.24"
  "H3":
    "n": "415; 483"
    "estimate":
      "value": "−0.19"
      "ci": "[−0.49, 0.10]"
      "low": "−0.49"
      "high": "0.10"
    "effect":
      "value": "−0.07"
      "ci": "[−0.18, 0.04]"
      "low": "−0.18"
      "high": "0.04"
    "statistic": "*t*(872.38) = 1.73"
    "p":
      "value": ".042"
      "adjusted": ".042"
      "history": ".042"
    "result": "−0.19 days, 90% CI [−0.49, 0.10], *d* = −0.07, 90% CI [−0.18, 0.04], *t*(872.38) = 1.73, *p* = .042 for equivalence, one-sided, *p*~adj~ = .042"
    "group":
      "Republicans":
        "n": "415"
        "mean": "3.65"
        "sd": "2.68"
      "Democrats":
        "n": "483"
        "mean": "3.84"
        "sd": "2.65"

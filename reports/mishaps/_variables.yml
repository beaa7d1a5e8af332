"mishaps":
  "hash": "8b8e2a131e97"
  "deviations": "2"
  "count":
    "planned": "1"
    "computed": "1"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "1"
    "exploratory": "2"
    "other-plans": "0"
    "declared": "6"
    "total": "10"
    "searched": "0"
  "rows":
    "read": "18"
    "analysed": "18"
  "units":
    "read": "9"
    "analysed": "9"
  "H1":
    "n": "9"
    "estimate":
      "value": "−2.09"
      "ci": "[−6.17, −0.79]"
      "low": "−6.17"
      "high": "−0.79"
    "effect":
      "value": "−1.00"
      "ci": "[−1.00, −.30]"
      "low": "−1.00"
      "high": "−.30"
    "statistic": "*V* = 0"
    "p":
      "value": ".004"
      "adjusted": ".004"
      "history": ".039"
    "result": "−2.09, 95% CI [−6.17, −0.79], *r*~rb~ = −1.00, 95% CI [−1.00, −.30], *V* = 0, *p* = .004, the smallest that 9 pairs can give"
    "group":
      "ridge":
        "n": "9"
        "mean": "6.88"
        "sd": "3.06"
      "least-squares":
        "n": "9"
        "mean": "9.63"
        "sd": "5.00"

"weights":
  "hash": "e659d89dd7fb"
  "deviations": "0"
  "count":
    "planned": "1"
    "computed": "1"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "1"
    "searched": "0"
  "rows":
    "read": "300"
    "analysed": "300"
  "units":
    "read": "300"
    "analysed": "300"
  "H1":
    "n": "300"
    "estimate":
      "value": "3.31"
      "ci": "[1.72, 4.90]"
      "low": "1.72"
      "high": "4.90"
    "effect":
      "value": "3.31"
      "ci": "[1.72, 4.90]"
      "low": "1.72"
      "high": "4.90"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "3.31, 95% CI [1.72, 4.90], *p* < .001"
    "group":
      "all":
        "n": "300"
        "mean": "61.59"
        "sd": "9.75"

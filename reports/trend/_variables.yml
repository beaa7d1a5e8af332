"trend":
  "hash": "141c44799fe6"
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
    "read": "120"
    "analysed": "120"
  "units":
    "read": "120"
    "analysed": "120"
  "H1":
    "n": "120"
    "estimate":
      "value": "1.96"
      "ci": "[1.75, 2.15]"
      "low": "1.75"
      "high": "2.15"
    "effect":
      "value": "1.96"
      "ci": "[1.75, 2.15]"
      "low": "1.75"
      "high": "2.15"
    "result": "1.96, 95% CI [1.75, 2.15]"
    "group":
      "all":
        "n": "120"
        "mean": "139"
        "sd": "197"

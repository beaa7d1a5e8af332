"checkout":
  "hash": "5efa8937ae84"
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
    "read": "8,000"
    "analysed": "8,000"
  "units":
    "read": "8,000"
    "analysed": "8,000"
  "H1":
    "n": "3,977; 4,023"
    "estimate":
      "value": "1.6"
      "ci": "[−0.2, 3.4]"
      "low": "−0.2"
      "high": "3.4"
    "effect":
      "value": "0.049"
      "ci": "[−0.008, 0.105]"
      "low": "−0.008"
      "high": "0.105"
    "statistic": "*z* = 2.17"
    "p":
      "value": ".095"
      "adjusted": ".095"
      "history": ".095"
    "result": "1.6 percentage points, 95% CI [−0.2, 3.4], *z* = 2.17, *p* = .030, *p*~seq~ = .095, risk ratio = 1.14, 95% CI [0.98, 1.33]"
    "group":
      "one-page":
        "n": "3,977"
        "mean": "12.5%"
      "three-pages":
        "n": "4,023"
        "mean": "10.9%"
  "split":
    "n": "8,000"
    "estimate":
      "value": "0.006"
      "ci": "[0.000, 0.027]"
      "low": "0.000"
      "high": "0.027"
    "effect":
      "value": "0.006"
      "ci": "[0.000, 0.027]"
      "low": "0.000"
      "high": "0.027"
    "statistic": "χ^2^(1) = 0.26"
    "p": ".607"
    "result": "χ^2^(1, *N* = 8,000) = 0.26, *p* = .607, *w* = 0.006, 95% CI [0.000, 0.027]"
    "group":
      "all":
        "n": "8,000"

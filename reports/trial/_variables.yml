"trial":
  "hash": "b04c92a9bca9"
  "deviations": "0"
  "count":
    "planned": "4"
    "computed": "4"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "4"
    "searched": "0"
  "rows":
    "read": "420"
    "analysed": "413"
  "units":
    "read": "420"
    "analysed": "413"
  "H1":
    "n": "413"
    "estimate":
      "value": "−0.43"
      "ci": "(−0.67 to −0.19)"
      "low": "−0.67"
      "high": "−0.19"
    "effect":
      "value": "0.65"
      "ci": "(0.51 to 0.83)"
      "low": "0.51"
      "high": "0.83"
    "statistic": "*z* = −3.49"
    "p":
      "value": "< 0.001"
      "adjusted": "< 0.001"
      "history": "0.002"
    "result": "0.65 (95% CI, 0.51 to 0.83; *P* < 0.001)"
    "group":
      "the-drug":
        "n": "207"
      "placebo":
        "n": "206"
  "H2":
    "n": "385"
    "estimate":
      "value": "−0.57"
      "ci": "(−0.89 to −0.25)"
      "low": "−0.89"
      "high": "−0.25"
    "effect":
      "value": "0.030"
      "ci": "(0.006 to 0.072)"
      "low": "0.006"
      "high": "0.072"
    "statistic": "*t*(382) = −3.47"
    "p":
      "value": "< 0.001"
      "adjusted": "< 0.001"
      "history": "0.002"
    "result": "−0.57 points (95% CI, −0.89 to −0.25; *P* < 0.001)"
    "group":
      "the-drug":
        "n": "191"
        "mean": "3.92"
        "sd": "1.73"
      "placebo":
        "n": "194"
        "mean": "4.51"
        "sd": "1.96"
  "H3":
    "n": "207; 206"
    "estimate":
      "value": "1.4"
      "ci": "(−3.4 to 6.3)"
      "low": "−3.4"
      "high": "6.3"
    "effect":
      "value": "0.06"
      "ci": "(−0.13 to 0.25)"
      "low": "−0.13"
      "high": "0.25"
    "statistic": "*z* = −2.54"
    "p":
      "value": "0.005"
      "adjusted": "0.005"
      "history": "0.011"
    "result": "1.4 percentage points (95% CI, −3.4 to 6.3; one-sided *P* = 0.005 for non-inferiority; risk ratio = 1.27; 95% CI, 0.59 to 2.72)"
    "group":
      "the-drug":
        "n": "207"
        "mean": "6.8%"
      "placebo":
        "n": "206"
        "mean": "5.3%"

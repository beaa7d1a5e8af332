"seeds":
  "hash": "8899a08eed45"
  "deviations": "0"
  "count":
    "planned": "2"
    "computed": "2"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "2"
    "searched": "0"
  "rows":
    "read": "20"
    "analysed": "20"
  "units":
    "read": "10"
    "analysed": "10"
  "H1":
    "n": "10"
    "estimate":
      "value": "−0.0649"
      "ci": "[−0.0738, −0.0561]"
      "low": "−0.0738"
      "high": "−0.0561"
    "effect":
      "value": "−5.26"
      "ci": "[−7.71, −2.79]"
      "low": "−7.71"
      "high": "−2.79"
    "statistic": "*t*(9) = −16.62"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "−0.0649 nats, 95% CI [−0.0738, −0.0561], *t*(9) = −16.62, *p* < .001, one-sided"
    "group":
      "momentum":
        "n": "10"
        "mean": "0.1533"
        "sd": "0.0143"
      "plain":
        "n": "10"
        "mean": "0.2182"
        "sd": "0.0220"
  "H2":
    "n": "10"
    "estimate":
      "value": "1.43"
      "ci": "[0.89, 2.06]"
      "low": "0.89"
      "high": "2.06"
    "effect":
      "value": "1.73"
      "ci": "[0.71, 2.71]"
      "low": "0.71"
      "high": "2.71"
    "p":
      "value": "< .001"
      "adjusted": "< .001"
      "history": "< .001"
    "result": "1.43 points, 95% CI [0.89, 2.06], *p* < .001, one-sided"
    "group":
      "momentum":
        "n": "10"
        "mean": "95.27"
        "sd": "0.82"
      "plain":
        "n": "10"
        "mean": "93.84"
        "sd": "1.43"

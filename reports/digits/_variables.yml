"digits":
  "hash": "a53e76720f19"
  "deviations": "0"
  "count":
    "planned": "5"
    "computed": "5"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "5"
    "searched": "0"
  "rows":
    "read": "8,990"
    "analysed": "8,990"
  "units":
    "read": "899"
    "analysed": "899"
  "H1":
    "clean":
      "n": "899"
      "estimate":
        "value": "−0.11"
        "ci": "[−0.96, 0.71]"
        "low": "−0.96"
        "high": "0.71"
      "effect":
        "value": "0.83"
        "ci": "[0.20, 3.28]"
        "low": "0.20"
        "high": "3.28"
      "p":
        "value": "\\> .999"
        "adjusted": "\\> .999"
        "history": "\\> .999"
      "result": "−0.11 percentage points, 95% CI [−0.96, 0.71], *OR* = 0.83, 95% CI [0.20, 3.28], *p* > .999, *p*~adj~ > .999"
      "group":
        "SVM":
          "n": "899"
          "mean": "98.3%"
        "k-NN":
          "n": "899"
          "mean": "98.4%"
    "noise":
      "n": "899"
      "estimate":
        "value": "−3.4"
        "ci": "[−5.5, −1.5]"
        "low": "−5.5"
        "high": "−1.5"
      "effect":
        "value": "0.46"
        "ci": "[0.28, 0.74]"
        "low": "0.28"
        "high": "0.74"
      "p":
        "value": "< .001"
        "adjusted": ".002"
        "history": ".002"
      "result": "−3.4 percentage points, 95% CI [−5.5, −1.5], *OR* = 0.46, 95% CI [0.28, 0.74], *p* < .001, *p*~adj~ = .002"
      "group":
        "SVM":
          "n": "899"
          "mean": "89.8%"
        "k-NN":
          "n": "899"
          "mean": "93.2%"
    "blur":
      "n": "899"
      "estimate":
        "value": "−12.5"
        "ci": "[−15.5, −9.5]"
        "low": "−15.5"
        "high": "−9.5"
      "effect":
        "value": "0.28"
        "ci": "[0.19, 0.39]"
        "low": "0.19"
        "high": "0.39"
      "p":
        "value": "< .001"
        "adjusted": "< .001"
        "history": "< .001"
      "result": "−12.5 percentage points, 95% CI [−15.5, −9.5], *OR* = 0.28, 95% CI [0.19, 0.39], *p* < .001"
      "group":
        "SVM":
          "n": "899"
          "mean": "79.0%"
        "k-NN":
          "n": "899"
          "mean": "91.4%"
    "shift":
      "n": "899"
      "estimate":
        "value": "−9.6"
        "ci": "[−12.0, −7.3]"
        "low": "−12.0"
        "high": "−7.3"
      "effect":
        "value": "0.17"
        "ci": "[0.09, 0.28]"
        "low": "0.09"
        "high": "0.28"
      "p":
        "value": "< .001"
        "adjusted": "< .001"
        "history": "< .001"
      "result": "−9.6 percentage points, 95% CI [−12.0, −7.3], *OR* = 0.17, 95% CI [0.09, 0.28], *p* < .001"
      "group":
        "SVM":
          "n": "899"
          "mean": "50.8%"
        "k-NN":
          "n": "899"
          "mean": "60.4%"
    "occlusion":
      "n": "899"
      "estimate":
        "value": "−5.1"
        "ci": "[−7.5, −2.8]"
        "low": "−7.5"
        "high": "−2.8"
      "effect":
        "value": "0.43"
        "ci": "[0.28, 0.65]"
        "low": "0.28"
        "high": "0.65"
      "p":
        "value": "< .001"
        "adjusted": "< .001"
        "history": "< .001"
      "result": "−5.1 percentage points, 95% CI [−7.5, −2.8], *OR* = 0.43, 95% CI [0.28, 0.65], *p* < .001"
      "group":
        "SVM":
          "n": "899"
          "mean": "74.4%"
        "k-NN":
          "n": "899"
          "mean": "79.5%"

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
  "E1":
    "n": "9"
    "estimate":
      "value": "−0.39"
      "ci": "[−1.22, 0.35]"
      "low": "−1.22"
      "high": "0.35"
    "effect":
      "value": "−.38"
      "ci": "[−.81, .32]"
      "low": "−.81"
      "high": ".32"
    "statistic": "*V* = 14"
    "p":
      "value": ".348"
      "adjusted": "\\> .999"
      "history": "\\> .999"
    "result": "−0.39, 95% CI [−1.22, 0.35], *r*~rb~ = −.38, 95% CI [−.81, .32], *V* = 14, *p* = .348, *p*~adj~ > .999"
    "group":
      "ridge":
        "n": "9"
        "mean": "21.08"
        "sd": "18.32"
      "least-squares":
        "n": "9"
        "mean": "21.41"
        "sd": "18.43"
  "E2":
    "n": "5"
    "estimate":
      "value": "−2.76"
      "ci": "[−∞, ∞]"
      "low": "−∞"
      "high": "∞"
    "effect":
      "value": "−1.00"
      "ci": "[−1.00, −.03]"
      "low": "−1.00"
      "high": "−.03"
    "statistic": "*V* = 0"
    "p":
      "value": ".063"
      "adjusted": ".500"
      "history": ".500"
    "result": "−2.76, 95% CI [−∞, ∞], *r*~rb~ = −1.00, 95% CI [−1.00, −.03], *V* = 0, *p* = .063, the smallest that 5 pairs can give, *p*~adj~ = .500"
    "group":
      "ridge":
        "n": "5"
        "mean": "8.19"
        "sd": "3.68"
      "least-squares":
        "n": "5"
        "mean": "12.05"
        "sd": "5.80"

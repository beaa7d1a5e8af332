"optimisers":
  "hash": "2370954edb1e"
  "deviations": "0"
  "count":
    "planned": "8"
    "computed": "8"
    "not-computed": "0"
    "not-tested": "0"
    "earlier": "0"
    "exploratory": "0"
    "other-plans": "0"
    "declared": "0"
    "total": "8"
    "searched": "36"
  "rows":
    "read": "54"
    "analysed": "54"
  "units":
    "read": "6"
    "analysed": "6"
  "H1":
    "Vote-Adam-vs-Momentum":
      "n": "6"
      "estimate":
        "value": "−0.008"
        "ci": "[−0.025, 0.008]"
        "low": "−0.025"
        "high": "0.008"
      "effect":
        "value": "−0.55"
        "ci": "[−1.39, 0.34]"
        "low": "−1.39"
        "high": "0.34"
      "statistic": "*t*(5) = −1.34"
      "p":
        "value": "0.236"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "−0.008 nats, 95% CI [−0.025, 0.008], *t*(5) = −1.34, *p* = 0.236, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.292"
          "sd": "0.020"
        "Momentum":
          "n": "6"
          "mean": "0.301"
          "sd": "0.030"
    "Vote-Adam-vs-SGD":
      "n": "6"
      "estimate":
        "value": "−0.014"
        "ci": "[−0.025, −0.003]"
        "low": "−0.025"
        "high": "−0.003"
      "effect":
        "value": "−1.39"
        "ci": "[−2.52, −0.20]"
        "low": "−2.52"
        "high": "−0.20"
      "statistic": "*t*(5) = −3.40"
      "p":
        "value": "0.019"
        "adjusted": "0.153"
        "history": "0.153"
      "result": "−0.014 nats, 95% CI [−0.025, −0.003], *t*(5) = −3.40, *p* = 0.019, *p*~adj~ = 0.153"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.292"
          "sd": "0.020"
        "SGD":
          "n": "6"
          "mean": "0.306"
          "sd": "0.024"
    "Travel-Adam-vs-Momentum":
      "n": "6"
      "estimate":
        "value": "−0.003"
        "ci": "[−0.014, 0.008]"
        "low": "−0.014"
        "high": "0.008"
      "effect":
        "value": "−0.30"
        "ci": "[−1.11, 0.53]"
        "low": "−1.11"
        "high": "0.53"
      "statistic": "*t*(5) = −0.73"
      "p":
        "value": "0.496"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "−0.003 nats, 95% CI [−0.014, 0.008], *t*(5) = −0.73, *p* = 0.496, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.509"
          "sd": "0.018"
        "Momentum":
          "n": "6"
          "mean": "0.513"
          "sd": "0.020"
    "Travel-Adam-vs-SGD":
      "n": "6"
      "estimate":
        "value": "−0.009"
        "ci": "[−0.036, 0.017]"
        "low": "−0.036"
        "high": "0.017"
      "effect":
        "value": "−0.36"
        "ci": "[−1.18, 0.48]"
        "low": "−1.18"
        "high": "0.48"
      "statistic": "*t*(5) = −0.89"
      "p":
        "value": "0.416"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "−0.009 nats, 95% CI [−0.036, 0.017], *t*(5) = −0.89, *p* = 0.416, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.509"
          "sd": "0.018"
        "SGD":
          "n": "6"
          "mean": "0.519"
          "sd": "0.012"
    "Health-Adam-vs-Momentum":
      "n": "6"
      "estimate":
        "value": "0.0031"
        "ci": "[−0.0034, 0.0097]"
        "low": "−0.0034"
        "high": "0.0097"
      "effect":
        "value": "0.50"
        "ci": "[−0.38, 1.33]"
        "low": "−0.38"
        "high": "1.33"
      "statistic": "*t*(5) = 1.23"
      "p":
        "value": "0.275"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "0.0031 nats, 95% CI [−0.0034, 0.0097], *t*(5) = 1.23, *p* = 0.275, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.6133"
          "sd": "0.0120"
        "Momentum":
          "n": "6"
          "mean": "0.6102"
          "sd": "0.0118"
    "Health-Adam-vs-SGD":
      "n": "6"
      "estimate":
        "value": "0.005"
        "ci": "[−0.006, 0.016]"
        "low": "−0.006"
        "high": "0.016"
      "effect":
        "value": "0.48"
        "ci": "[−0.39, 1.31]"
        "low": "−0.39"
        "high": "1.31"
      "statistic": "*t*(5) = 1.18"
      "p":
        "value": "0.293"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "0.005 nats, 95% CI [−0.006, 0.016], *t*(5) = 1.18, *p* = 0.293, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.613"
          "sd": "0.012"
        "SGD":
          "n": "6"
          "mean": "0.608"
          "sd": "0.010"
  "H2":
    "Adam-vs-Momentum":
      "n": "6"
      "estimate":
        "value": "−0.0028"
        "ci": "[−0.0103, 0.0046]"
        "low": "−0.0103"
        "high": "0.0046"
      "effect":
        "value": "−0.40"
        "ci": "[−1.21, 0.46]"
        "low": "−1.21"
        "high": "0.46"
      "statistic": "*t*(5) = −0.97"
      "p":
        "value": "0.376"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "−0.0028 nats, 95% CI [−0.0103, 0.0046], *t*(5) = −0.97, *p* = 0.376, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.4716"
          "sd": "0.0082"
        "Momentum":
          "n": "6"
          "mean": "0.4745"
          "sd": "0.0106"
    "Adam-vs-SGD":
      "n": "6"
      "estimate":
        "value": "−0.0060"
        "ci": "[−0.0198, 0.0077]"
        "low": "−0.0198"
        "high": "0.0077"
      "effect":
        "value": "−0.46"
        "ci": "[−1.29, 0.41]"
        "low": "−1.29"
        "high": "0.41"
      "statistic": "*t*(5) = −1.13"
      "p":
        "value": "0.310"
        "adjusted": "\\> 0.999"
        "history": "\\> 0.999"
      "result": "−0.0060 nats, 95% CI [−0.0198, 0.0077], *t*(5) = −1.13, *p* = 0.310, *p*~adj~ > 0.999"
      "group":
        "Adam":
          "n": "6"
          "mean": "0.4716"
          "sd": "0.0082"
        "SGD":
          "n": "6"
          "mean": "0.4777"
          "sd": "0.0124"

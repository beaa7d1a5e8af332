note: This demo analyses public survey data that existed long before its plan, and its report says so.
steps:
  - {say: The plan is locked., lock: }
  - {say: The survey is copied out of statsmodels., script: {command: [fetch.py]}}
  - commit: {message: Add the survey}
  - {say: The locked plan runs., run: }

note: This demo really tunes and trains small networks, on three public data sets.
style: ml
steps:
  - {say: Each optimiser's learning rate is tuned on the validation rows., script: {command: [sweep.py]}}
  - commit: {message: Add the sweep}
  - {say: "The plan is locked, with its code and the chosen rates.", lock: }
  - say: The sweep goes on record. It is no look at the test rows.
    declare:
      search: sweep.csv
      score: validation loss
      by: method
      lower: true
      note: Twelve learning rates for each optimiser, on the validation rows
  - {say: Each optimiser is trained from each seed., collect: {jobs: 2}}
  - commit: {message: Add the runs}
  - {say: The locked plan runs., run: }

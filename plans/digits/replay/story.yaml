note: >-
  This demo replays stored measurements: score.py scored two scikit-learn classifiers on Alpaydin and Kaynak's
  handwritten digits beforehand, so its lock shows how the tool works and preregisters nothing.
steps:
  - {say: "The plan is locked in a new repository, before there are any data.", lock: }
  - {say: "The measurements arrive, and are committed.", arrive: {file: scores.csv}}
  - commit: {message: Add the measurements}
  - {say: "The locked plan runs, and is recorded before its results are shown.", run: }

note: The data of this demo are simulated.
steps:
  - {say: "The plan is locked, with three planned looks.", lock: }
  - {say: "4,000 visitors arrive, and the first look is taken.", script: {command: [simulate.py, "4000"]}}
  - commit: {message: Add the first visitors}
  - run:
  - {say: "4,000 more arrive. A planned look is no deviation.", script: {command: [simulate.py, "8000"]}}
  - commit: {message: Add more visitors}
  - run:

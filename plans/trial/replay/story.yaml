note: The data of this demo are simulated.
style: clinical
steps:
  - {say: The plan is locked before anyone is enrolled., lock: }
  - {say: The trial's data arrive., script: {command: [simulate.py]}}
  - commit: {message: Add the data}
  - {say: The locked plan runs., run: }

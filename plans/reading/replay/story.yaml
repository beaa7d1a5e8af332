note: The data of this demo are simulated.
steps:
  - {say: The plan is locked before the first participant., lock: }
  - {say: The trials arrive., script: {command: [simulate.py]}}
  - commit: {message: Add the data}
  - {say: The locked plan runs., run: }

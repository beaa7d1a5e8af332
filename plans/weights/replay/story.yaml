note: The data are simulated.
needs: Rscript
steps:
  - {say: The plan and its script are locked before any data exist., lock: }
  - {say: The data arrive., script: {command: [simulate.py]}}
  - {commit: {message: Add the simulated data}}
  - {say: "The script computes, and planlock judges what it gives.", run: }

note: This demo really trains twenty small networks, on a synthetic task.
steps:
  - {say: The plan and its training script are locked., lock: }
  - {say: "Each optimiser is trained from each seed, and every attempt is recorded.", collect: {jobs: 2}}
  - commit: {message: Add the runs}
  - {say: The locked plan runs., run: }

"""Fits two regressions to synthetic data for each seed, and writes data/errors.csv. Seed 7 is lost on purpose."""

from pathlib import Path

import numpy as np

rows = ["seed,method,error,worst"]
for seed in (seed for seed in range(1, 11) if seed != 7):
    random = np.random.default_rng(seed)
    x = random.normal(size=(1030, 22))
    y = x @ random.normal(0, 0.5, 22) + random.standard_t(3, 1030)
    for method, penalty in ("ridge", 1.0), ("least squares", 0.0):
        slopes = np.linalg.solve(x[:30].T @ x[:30] + penalty * np.eye(22), x[:30].T @ y[:30])
        residuals = y[30:] - x[30:] @ slopes
        rows.append(f"{seed},{method},{np.mean(residuals**2):.3f},{np.abs(residuals).max():.2f}")

output = Path(__file__).parent / "data" / "errors.csv"
output.parent.mkdir(exist_ok=True)
output.write_text("\n".join(rows) + "\n")

"""Tries twelve learning rates for each method on the validation rows. Writes sweep.csv, and the best to rates.json."""

import json
from pathlib import Path

import numpy as np
from network import METHODS, TASKS, loss, splits, train

data = [splits(task) for task in TASKS]
lines, best = ["method,rate,validation loss"], {}
for method in METHODS:
    scores = {}
    for rate in np.geomspace(0.002, 4, 12).round(4).tolist():
        losses = [loss(train(method, rate, 0, *training), *validation) for training, validation, _ in data]
        scores[rate] = np.mean(losses)
        lines.append(f"{method},{rate},{scores[rate]:.4f}")
    best[method] = min(scores, key=scores.get)
Path("sweep.csv").write_text("\n".join(lines) + "\n")
Path("rates.json").write_text(json.dumps(best) + "\n")

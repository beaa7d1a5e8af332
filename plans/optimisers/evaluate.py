"""Trains one method from one seed on each data set, and scores the test rows. Usage: evaluate.py METHOD SEED OUTPUT"""

import json
import sys
from pathlib import Path

from network import TASKS, loss, splits, train

method, seed, output = sys.argv[1:]
rate = json.loads(Path("rates.json").read_text())[method]
rows = []
for task in TASKS:
    training, _, test = splits(task)
    rows.append({"task": task, "loss": loss(train(method, rate, int(seed), *training), *test)})
Path(output).write_text(json.dumps(rows))

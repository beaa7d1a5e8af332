"""Writes simulated requests, a few of which stall."""

import random
from pathlib import Path

random.seed(5)
rows = ["request,load,latency"]
for request in range(120):
    load, stall = random.randint(1, 40), random.choices([0, 900], [19, 1])[0]
    rows.append(f"{request},{load},{50 + 2 * load + stall + random.gauss(0, 12):.1f}")
Path("data").mkdir(exist_ok=True)
Path("data/requests.csv").write_text("\n".join(rows) + "\n")

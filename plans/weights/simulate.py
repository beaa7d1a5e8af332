"""Writes simulated pupils, of whom the weaker are more often coached."""

import random
from pathlib import Path

random.seed(11)
rows = ["pupil,coached,prior,mark"]
for pupil in range(300):
    prior = random.gauss(60, 10)
    coached = random.random() < (0.65 if prior < 60 else 0.35)
    rows.append(f"{pupil},{coached:d},{prior:.0f},{0.7 * prior + 18 + 4 * coached + random.gauss(0, 7):.0f}")
Path("data").mkdir(exist_ok=True)
Path("data/pupils.csv").write_text("\n".join(rows) + "\n")

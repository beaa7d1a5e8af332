"""Writes the simulated data of a trial with 420 patients."""

from pathlib import Path

import numpy as np

random = np.random.default_rng(12)
lines = ["patient,arm,site,age,sex,consented,months,relapsed,pain_0,pain_12,adverse"]
for patient in range(420):
    treated, age = patient % 2, round(random.normal(58, 11))
    relapse = random.exponential(16 * np.exp(0.5 * treated - 0.015 * (age - 58)))
    followed = min(random.exponential(90), random.uniform(20, 30))
    before = round(float(np.clip(random.normal(6, 1.4), 0, 10)))
    after = round(float(np.clip(random.normal(1 + 0.6 * before - 0.7 * treated, 1.6), 0, 10)))
    cells = [
        f"P{patient:03}",
        "A" if treated else "B",
        ["north", "south", "east"][patient // 2 % 3],
        age,
        "female" if random.random() < 0.55 else "male",
        int(random.random() > 0.02),
        f"{min(relapse, followed):.1f}",
        int(relapse < followed),
        before,
        after if random.random() > 0.06 else "",
        int(random.random() < 0.07),
    ]
    lines.append(",".join(map(str, cells)))
Path("data").mkdir(exist_ok=True)
Path("data/trial.csv").write_text("\n".join(lines) + "\n")

"""Writes the simulated trials of 40 participants on 48 words."""

from pathlib import Path

import numpy as np

random = np.random.default_rng(3)
words = random.normal(0, [45, 30], (48, 2))  # each word's own time, and its own gain from context
lines = ["participant,word,context,frequency,correct,rt"]
for participant in range(40):
    speed, gain = random.normal(0, [70, 30])
    accuracy = 0.6 if participant in (7, 23) else 0.95
    for word, (length, help_given) in enumerate(words):
        related, rare = (participant + word) % 2, word >= 24
        helped = (related - 0.5) * (25 + 45 * rare + gain + help_given)
        time = 560 + 50 * rare + speed + length - helped + random.gamma(4, 45) - 180
        time = random.choice([time, 120, 2600], p=[0.985, 0.005, 0.01])
        context, frequency = "rel" if related else "unrel", "low" if rare else "high"
        lines.append(f"s{participant},w{word},{context},{frequency},{int(random.random() < accuracy)},{time:.0f}")
Path("data").mkdir(exist_ok=True)
Path("data/trials.csv").write_text("\n".join(lines) + "\n")

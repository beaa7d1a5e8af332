"""Trains a small network on two synthetic spirals. Usage: python train.py OPTIMISER SEED OUTPUT"""

import json
import sys
from pathlib import Path

import numpy as np


def spirals(random, n):
    label, turn = random.integers(0, 2, n), random.uniform(0.5, 6, n)
    angle = turn + np.pi * label
    return np.column_stack([np.cos(angle), np.sin(angle)]) * turn[:, None] / 3 + random.normal(0, 0.2, (n, 2)), label


def forward(weights, points):
    hidden = np.tanh(points @ weights[0] + weights[1])
    return hidden, 1 / (1 + np.exp(-hidden @ weights[2]))


optimiser, seed, output = sys.argv[1:]
random = np.random.default_rng(int(seed))
(points, labels), (held_points, held_labels) = spirals(random, 300), spirals(random, 1000)
weights = [random.normal(0, 1, (2, 24)), random.normal(0, 1, 24), random.normal(0, 0.2, 24)]
velocity = [np.zeros_like(weight) for weight in weights]
for _ in range(400):
    hidden, chance = forward(weights, points)
    error = (chance - labels) / len(labels)
    back = np.outer(error, weights[2]) * (1 - hidden**2)
    for weight, speed, gradient in zip(
        weights, velocity, [points.T @ back, back.sum(0), hidden.T @ error], strict=True
    ):
        speed *= 0.5 if optimiser == "momentum" else 0.0
        speed += gradient
        weight -= 0.2 * speed

chance = forward(weights, held_points)[1]
loss = -np.log(np.where(held_labels, chance, 1 - chance)).mean()
accuracy = 100 * ((chance > 0.5) == held_labels).mean()
Path(output).write_text(json.dumps({"loss": round(loss, 4), "accuracy": round(accuracy, 1)}))

"""A small network, three optimisers, and three public data sets that come with statsmodels."""

import importlib.util
from pathlib import Path

import numpy as np

FOLDER = Path(importlib.util.find_spec("statsmodels").origin).parent / "datasets"
# The file, its separator, the column to predict, and those to leave out.
TASKS = {
    "Vote": ("anes96", "\t", 9, [5]),
    "Travel": ("modechoice", ";", 2, [0]),
    "Health": ("randhie", ",", 0, []),
}
METHODS = "Adam", "Momentum", "SGD"
STEPS, BATCH, WIDTH = 150, 32, 16


def splits(task):
    """Training, validation and test rows. They are the same for every method and seed."""
    name, separator, target, unused = TASKS[task]
    table = np.loadtxt(FOLDER / name / f"{name}.csv", delimiter=separator, skiprows=1)
    table = np.random.default_rng(0).permutation(table)[:3000]
    inputs, labels = np.delete(table, [target, *unused], axis=1), table[:, target] > 0
    cuts = [len(table) * 3 // 5, len(table) * 4 // 5]
    inputs = (inputs - inputs[: cuts[0]].mean(axis=0)) / inputs[: cuts[0]].std(axis=0)
    return list(zip(np.split(inputs, cuts), np.split(labels, cuts), strict=True))


def forward(weights, inputs):
    hidden = np.tanh(inputs @ weights[0] + weights[1])
    return hidden, hidden @ weights[2] + weights[3]


def train(method, rate, seed, inputs, labels):
    random = np.random.default_rng(seed)
    weights = [random.normal(0, 0.4, shape) for shape in ((inputs.shape[1], WIDTH), WIDTH, WIDTH, 1)]
    means, squares = ([np.zeros_like(weight) for weight in weights] for _ in range(2))
    for step in range(1, STEPS + 1):
        rows = random.integers(len(labels), size=BATCH)
        hidden, logits = forward(weights, inputs[rows])
        error = ((1 + np.tanh(logits / 2)) / 2 - labels[rows]) / BATCH
        back = np.outer(error, weights[2]) * (1 - hidden**2)
        gradients = inputs[rows].T @ back, back.sum(axis=0), hidden.T @ error, error.sum()
        for weight, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            if method == "Adam":
                weight -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            else:
                weight -= rate * (mean if method == "Momentum" else gradient)
    return weights


def loss(weights, inputs, labels):
    """The mean cross-entropy, in nats."""
    logits = forward(weights, inputs)[1]
    return round(float(np.logaddexp(0, np.where(labels, -logits, logits)).mean()), 4)

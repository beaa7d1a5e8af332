"""Scores two classifiers on each held-out image of the handwritten digits, and writes data/scores.csv.

The images are E. Alpaydin and C. Kaynak's (UCI Machine Learning Repository, 1998), as scikit-learn ships them.
"""

import csv
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC


def corrupted(images):
    random = np.random.default_rng(0)
    occluded = images.copy()
    for image, (row, column) in zip(occluded, random.integers(0, 6, (len(images), 2)), strict=True):
        image[row : row + 3, column : column + 3] = 0
    return {
        "clean": images,
        "noise": np.clip(images + random.normal(0, 5, images.shape), 0, 16),
        "blur": ndimage.gaussian_filter(images, (0, 1, 1)),
        "shift": ndimage.shift(images, (0, 1, 0), order=0),
        "occlusion": occluded,
    }


digits = load_digits()
train, held_out = train_test_split(np.arange(len(digits.target)), test_size=0.5, stratify=digits.target, random_state=0)
classifiers = {"SVM": SVC(), "k-NN": KNeighborsClassifier()}
for classifier in classifiers.values():
    classifier.fit(digits.data[train], digits.target[train])

output = Path(__file__).parent / "data" / "scores.csv"
output.parent.mkdir(exist_ok=True)
with output.open("w", newline="") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["image", "condition", "classifier", "correct"])
    for condition, images in corrupted(digits.images[held_out]).items():
        for name, classifier in classifiers.items():
            right = classifier.predict(images.reshape(len(images), -1)) == digits.target[held_out]
            writer.writerows((image, condition, name, int(hit)) for image, hit in zip(held_out, right, strict=True))

# The images are E. Alpaydin and C. Kaynak's handwritten digits (UCI Machine Learning Repository, 1998).
planlock: 1
title: A support vector machine against nearest neighbours, on clean and corrupted digits

registration:
  Study type: A benchmark comparison of two classifiers.
  Study design: >-
    Both classifiers are trained on the same half of scikit-learn's handwritten digits, and scored on each image of the
    other half, clean and under four corruptions.

data:
  path: data/scores.csv
  columns:
    image: id
    condition: [clean, noise, blur, shift, occlusion]
    classifier: [SVM, k-NN]
    correct: {type: binary, label: correct answers}
  unit: image

sample:
  n: 899
  rationale: every image of the held-out half is scored.

primary_outcome: correct

hypotheses:
  H1:
    claim: The two classifiers differ in accuracy under at least one condition.
    test: mcnemar
    rationale: Both classifiers see the same images, and each answer is right or wrong.
    by: classifier
    for_each: condition
    direction: either
    require: any

families:
  main: {correction: holm, alpha: 0.05}

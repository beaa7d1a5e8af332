"""Numerics: distributions, corrections, boundaries and resampling. Nothing here knows a test.

Modules say `import scipy` and reach `scipy.special` or `scipy.stats` through it: scipy loads each on first use,
which keeps start-up short.
"""

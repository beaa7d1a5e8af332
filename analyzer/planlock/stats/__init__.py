"""Arrays in, findings out. A test is one class in any module here; `catalogue` finds it.

Modules say `import scipy` and reach `scipy.special` or `scipy.stats` through it: scipy loads each on first use,
which keeps start-up short.
"""

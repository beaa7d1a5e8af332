"""The tests and models that a plan can name: one module for each family, listed in `registry`."""

"""Analysis of variance, and linear, logistic and mixed models. Design matrices are built here: no formula is run."""

"""From predictors to a design matrix, from an engine to one `Fit`, and from that to its estimands."""

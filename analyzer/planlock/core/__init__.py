"""Results, deviations and records as plain frozen data."""

"""From YAML to a validated plan, its comparisons, its hash and its differences from another."""

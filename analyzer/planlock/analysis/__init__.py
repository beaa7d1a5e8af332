"""A plan and a table in, results out. Pure: `run`, `explore`, `verify` and `rehearse` all come through here."""

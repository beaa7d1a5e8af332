"""Before the lock: warnings, power, and rehearsal on made-up data. Nothing here reads data or writes a record."""

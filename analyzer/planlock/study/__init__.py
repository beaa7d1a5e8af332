"""The public verbs, a module each: the only place where the parts below meet, or a user's code is loaded."""

"""The record in git: reading it, keeping it, committing it, and its witnesses."""

"""Which figures a report has, and how each is drawn."""

"""Jobs, the executors that run them, and the one place where a user's code is loaded."""

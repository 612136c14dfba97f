"""The algorithms that take a whole survey to targets."""

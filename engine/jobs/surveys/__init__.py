"""The jobs that take a whole survey to targets."""

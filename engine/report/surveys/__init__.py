"""The reports on a whole survey."""

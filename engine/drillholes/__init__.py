"""Drill holes: their paths, their checks and their composites."""

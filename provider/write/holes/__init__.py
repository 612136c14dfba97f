"""Writes block models, solids and sections."""

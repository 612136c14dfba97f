"""Reads drill holes, block models and solids."""

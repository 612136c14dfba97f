"""Closed surfaces of triangles: made from a model, read from files, and filled with blocks."""

"""Reads layers into the cells and arrays that the engine takes."""

"""Starts the engine's process, and talks to it. It needs no QGIS."""

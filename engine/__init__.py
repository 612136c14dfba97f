"""OreField's science: arrays in, typed results out, and no QGIS.

QGIS's own process imports the modules that need only NumPy, so this file imports nothing.
"""

__version__ = "0.1.0"

"""OreField's science: arrays in, typed results out, and no QGIS.

QGIS's own process imports the modules that need only NumPy, so this file imports nothing.
"""

__version__ = "0.1.0"

# `setup` installs this one. PyKrige, and the SciPy that scikit-gstat allows, have no later builds.
PYTHON_VERSION = (3, 14)

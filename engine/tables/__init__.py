"""The rules for reading users' tables. QGIS imports these, so they need only NumPy."""

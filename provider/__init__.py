"""All that talks to QGIS and GDAL. It runs in QGIS's Python, with only its NumPy."""

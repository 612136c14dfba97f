# A QGIS whose Python is too old, for `dev.py prove` to see that OreField says so.
name: too-old-qgis
channels:
  - conda-forge
dependencies:
  - python=3.11
  - qgis=3.40
  # Without these two pins the solver succeeds and qgis_process doesn't start.
  - sqlite>=3.45
  - libblas=*=*openblas

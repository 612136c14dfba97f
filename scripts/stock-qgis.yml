# A QGIS with none of the engine's libraries, for `dev.py prove`.
name: stock-qgis
channels:
  - conda-forge
dependencies:
  - python=3.12
  - qgis=3.44
  # Without these two pins the solver succeeds and qgis_process doesn't start.
  - sqlite>=3.45
  - libblas=*=*openblas

# QGIS's side of the development environment. The engine's is made as `setup` makes it.
name: orefield
channels:
  - conda-forge
dependencies:
  - python=3.12
  - qgis=3.44
  # Without these two pins the solver succeeds and qgis_process doesn't start.
  - sqlite>=3.45
  - libblas=*=*openblas
  - pip
  # For the tests and benchmarks that check QGIS's results in its own process
  - pip:
      - hypothesis
      - matplotlib
      - numba
      - omf
      - openpyxl
      - pandas
      - psutil
      - pykrige
      - pytest
      - pytest-xdist
      - scikit-learn
      - trimesh

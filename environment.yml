# The development environment: real QGIS, the engine's libraries, and the tools that check them.
name: orefield
channels:
  - conda-forge
dependencies:
  - python=3.11
  - qgis=3.44
  # Without these two pins the solver succeeds and qgis_process doesn't start.
  - sqlite>=3.45
  - libblas=*=*openblas
  # The engine
  - numpy
  - scipy
  - numba
  - scikit-learn
  - joblib
  - threadpoolctl
  - jinja2
  - matplotlib-base
  - xgboost=*=cpu*
  - pytorch=*=cpu_generic*
  - shap
  - distributed
  # The published protocol, and independent references for tests and benchmarks
  - pykrige
  - scikit-gstat
  - openpyxl
  - psutil
  # Checks
  - pytest
  - pytest-xdist
  - hypothesis
  - ruff
  - mypy
  - pip
  - pip:
      - import-linter

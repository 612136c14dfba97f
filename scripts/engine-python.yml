# What the engine's development environment is built on. It is that of .python-version.
name: engine-python
channels:
  - conda-forge
dependencies:
  - python=3.14

# R's gstat, for the benchmarks alone.
name: peers
channels:
  - conda-forge
dependencies:
  - r-base
  - r-gstat
  - r-sf
  - r-terra

"""What any job runs on: the worker, the cluster, compiled loops, grids on disk and limits."""

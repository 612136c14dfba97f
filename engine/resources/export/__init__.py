"""A block model as the rows and files that mine-planning programs take."""

"""Variograms, kriging, declustering and transforms."""

"""Regression kriging: covariates, models, their cross-validation and their maps."""

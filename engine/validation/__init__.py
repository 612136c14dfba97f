"""Folds, scores, prediction intervals and applicability."""

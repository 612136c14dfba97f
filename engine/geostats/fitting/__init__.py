"""The experimental variogram, and the ways to fit a model to lags or to pairs."""

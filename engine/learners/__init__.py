"""Machine-learning models of the trend."""

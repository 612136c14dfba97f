"""The kriging equations, and a solver for each kind of neighbourhood."""

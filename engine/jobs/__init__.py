"""One module per toolbox algorithm, each with the `run` function that the worker calls."""

"""The error that is meant for the user."""


class InputError(ValueError):
    """The input can't give a sound result. The message names the cause and the remedy."""

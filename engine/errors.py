"""The error that is meant for the user."""

SET_UP_REMEDY = 'Run "Set up OreField" (orefield:setup), under OreField > Start in the toolbox.'


class InputError(ValueError):
    """The input can't give a sound result. The message names the cause and the remedy."""

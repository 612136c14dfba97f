"""The error that is meant for the user."""

SET_UP_REMEDY = 'Run "Set up OreField" (orefield:setup), under OreField > Start in the toolbox.'


class InputError(ValueError):
    """The input can't give a sound result. The message names the cause and the remedy.

    >>> from orefield.engine import Reading, read_samples
    >>> try:
    ...     read_samples({"x": [0], "y": [0], "Cu": [1]}, "Cu", Reading(x_field="x"))
    ... except InputError as error:
    ...     print(error)
    Choose both the X field and the Y field, or neither.
    """

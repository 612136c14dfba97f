"""Keeps users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

_HARMLESS = re.compile(r"[-+][-\d\s.,]*(?:[eE][-+]?\d+)?")


def as_inert_text(text: str) -> str:
    """Numbers and dashes for "missing" are left alone."""
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _HARMLESS.fullmatch(text.strip()):
        return f"'{text}"
    return text

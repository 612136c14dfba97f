"""Lends the engine QGIS's Visual C++ runtime, on a Windows that has none.

A DLL that is loaded already is found by its name, so QGIS's folders, whose other DLLs would break
the libraries, need never be searched. Windows's own copy goes first, as it may be newer.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import ctypes

    for path in filter(None, os.environ.get("OREFIELD_RUNTIME", "").split(os.pathsep)):
        try:
            ctypes.WinDLL(Path(path).name)
        except OSError:
            with suppress(OSError):  # the library that needs it will say so
                ctypes.WinDLL(path)

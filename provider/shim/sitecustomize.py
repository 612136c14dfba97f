"""OSGeo4W keeps the DLLs of Python's ssl and sqlite3 in QGIS's bin, unseen by a venv.

That folder is searched for these modules alone, as its other DLLs would break the libraries'.
"""

import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32" and "OSGEO4W_ROOT" in os.environ:
    with os.add_dll_directory(str(Path(os.environ["OSGEO4W_ROOT"], "bin").resolve())):
        for name in ("_ssl", "_hashlib", "_sqlite3", "_lzma", "_bz2"):
            with suppress(ImportError):
                importlib.import_module(name)

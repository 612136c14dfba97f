"""Ends a worker together with the processes that it started."""

import os
import signal
import subprocess  # nosec B404
import sys
from contextlib import suppress
from pathlib import Path


def end_tree(pid: int) -> None:
    """On POSIX, `pid` must lead its own process group."""
    if sys.platform == "win32":
        subprocess.run(  # nosec B603
            [
                Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe"),
                "/F",
                "/T",
                "/PID",
                str(pid),
            ],
            stdin=subprocess.DEVNULL,  # QGIS has none to hand down
            capture_output=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
    else:
        # Python dies of SIGTERM at once, but for joblib's tracker, which first frees its locks.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM)

"""Ends a worker together with the processes that it started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def end_tree(pid: int) -> None:
    """On POSIX, `pid` must lead its own process group."""
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(pid)]
        subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    else:
        # Python dies of SIGTERM at once, but for joblib's tracker, which first frees its locks.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM)

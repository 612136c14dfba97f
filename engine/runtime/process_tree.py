"""Ends a worker together with the processes that it started, even if it has died before them."""

import os
import signal
import sys
from contextlib import suppress

if sys.platform == "win32":
    import ctypes
    import threading
    import time
    from ctypes import wintypes

    _NO_WINDOW, _SUSPENDED = 0x0800_0000, 0x4
    _TO_TERMINATE_LIMIT_AND_RESUME = 0x1 | 0x100 | 0x800
    _ACCOUNTS, _ACTIVE_PROCESSES = 1, 10  # a class of information, and the count's place in it
    _SECONDS_TO_END = 5

    # Suspended, it can start nothing before it is in its job.
    CREATION_FLAGS = _NO_WINDOW | _SUSPENDED

    # Instances of our own, as the types set on ctypes.windll's would hold for other plugins too.
    _kernel, _native = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
    _kernel.OpenProcess.restype = _kernel.CreateJobObjectW.restype = wintypes.HANDLE
    _jobs: dict[int, wintypes.HANDLE] = {}
    _lock = threading.Lock()

    def lead_tree(pid: int) -> None:
        """Put the process in a job object, which its descendants inherit, and let it run."""
        process = wintypes.HANDLE(_kernel.OpenProcess(_TO_TERMINATE_LIMIT_AND_RESUME, False, pid))
        job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        try:
            if not _kernel.AssignProcessToJobObject(job, process):
                error = ctypes.WinError(ctypes.get_last_error())
                _kernel.TerminateProcess(process, 1)
                _kernel.CloseHandle(job)
                raise error
            _jobs[pid] = job
            _native.NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def end_tree(pid: int) -> None:
        """It returns once all have ended, as their files can't be deleted before."""
        with _lock:
            if job := _jobs.pop(pid, None):
                _kernel.TerminateJobObject(job, 1)
                deadline = time.monotonic() + _SECONDS_TO_END
                while _is_active(job) and time.monotonic() < deadline:
                    time.sleep(0.01)
                _kernel.CloseHandle(job)

    def _is_active(job: wintypes.HANDLE) -> bool:
        accounts = (wintypes.DWORD * 12)()
        _kernel.QueryInformationJobObject(job, _ACCOUNTS, accounts, ctypes.sizeof(accounts), None)
        return accounts[_ACTIVE_PROCESSES] > 0

else:
    CREATION_FLAGS = 0

    def lead_tree(pid: int) -> None:
        """A process that was started in a new session leads a process group already."""

    def end_tree(pid: int) -> None:
        # Python dies of SIGTERM at once, but for joblib's tracker, which first frees its locks.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGTERM)

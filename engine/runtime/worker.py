"""The worker process. It takes requests on standard input and answers on standard output.

Each is a line of JSON. {"job": name} loads a module of `jobs`, so that its imports overlap QGIS's
reading of the layers. With "folder", "threads" and "scheduler", it also runs it, sending
[kind, content] lines that end with "done", "refused" or "failed". "spent" asks for no further job.
{"scratch": folder} names one to delete if QGIS goes, and null forgets those.
"""

import gc
import importlib
import json
import os
import queue
import shutil
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TextIO

from ..errors import SET_UP_REMEDY, InputError
from .process_tree import end_tree, lead_tree

Send = Callable[[str, float | str], None]

_SECONDS_BETWEEN_PROGRESS = 0.05


def main() -> None:
    lead_tree(os.getpid())
    requests, replies = _private_streams()
    waiting: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
    send = _sender(replies)
    while True:
        request = waiting.get()
        if "folder" in request:
            send(*_outcome(request, send))
        else:
            with suppress(Exception):  # it fails again, and is reported, when the job is run
                _job(request)


def _private_streams() -> tuple[TextIO, TextIO]:
    """Take the pipes off the standard streams.

    A library that prints then can't corrupt a reply. On Windows, loading a DLL would also hang
    while another thread waits on standard input.
    """
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return os.fdopen(requests, encoding="utf-8"), os.fdopen(replies, "w", encoding="utf-8")


def _listen(requests: TextIO, waiting: queue.SimpleQueue[dict[str, Any]]) -> None:
    scratch: list[str] = []
    for request in map(json.loads, requests):
        if "scratch" in request:
            scratch = [*scratch, request["scratch"]] if request["scratch"] else []
        else:
            waiting.put(request)
    # The pipe closes when QGIS ends, however it ends. Leave no orphan and no scratch files.
    for folder in scratch:
        shutil.rmtree(folder, ignore_errors=True)
    end_tree(os.getpid())
    os._exit(0)


def _sender(replies: TextIO) -> Send:
    lock, last_progress = threading.Lock(), 0.0

    def send(kind: str, content: float | str) -> None:
        nonlocal last_progress
        with lock:
            if kind == "progress":
                if time.monotonic() - last_progress < _SECONDS_BETWEEN_PROGRESS:
                    return
                last_progress = time.monotonic()
            with suppress(BrokenPipeError):  # QGIS has gone, and `_listen` is clearing up
                replies.write(json.dumps([kind, content]) + "\n")
                replies.flush()

    return send


def _job(request: dict[str, Any]) -> Callable[..., object]:
    name = resolve_name(f"..jobs.{request['job']}", __package__)
    if name not in sys.modules:
        # Modules are never garbage, and searching them for some slows the start.
        gc.disable()
        try:
            importlib.import_module(name)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[name].run


def _outcome(request: dict[str, Any], send: Send) -> tuple[str, str]:
    try:
        from ..contract import handover
        from ..parallel import RIVAL_LIBRARIES, limited_threads, on_cluster
        from .progress import Progress

        folder, run = Path(request["folder"]), _job(request)
        send("started", "")
        try:
            with limited_threads(request["threads"]), on_cluster(request["scheduler"]):
                result = run(handover.load(folder, handover.SPEC), Progress(send))
        finally:
            if sys.modules.keys() & RIVAL_LIBRARIES:
                send("spent", "")
        handover.save(folder, handover.RESULT, result)
    except InputError as error:
        return "refused", str(error)
    except MemoryError:
        return "refused", "The computer ran out of memory. Use fewer samples, or larger cells."
    except Exception as error:
        # A broken library fails in many ways, but always while a module is being run.
        frames = traceback.extract_tb(error.__traceback__)
        if isinstance(error, ImportError) or any(frame.name == "<module>" for frame in frames):
            return "refused", (
                f"{SET_UP_REMEDY} The engine can't load a library ({error}) in {sys.executable}."
            )
        if isinstance(error, OSError):
            return "refused", f"A file could not be read or written: {error}"
        return "failed", traceback.format_exc()
    return "done", ""


if __name__ == "__main__":
    main()

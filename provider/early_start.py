"""Lets the engine do its imports while qgis_process is still loading."""

from contextlib import suppress

from qgis.core import QgsApplication

from ..engine.errors import InputError
from . import about, worker_pool
from .environment import engine_python


def start_named_job() -> None:
    """A job's module has its algorithm's name, with underscores."""
    words = QgsApplication.arguments()
    for module in (about.PLUGIN_FOLDER / "engine" / "jobs").glob("*.py") if "run" in words else ():
        if f"orefield:{module.stem.replace('_', '')}" in words:
            with suppress(InputError):  # the run itself says so
                worker = worker_pool.take(engine_python())
                worker.send(job=module.stem)
                worker_pool.give_back(worker)

"""Alone on the worker's PYTHONPATH, this shows it the plugin's folder and no other plugin."""

from pathlib import Path

__path__ = [str(Path(__file__).resolve().parents[3])]

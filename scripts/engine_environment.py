"""Builds the engine's development environment with `setup`'s installer. `dev.py` runs it."""

import argparse
import sys
from pathlib import Path

from ..engine.errors import InputError
from ..provider.install.installer import Installer
from ..provider.install.requirements import GROUPS, read_list
from ..provider.install.sources import Sources

TOOLS = Path(__file__).with_name("tools.txt")


class Console:
    """The installer's log, on standard error."""

    def stage(self, text: str, until_percent: float) -> None:
        self.note(text)

    def output(self, line: str) -> None:
        pass

    def note(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    warn = note

    def stop_if_cancelled(self) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("folder", "--base", "--saved"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    with Installer(given.folder, Sources(given.saved), Console()) as installer:
        python = installer.create(given.folder, given.base)
        if not installer.install(python, list(GROUPS), read_list(TOOLS)):
            raise InputError("The tests need every library.")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))

"""The same as `tonnes`, several times as fast: without QGIS, the map or the held-out scores."""

from .known_truth import through_engine
from .tonnes import print_scores


def main() -> None:
    print_scores(through_engine)

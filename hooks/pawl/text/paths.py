"""The parts of a path as git writes it. These run on every file, so they do no normalising."""

from bisect import bisect_left
from collections.abc import Sequence


def folder_of(path: str) -> str:
    """Empty for a file at the root."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ending_of(path: str) -> str:
    """In lower case, with no dot. Empty when the name has none."""
    _, dot, ending = path.rpartition(".")
    return ending.lower() if dot and "/" not in ending else ""


def lineage(folder: str) -> list[str]:
    """The folder and each one above it, nearest first. The root is empty."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def under(folder: str, paths: Sequence[str]) -> Sequence[str]:
    """Those of the sorted `paths` that are inside a folder other than the root."""
    # In sorted order they run up to "0", the character after "/".
    first, last = (bisect_left(paths, folder + edge) for edge in "/0")
    return paths[first:last]

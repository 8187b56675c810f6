"""Separates the output of tasks that ran side by side, and finds the folder that each ran in.

A runner such as pnpm mixes its tasks' lines and starts each with a label. Without the labels and
in their own order, the lines of one task are what the tool printed, and readers can read them.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.compact.clean import Chunk, without_prefixes
from pawl.compact.project import ProjectFiles

_MAX_HELD_BYTES = 8 * 1024 * 1024
_BYTES_PER_LINE = 150  # What Python needs to hold a line, beyond its text.
_MAX_NAMES = 10_000

# `web-1  | `, from docker compose and foreman. `12 | ` is a compiler's quoted source.
_SERVICE = r"(?!\d++ )(?P<service>\w[\w.-]*+) ++\|(?: |$)"
_REPLICA = re.compile(r"[-_.]\d++$")
# `[web] `, from concurrently, npm-run-all and Yarn. `[warn] ` and pytest's `[gw0] ` are no labels.
_NOT_A_TASK = r"(?:trace|debug|info|notice|warn|warning|error|fatal|cause|errors|gw\d++) *+\]"
_TASK = rf"\[(?!{_NOT_A_TASK}|\d++[/:.])(?P<task>[a-z\d@][\w@:./-]*+) *+\]:?(?: |$)"
# pnpm's `packages/web test: `, Turborepo's `web:test: ` and Lerna's `web: `.
_PACKAGE = r"(?P<script>(?P<package>[\w@./-]++)(?:[ :][\w:.-]{1,60}?)?):(?: |$)"
_LABEL = re.compile(f"{_SERVICE}|{_TASK}|{_PACKAGE}")
_LABELLED_LINE = re.compile(rf"\n(?:{_LABEL.pattern})", re.MULTILINE)
_GO_EVENT = ('{"Time":', '{"ImportPath":', '{"Action":')

# Lines in which a runner names a package, and perhaps its folder.
_ANNOUNCEMENTS = {
    "$ ": r"(?P<name>(?P<folder>[\w@./-]++)) [\w:.-]++\$ ",  # pnpm
    ": cache ": r"(?P<name>[\w@./-]++):\S++ cache (?:miss|hit|bypass)(?P<folder>)",  # Turborepo
    " command (": r"(?P<name>[\w@./-]++)[#:]\S++ ++ERROR:? [^(\n]*+\((?P<folder>.+?)\)",
    " workspace ": r".*npm \S++ ++(?:in )?workspace:? (?P<name>\S+)@.*+\n"
    r".*npm \S++ ++(?:at )?location:? (?P<folder>.*)",
}
_ATTACHING = re.compile(r"\nAttaching to (.*)")

# Lines after which relative paths start somewhere else.
_FOLDER_CHANGES = (
    r"> (?P<package>@?[^@\s]++)@\S++ \S++(?: (?P<path>.++))?$(?:\n> .*)?",  # npm, pnpm
    r"> (?:nx run )?(?P<workspace>[\w@./-]++)(?::\S++)?$",  # Yarn, Nx
    r"(?:g?make|ninja)(?:\[\d++\])?: Entering directory [`'](?P<entered>.*)'$",
    r"g?make(?:\[\d++\])?: (?P<left>Leaving) directory .*",
    r"(?:rootdir:| RUN  v\S++) (?P<root>[^,\n]*+).*",  # pytest, Vitest
)
_FOLDER_CHANGE = re.compile(rf"\n(?:{'|'.join(_FOLDER_CHANGES)})", re.MULTILINE)
# prek indents all that a hook printed. pre-commit never starts it with a space.
_HOOK_OUTPUT = re.compile(
    r"(?P<heading>\n- (?:exit code|files were mod).*+\n)(?P<output>\n  .*+(?:\n  .*+|\n(?=\n))*)"
)


class Task(NamedTuple):
    """What printed a line."""

    #: The runner's name for the task. Empty for a line that had no label.
    label: str = ""
    #: The project's folder that the task ran in, if the log tells.
    folder: str | None = None


class TaskOutput(NamedTuple):
    """Consecutive lines of one stream, in the form of a `Chunk`."""

    text: str
    numbers: Sequence[int]
    task: Task


def _go_event(line: str) -> tuple[str, list[str]]:
    """The package and the plain output that a line of `go test -json` wraps."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return "", [line]
    output = str(event.get("Output", ""))
    return str(event.get("Package", "")), output.splitlines()


class Streams:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project
        #: The names that runners announced, each with its folder as printed or else "".
        self._announced: dict[str, str] = {}
        self._held = defaultdict[str, list[tuple[int, str]]](list)
        self._held_bytes = Counter[str]()
        #: The folders that the unlabelled stream has entered, the current one last.
        self._entered: list[str | None] = [None]

    def split(self, chunks: Iterable[Chunk]) -> Iterator[TaskOutput]:
        """Lines with no label come at once. The others are held, and come one task at a time."""
        for chunk in chunks:
            self._learn_names(chunk.text)
            yield from self._by_folder("", self._hold_labelled(chunk))
            if self._held_bytes.total() > _MAX_HELD_BYTES:
                yield from self._release_largest()
        for label in list(self._held):
            yield from self._release(label)

    def _learn_names(self, text: str) -> None:
        if len(self._announced) > _MAX_NAMES:
            return
        for prefilter, pattern in _ANNOUNCEMENTS.items():
            if prefilter not in text:
                continue
            for found in re.finditer(rf"\n{pattern}", text):
                if not self._announced.get(found["name"]):
                    self._announced[found["name"]] = found["folder"]
        for services in _ATTACHING.findall(text):
            self._announced |= dict.fromkeys(services.split(", "), "")

    def _folder_of(self, name: str) -> str | None:
        announced = self._announced.get(name)
        if announced and (folder := self._project.folder(announced)):
            return folder
        return self._project.package_folder(name)

    def _label(self, found: re.Match[str]) -> str:
        """The label that a match stands for. Empty when the line only looks as if it had one."""
        if found["task"]:
            # Alone on its line, it is a known task's blank line, or else mypy's code or TOML.
            label = f"[{found['task']}]"
            return label if found[0].endswith(" ") or label in self._held else ""
        if name := found["service"]:
            is_service = name in self._announced or _REPLICA.search(name) or self._home(name)
            return name if is_service else ""
        name = found["package"]
        return found["script"] if name in self._announced or self._folder_of(name) else ""

    def _hold_labelled(self, chunk: Chunk) -> Chunk:
        """Returns the other lines."""
        has_labels = any(map(self._label, _LABELLED_LINE.finditer(chunk.text)))
        if not has_labels and '"Action":"' not in chunk.text:
            return chunk
        others = []
        for number, line in zip(chunk.numbers, chunk.text.split("\n")[1:], strict=True):
            label, lines = self._unwrapped(line)
            for text in lines:
                if label:
                    self._held[label].append((number, text))
                    self._held_bytes[label] += len(text) + _BYTES_PER_LINE
                else:
                    others.append((number, text))
        return _joined(others)

    def _unwrapped(self, line: str) -> tuple[str, list[str]]:
        """The stream that a line belongs to, and the output that it holds."""
        found = _LABEL.match(line)
        label = self._label(found) if found else ""
        if found and label:
            line = line[found.end() :]
        if not line.startswith(_GO_EVENT):
            return label, [line]
        package, lines = _go_event(line)
        return f"{label} {package}".strip(), lines

    def _release_largest(self) -> Iterator[TaskOutput]:
        """Frees half of the room, and leaves the small streams whole."""
        excess = self._held_bytes.total() - _MAX_HELD_BYTES // 2
        for label, size in self._held_bytes.most_common():
            if excess <= 0:
                return
            excess -= size
            yield from self._release(label)

    def _release(self, label: str) -> Iterator[TaskOutput]:
        text, numbers = _joined(self._held.pop(label))
        del self._held_bytes[label]
        yield from self._by_folder(label, Chunk(without_prefixes(text), numbers))

    def _by_folder(self, label: str, chunk: Chunk) -> Iterator[TaskOutput]:
        """Cuts the chunk wherever the folder changes."""
        entered: list[str | None] = [None] if label else self._entered
        home = self._home(label)
        text = _HOOK_OUTPUT.sub(_dedented, chunk.text)
        start = first_line = 0
        for change in [*_FOLDER_CHANGE.finditer(text), None]:
            end = change.start() if change else len(text)
            end_line = first_line + text.count("\n", start, end)
            task = Task(label, home if entered[-1] is None else entered[-1])
            if end > start:
                yield TaskOutput(text[start:end], chunk.numbers[first_line:end_line], task)
            if change:
                self._follow(change, entered)
            start, first_line = end, end_line

    def _home(self, label: str) -> str | None:
        """The folder of the package or the service that a label names."""
        name = re.split("[ :]", label.strip("[]"))[0]
        if not name:
            return None
        return self._folder_of(name) or self._project.folder(_REPLICA.sub("", name))

    def _follow(self, change: re.Match[str], folders: list[str | None]) -> None:
        if change["left"]:
            if len(folders) > 1:
                folders.pop()
        elif change["entered"]:
            folders.append(self._project.folder(change["entered"]))
        elif path := change["path"] or change["root"]:
            folders[-1] = self._project.folder(path)
        else:
            folders[-1] = self._folder_of(change["package"] or change["workspace"])


def _dedented(hook: re.Match[str]) -> str:
    return hook["heading"] + hook["output"].replace("\n  ", "\n")


def _joined(lines: list[tuple[int, str]]) -> Chunk:
    text = "".join(f"\n{line}" for _, line in lines)
    return Chunk(text, [number for number, _ in lines])

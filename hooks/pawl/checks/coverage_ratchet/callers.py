"""Gates that their caller weakens: `npm test || true`, or `tox -- --cov-fail-under=10`."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet import files, prefilter
from pawl.checks.coverage_ratchet.configuration import Configuration, whole_text
from pawl.checks.coverage_ratchet.floor import FORGIVEN, Floor, Loss, Off, Weakness, weakness
from pawl.checks.coverage_ratchet.layers import COMMAND, read_scripts, read_values, with_arguments
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.precedence import all_floors, floors_of_command
from pawl.checks.coverage_ratchet.scripts import Invocation, Scripts
from pawl.checks.coverage_ratchet.tools import TOOLS
from pawl.core.run import Run
from pawl.git.snapshot import Snapshot
from pawl.text import config
from pawl.text.config import Value
from pawl.text.lines import decode
from pawl.text.paths import folder_of, lineage

_WHOLE_FILE = ""
# Each runner of tasks, and the files that define them.
_TASK_FILES = {
    **dict.fromkeys(("npm", "yarn", "pnpm", "bun"), ("package.json",)),
    **dict.fromkeys(("make", "$(make)", "${make}"), ("Makefile", "GNUmakefile", "makefile")),
    **dict.fromkeys(("hatch", "pdm", "poe"), ("pyproject.toml",)),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "composer": ("composer.json",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
}
_SCRIPT = re.compile(r"\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|php|ps1)$|^\./|^scripts?/")
_HAND_ON_ARGUMENTS = ("npm", "yarn", "pnpm", "bun", "composer", "tox", "nox")
_DECLINES_COVERAGE = ("--no-cov", "--no-coverage")
_IGNORES_ERRORS = ("-i", "--ignore-errors")

#: A file, and one of its tasks or the whole of it.
Task = tuple[str, str]


class TaskCall(NamedTuple):
    caller: Task
    #: Where it runs, from where its file runs.
    directory: str
    #: The names that the called file may have, and the task in it.
    file_names: tuple[str, ...]
    task: str
    forgiven: Value | None
    #: What the runner hands on to the task's command.
    arguments: tuple[Value, ...] = ()

    @property
    def wording(self) -> object:
        return self.caller[0], self.directory, self.file_names, self.task


def newly_forgiven(run: Run[Options], paths: Sequence[str]) -> list[TaskCall]:
    """The calls in the files whose failure counted before the change, and no longer does."""
    after = _calls(run, run.target, paths)
    forgiven = [call for call in after if call.forgiven]
    if not forgiven:
        return []
    counted = {call.wording for call in _calls(run, run.base, paths) if not call.forgiven}
    counted -= {call.wording for call in after if not call.forgiven}
    return [call for call in forgiven if call.wording in counted]


def with_new_arguments(run: Run[Options], paths: Sequence[str]) -> list[TaskCall]:
    """CI's calls that hand their task arguments which they did not hand it before."""
    in_ci = list(filter(files.is_ci_file, paths))
    after = [call for call in _calls(run, run.target, in_ci) if call.arguments]
    if not after:
        return []
    known = set(map(_with_its_arguments, _calls(run, run.base, in_ci)))
    return [call for call in after if not call.forgiven and _with_its_arguments(call) not in known]


def _with_its_arguments(call: TaskCall) -> object:
    return call.wording, tuple(word.plain for word in call.arguments)


class CallGraph:
    """Which of the target's tasks fail when another does, leaving aside the `edited` calls."""

    def __init__(self, run: Run[Options], after: Configuration, edited: Sequence[TaskCall]) -> None:
        self._run = run
        self._after = after
        self._callees = defaultdict[Task, list[Task]](list)
        for call in _calls(run, run.target, files.candidates(run, after.listed)):
            if not call.forgiven and call not in edited and (callee := _callee(call, after)):
                self._callees[call.caller].append(callee)
                self._callees[call.caller[0], _WHOLE_FILE].append(callee)
        self._gates = [floor for floor in all_floors(after) if floor.enforces and floor.gate.path]
        paths = {path for path, _ in self._callees} | {floor.gate.path for floor in self._gates}
        self._from_ci = [
            (path, _WHOLE_FILE)
            for path in paths
            if files.is_ci_file(path) and files.may_hold_commands(path)
        ]

    def forgiven_losses(self, forgiven: Sequence[TaskCall]) -> Iterator[Loss]:
        """The floors that the calls lead to, unless CI still enforces them in another way."""
        for call in forgiven:
            callee = _callee(call, self._after)
            still_enforced = self._enforced_beside(call)
            for floor in _reached([callee] if callee else [], self._callees, self._gates):
                if not any(_stands_in_for(floor, other) for other in still_enforced):
                    off = Off(FORGIVEN, call.forgiven)
                    yield Loss(Weakness.OFF, floor, floor._replace(off=off))

    def argument_losses(self, edited: Sequence[TaskCall], before: Configuration) -> Iterator[Loss]:
        """The floors that the calls' arguments weaken, unless CI still enforces them."""
        started = {call: _floors_started_by(call, self._after) for call in edited}
        by_edited = [floor for floors in started.values() for floor in floors]
        for call, floors in started.items():
            weakened = [new for new in floors if _is_decided_in(call.caller[0], new)]
            if not weakened:
                continue
            still_enforced = self._enforced_beside(call) + by_edited
            for old in self._enforced_before(call, before):
                if any(_stands_in_for(old, other) for other in still_enforced):
                    continue
                for new in weakened:
                    if (new.gate, new.key) == (old.gate, old.key) and (how := weakness(old, new)):
                        yield Loss(how, old, new)

    def _enforced_beside(self, call: TaskCall) -> list[Floor]:
        return _reached([*self._from_ci, call.caller], self._callees, self._gates)

    def _enforced_before(self, call: TaskCall, before: Configuration) -> Iterator[Floor]:
        for old in _calls(self._run, self._run.base, [call.caller[0]]):
            if old.wording == call.wording and not old.forgiven:
                yield from (floor for floor in _floors_started_by(old, before) if floor.enforces)


def _floors_started_by(call: TaskCall, configuration: Configuration) -> list[Floor]:
    """The floors of the called task's own commands, once they have the call's arguments."""
    callee = _callee(call, configuration)
    if callee is None:
        return []
    path, task = callee
    # tox and nox hand on their arguments only where `posargs` stands.
    takes_arguments = task != _WHOLE_FILE or "posargs" in configuration.snapshot.text(path)
    arguments = call.arguments if takes_arguments else ()
    floors = []
    for tool in TOOLS.values():
        for directory in sorted(configuration.directories([tool])):
            for command in configuration.layers(tool, directory, COMMAND):
                if command.path == path and task in (command.task, _WHOLE_FILE):
                    as_called = with_arguments(command, arguments)
                    floors += floors_of_command(configuration, as_called, directory)
    return floors


def _is_decided_in(path: str, floor: Floor) -> bool:
    """Whether the file gives the floor's number, or switches it off."""
    cause = floor.off.cause if floor.off else floor.value
    return cause is not None and cause.path == path


def _stands_in_for(floor: Floor, other: Floor) -> bool:
    is_alike = (other.tool.family_name, other.directory) == (
        floor.tool.family_name,
        floor.directory,
    )
    return is_alike and other.key == floor.key and not weakness(floor, other)


def _reached(
    starts: Iterable[Task], callees: dict[Task, list[Task]], gates: Sequence[Floor]
) -> list[Floor]:
    """The gates whose failure fails one of the tasks."""
    seen = set()
    pending = list(starts)
    while pending:
        path, task = pending.pop()
        if (path, task) not in seen:
            seen.add((path, task))
            pending += callees.get((path, task), ())
            if path.endswith("package.json") and not task.startswith(("pre", "post")):
                pending += [(path, f"pre{task}"), (path, f"post{task}")]
    return [
        floor
        for floor in gates
        if (floor.gate.path, floor.gate.task) in seen or (floor.gate.path, _WHOLE_FILE) in seen
    ]


def _callee(call: TaskCall, configuration: Configuration) -> Task | None:
    path = call.caller[0]
    folders = [configuration.runs_in(path, call.directory), *lineage(folder_of(path))]
    for name in call.file_names:
        if found := configuration.opener.find(folders[:1] if call.task else folders, name):
            return found, call.task
    return None


def _calls(run: Run[Options], snapshot: Snapshot, paths: Sequence[str]) -> list[TaskCall]:
    found = run.scan(snapshot, paths, _read_calls, cache_as="calls", variant=ascii).results
    return [call for calls in found.values() for call in calls]


def _read_calls(path: str, data: bytes) -> list[TaskCall]:
    syntax = files.syntax_by_content(path, data)
    if syntax is None or not files.may_hold_commands(path):
        return []
    try:
        values = read_values(syntax, whole_text(path, decode(data)), _open_nothing)
    except config.Malformed:
        return []
    scripts = read_scripts(path, syntax, values, _open_nothing, prefilter.CALL_WORDS)
    return [call for one in scripts.invocations() for call in _calls_in(path, one, scripts)]


def _open_nothing(importer: str, name: str) -> None:
    return None


def _calls_in(path: str, invocation: Invocation, scripts: Scripts) -> Iterator[TaskCall]:
    # Asking for no coverage is as good as forgiving it.
    flags = invocation.words + scripts.variables.in_environment(
        "PYTEST_ADDOPTS", invocation.words[0]
    )
    lenient = _DECLINES_COVERAGE + (_IGNORES_ERRORS if flags[0].plain == "make" else ())
    declined = next((word for word in flags if word.plain in lenient), None)
    caller = (path, invocation.task)
    call = TaskCall(caller, invocation.directory, (), _WHOLE_FILE, invocation.forgiven or declined)
    words = [word.plain for word in invocation.words]
    for index, word in enumerate(words):
        runner = word.lstrip("@+-").lower()
        if runner in _TASK_FILES:
            call = call._replace(arguments=_handed_on(runner, invocation.words[index + 1 :]))
        if runner in ("tox", "nox"):
            yield call._replace(file_names=_TASK_FILES[runner])
            return
        if runner in _TASK_FILES:
            folder, tasks = _tasks(words[index + 1 :])
            directory = posixpath.join(call.directory, folder) if folder else call.directory
            call = call._replace(directory=directory, file_names=_TASK_FILES[runner])
            yield from (call._replace(task=task) for task in tasks)
            return
        if _SCRIPT.search(word):
            yield call._replace(file_names=(word.lstrip("@+-"),))
            return


def _handed_on(runner: str, words: Sequence[Value]) -> tuple[Value, ...]:
    """What follows `--`. Yarn and pnpm hand on the flags that they do not know without it."""
    for index, word in enumerate(words):
        if word.plain == "--" and runner in _HAND_ON_ARGUMENTS:
            return tuple(words[index + 1 :])
        if word.plain.startswith("--cov") and runner in ("yarn", "pnpm"):
            return tuple(words[index:])
    return ()


def _tasks(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """The folder that a runner is sent to, and the tasks that it is asked for."""
    folder = ""
    tasks = []
    previous = ""
    for word in arguments:
        if word == "--":
            break
        if previous.rstrip("=") in ("-C", "--prefix", "--dir", "--cwd", "--directory"):
            folder = word
        elif re.fullmatch(r"\w[\w:./-]*", word) and not previous.endswith("="):
            tasks.append(word)
        previous = word
    return folder, [task for task in tasks if task not in ("run", "run-script")]

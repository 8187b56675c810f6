"""Gates that no longer fail the build because their caller is forgiven: `npm test || true`."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pawl.checks.coverage_ratchet import files, prefilter
from pawl.checks.coverage_ratchet.configuration import Configuration, whole_text
from pawl.checks.coverage_ratchet.floor import FORGIVEN, Floor, Loss, Off, Weakness, weakness
from pawl.checks.coverage_ratchet.layers import read_scripts, read_values
from pawl.checks.coverage_ratchet.options import Options
from pawl.checks.coverage_ratchet.precedence import all_floors
from pawl.checks.coverage_ratchet.scripts import Invocation, Scripts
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
    still_counting = {call.wording for call in after if not call.forgiven}
    return [call for call in forgiven if call.wording in counted - still_counting]


def forgiven_losses(
    run: Run[Options], forgiven: Sequence[TaskCall], after: Configuration
) -> Iterator[Loss]:
    """The floors that the calls lead to, unless CI still enforces them in another way."""
    callees = defaultdict[Task, list[Task]](list)
    for call in _calls(run, run.target, files.candidates(run, after.listed)):
        if not call.forgiven and (callee := _callee(call, after)):
            callees[call.caller].append(callee)
            callees[call.caller[0], _WHOLE_FILE].append(callee)
    gates = [floor for floor in all_floors(after) if floor.enforces and floor.gate.path]
    ci_files = {path for path, _ in callees} | {floor.gate.path for floor in gates}
    from_ci = [
        (path, _WHOLE_FILE)
        for path in ci_files
        if files.is_ci_file(path) and files.may_hold_commands(path)
    ]
    for call in forgiven:
        callee = _callee(call, after)
        still_enforced = _reached([*from_ci, call.caller], callees, gates)
        for floor in _reached([callee] if callee else [], callees, gates):
            if not any(_stands_in_for(floor, other) for other in still_enforced):
                yield Loss(Weakness.OFF, floor, floor._replace(off=Off(FORGIVEN, call.forgiven)))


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

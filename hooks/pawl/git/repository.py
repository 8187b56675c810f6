"""The one place that starts git."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from pawl.errors import CannotCheck, ReadError

# The usual names of the main branch, in the order to try them.
_TRUNKS = (
    *(f"refs/remotes/*/{name}" for name in ("HEAD", "main", "master")),
    *(f"refs/heads/{name}" for name in ("main", "master")),
)
# These would change what pawl's own pathspecs mean.
_PATHSPEC_SWITCHES = tuple(f"GIT_{n}_PATHSPECS" for n in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))


def _spawn(folder: str, args: tuple[str, ...], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    environment = {k: v for k, v in os.environ.items() if k not in _PATHSPEC_SWITCHES}
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if environment.get(name):
            environment[name] = os.path.abspath(environment[name])
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_FLUSH": "1", "LANGUAGE": "en", **env}
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            ("git", *args), cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        raise ReadError(f"cannot start git ({error}); install it and put it on PATH") from error


def path_in_tree(root: str, path: str) -> str | None:
    """An absolute path on disk as the tree at the real path `root` names it. None when outside."""
    folder, name = os.path.split(path)
    # The last part stays as it is, because a symbolic link in the tree is not followed.
    real, inside = os.path.join(os.path.realpath(folder), name), os.path.join(root, "")
    is_inside = os.path.normcase(real).startswith(os.path.normcase(inside))
    return real[len(inside) :].replace(os.sep, "/") if is_inside else None


class Command:
    """A running git command. Start several before reading any, and they overlap."""

    def __init__(self, folder: str, *args: str, env: Mapping[str, str] | None = None) -> None:
        self._name = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
        self._process = _spawn(folder, args, {"GIT_FLUSH": "0", **(env or {})})

    def output(self, *, accept: tuple[int, ...] = (0,), stdin: bytes = b"") -> str:
        """What git printed, decoded as file names are, so that any name survives."""
        printed, complaint = self._process.communicate(stdin)
        # `git grep` reports a file that it cannot read, and still exits 0 or 1.
        has_skipped = self._name == "grep" and b"error: " in complaint
        if self._process.returncode not in accept or has_skipped:
            cause = " ".join(os.fsdecode(complaint).split()).removeprefix("fatal: ")
            raise ReadError(f"git {self._name} failed: {cause or self._process.returncode}")
        return os.fsdecode(printed)

    def records(self, *, accept: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that was given -z."""
        return self.output(accept=accept).split("\0")[:-1]


class NoRepository(CannotCheck):
    """The folder is not inside a git working tree."""


def locate(folder: str = ".") -> Command:
    """Starts git on the first questions of a `Repository`, for a caller with work to overlap."""
    questions = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix")
    return Command(folder, "rev-parse", *questions, "--verify", "--quiet", "HEAD")


class Repository:
    """The git working tree that holds `folder`."""

    def __init__(self, folder: str = ".", *, located: Command | None = None) -> None:
        command = located or locate(folder)
        try:
            answers = command.output(accept=(0, 1)).split("\n")
        except ReadError as error:
            cause = str(error).removeprefix("git rev-parse failed: ")
            if cause.startswith("not a git repository"):
                cause = "this is not a git repository; run pawl inside one"
            raise NoRepository(cause) from error
        self.root = os.path.normpath(answers[0])
        self.git_dir = os.path.normpath(answers[1])
        self._common_dir = os.path.realpath(os.path.join(folder, answers[2]))
        #: The path from the root to `folder`: empty, or ending in a slash.
        self.prefix = answers[3]
        #: None before the first commit.
        self.head = answers[4] or None
        if not self.head and not self.start("symbolic-ref", "HEAD").output(accept=(0, 128)):
            raise ReadError("git cannot read the branch that is checked out; run git fsck")
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    @property
    def state_dir(self) -> str:
        """Where caches and logs live. Linked worktrees share it. It may not exist yet."""
        return os.path.join(self._common_dir, "pawl")

    def start(self, *args: str, env: Mapping[str, str] | None = None) -> Command:
        return Command(self.root, *args, env=env)

    def commit_id(self, ref: str) -> str | None:
        asked = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.start("rev-parse", *asked).output(accept=(0, 1, 128)).strip() or None

    def merge_base(self, *commits: str) -> str | None:
        """The newest commit that all of them descend from."""
        return self.start("merge-base", "--octopus", *commits).output(accept=(0, 1)).strip() or None

    def fork_points(self, tips: Sequence[str], others: Sequence[str]) -> list[str]:
        """The newest commits that `tips` share with any of `others`, which may be options too.

        There are several when the tips have merged more than one of the others.
        """
        walk = self.start("rev-list", "--boundary", *tips, "--not", *others, "--").output().split()
        shared = [line[1:] for line in walk if line.startswith("-")]
        shared += [tip for tip in tips if tip not in walk and tip not in shared]
        if len(shared) < 2:
            return shared
        newest = self.start("merge-base", "--independent", *shared).output().split()
        return [commit for commit in shared if commit in newest]

    @cached_property
    def trunks(self) -> list[str]:
        """The refs of the main branch, here and on each remote."""
        return self.start("for-each-ref", "--format=%(refname)", *_TRUNKS).output().split()

    @property
    def other_trunks(self) -> list[str]:
        """The same, less the branch that is checked out."""
        return [ref for ref in self.trunks if ref != f"refs/heads/{self.branch}"]

    @cached_property
    def branch(self) -> str:
        """The name of the branch that is checked out. Empty when HEAD is detached."""
        return self.start("branch", "--show-current").output().strip()

    @cached_property
    def merging(self) -> list[str]:
        """The commits that are being merged into HEAD."""
        merge_head = os.path.join(self.git_dir, "MERGE_HEAD")
        if os.path.exists(merge_head):
            with open(merge_head, encoding="ascii", errors="replace") as file:
                return file.read().split()
        # During pre-merge-commit, git names them only in the environment.
        names = [name for name in os.environ if name.startswith("GITHEAD_")]
        commits = [name.removeprefix("GITHEAD_") for name in names]
        return [commit for commit in commits if self.commit_id(commit)]

    def parents(self, commit_id: str) -> list[str]:
        """As the commit records them. A shallow clone may lack them."""
        header = self.start("cat-file", "commit", commit_id).output().partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    @cached_property
    def empty_tree(self) -> str:
        return self.start("hash-object", "-t", "tree", "--stdin").output().strip()

    @cached_property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self._common_dir, "shallow"))

    def relative(self, path: str) -> str | None:
        """A path on disk as the repository names it: "" for the root, None when outside."""
        root, path = os.path.realpath(self.root), os.path.abspath(path)
        return path_in_tree(root, path) or ("" if os.path.realpath(path) == root else None)

    def as_spelled(self, path: str) -> str:
        """A typed path in the letter case that git knows. macOS and Windows open it in any."""
        typed = os.path.join(self.root, path)
        if os.path.lexists(typed) and not os.path.lexists(os.path.join(self.root, path.swapcase())):
            return path
        options = ("-z", "--cached", "--others", "--exclude-standard")
        listed = self.start("ls-files", *options, "--", f":(icase,literal){path}").records()
        spellings = {name[: len(path)] for name in listed}
        return spellings.pop() if len(spellings) == 1 else path

    def blob(self, blob_id: str, limit: int) -> bytes:
        """A blob's bytes. Reading stops at one more than `limit`."""
        process_id = os.getpid()  # A forked worker must not share its parent's pipes.
        if process_id not in self._readers:
            self._readers[process_id] = _spawn(self.root, ("cat-file", "--batch"), {})
        reader = self._readers[process_id]
        assert reader.stdin and reader.stdout
        with suppress(BrokenPipeError):
            os.write(reader.stdin.fileno(), f"{blob_id}\n".encode())
        header = reader.stdout.readline().split()
        size = int(header[2]) if len(header) == 3 else None
        data = b"" if size is None else reader.stdout.read(min(size, limit + 1))
        if len(data) == size and reader.stdout.read(1) == b"\n":
            return data
        self._readers.pop(process_id).kill()
        reader.communicate()
        if len(data) > limit:
            return data
        raise ReadError(f"git cannot read object {blob_id}; fetch it, or run git fsck")

import errno
import io
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pawl.errors import CannotCheck
from pawl.system import files
from support import run

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's calls")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_text("the old text")
    return tmp_path / "file"


def refuse(*_):
    raise OSError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
    ],
)
@pytest.mark.parametrize("new", ["90\n", "", "90\n91\n"])
def test_an_edit_changes_nothing_else(saved, new):
    text = "café\nb\nc\n80\nend"
    after = files.edited(saved(text), lambda old: old.replace("80\n", new))
    assert after == saved(text.replace("80\n", new))


def test_replacing_keeps_the_mode(tmp_path):
    path = tmp_path / "run.sh"
    path.write_text("old")
    path.chmod(0o750)
    files.replace(str(path), b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o750)
    assert os.listdir(tmp_path) == ["run.sh"]


def test_a_link_cannot_lead_a_write_outside(repo, tmp_path):
    (repo.root / "docs").symlink_to(tmp_path)
    with pytest.raises(CannotCheck, match="outside"):
        files.inside(str(repo.root), "docs/index.json")


def test_text_that_its_encoding_cannot_hold_is_a_clear_error():
    cut_short = "abc".encode("utf-16")[:-1]
    assert files.exact_text(cut_short) is None
    with pytest.raises(CannotCheck, match="its own encoding"):
        files.edited(cut_short, str.upper)


@only_on_linux
@pytest.mark.parametrize("denied", [None, "chown", "setxattr"])
def test_replacing_keeps_the_owner_and_the_attributes(path, monkeypatch, denied):
    owner = (1234, 4321) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(path, *owner)
    try:
        os.setxattr(path, "user.origin", b"kiln")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    os.utime(path, (0, 0))
    if denied:
        monkeypatch.setattr(os, denied, refuse)
    files.replace(str(path), b"new")
    status = path.stat()
    assert (path.read_bytes(), status.st_uid, status.st_gid) == (b"new", *owner)
    assert os.getxattr(path, "user.origin") == b"kiln"
    assert status.st_mtime > 0
    assert os.listdir(path.parent) == ["file"]


def test_replacing_keeps_hard_links(path):
    twin = path.with_name("twin")
    os.link(path, twin)
    files.replace(str(path), b"new")
    assert twin.read_bytes() == b"new" and twin.samefile(path)
    files.replace(str(path), b"newer", keep_metadata=False)
    assert (path.read_bytes(), twin.read_bytes()) == (b"newer", b"new")


@only_on_linux
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_write_that_fails_leaves_the_old_text(path, is_linked):
    if is_linked:
        os.link(path, path.with_name("twin"))
    before = os.listdir(path.parent)
    script = (
        "import resource; from pawl.system import files;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)); files.replace('{path}', bytes(99))"
    )
    assert "File too large" in run(sys.executable, "-Bc", script, cwd=path.parent).err
    assert (path.read_text(), os.listdir(path.parent)) == ("the old text", before)


def test_an_interrupted_overwrite_puts_the_old_text_back(path, monkeypatch):
    class Interrupted(io.FileIO):
        def truncate(self):
            monkeypatch.undo()
            raise KeyboardInterrupt

    os.link(path, path.with_name("twin"))
    monkeypatch.setattr(files, "open", Interrupted, raising=False)
    with pytest.raises(KeyboardInterrupt):
        files.replace(str(path), b"new")
    assert (path.read_text(), len(os.listdir(path.parent))) == ("the old text", 2)


def test_a_path_that_cannot_be_a_file_is_a_clear_error(path):
    with pytest.raises(CannotCheck, match="cannot read"):
        files.read_if_present(str(path.parent))
    with pytest.raises(CannotCheck, match="cannot write"):
        files.replace(str(path / "below"), b"new")


@only_on_linux
def test_the_draft_of_a_killed_writer_is_cleared_by_the_next(path, monkeypatch):
    script = (
        "import os; from pawl.system import files;"
        f"os.replace = lambda *_: os.kill(os.getpid(), 9); files.replace('{path}', b'lost')"
    )
    run(sys.executable, "-c", script, cwd=path.parent)
    assert (path.read_text(), len(os.listdir(path.parent))) == ("the old text", 2)
    monkeypatch.setattr(files, "_DRAFT_SECONDS", 0.01)
    files.replace(str(path), b"new")
    assert (path.read_text(), os.listdir(path.parent)) == ("new", ["file"])


@only_on_linux
def test_writers_take_turns(path):
    def write(number):
        files.replace(str(path), bytes([number]) * 50_000)
        return len(set(path.read_bytes()))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write, range(40))) == {1}
    assert os.listdir(path.parent) == ["file"]

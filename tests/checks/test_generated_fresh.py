import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from pawl.checks.generated_fresh.process import run_generator
from support import PAWL, Repo

CHECK = "generated-fresh"
FRESH = {"in/a": "b\na\n", "out": "a\nb\n"}
STALE = {"in/a": "c\nb\na\n"}


def rule(command="sort in/*", **keys):
    command = ["sh", "-c", command] if isinstance(command, str) else command
    keys = {"output": "out", "command": command, "inputs": ["in/**"], **keys}
    written = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return {"pawl.toml": f"[[generated-fresh]]\n{written}"}


def is_refused(repo, *args, **options):
    return bool(repo.refused(CHECK, *args, **options))


def files_of(repo):
    paths = [p for p in repo.root.rglob("*") if p.is_file() and ".git/pawl" not in p.as_posix()]
    return {path: path.read_bytes() for path in paths}


def is_running(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every run must clear its scratch copy away."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PATH", os.defpath + os.pathsep + os.path.dirname(shutil.which("git")))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    yield
    assert list(folder.iterdir()) == []


CHANGES = {
    "input edited": ({}, STALE, True),
    "input deleted": ({"in/b": "c\n", "out": "a\nb\nc\n"}, {"in/b": None}, True),
    "regenerated": ({}, STALE | {"out": "a\nb\nc\n"}, False),
    "output edited": ({}, {"out": "a\nb"}, True),
    "output deleted": ({}, {"out": None}, True),
    "rule edited": ({}, rule("sort -r in/*"), True),
    "rule added": (STALE | {"pawl.toml": ""}, rule(), True),
    "stale and left alone": (STALE, {"other": ""}, False),
    "stale as before": (STALE, {"in/a": "a\nb\nc\n"}, False),
    "staler": (STALE, {"in/a": "a\nb\nc\nd\n"}, True),
    "broken base": (rule("sort in/a in/b"), {"in/b": ""}, False),
    "crlf and a mark": ({}, {"out": "\ufeffa\r\nb\r\n"}, False),
    "utf-16": ({}, {"out": "a\nb\n".encode("utf-16")}, False),
    "bad bytes": (rule("cat in/a"), {"in/a": b"\xe9\n", "out": b"\xe8\n"}, True),
    "binary": (rule("cat in/a"), {"in/a": b"\0\r\n", "out": b"\0\n"}, True),
    "scratch output": (rule(["sort", "--output={output}", "in/a"]), {"in/a": "a\nb\n"}, False),
    "no shell": ({}, rule(["echo", "$HOME", "*", ""]) | {"out": "$HOME * \n"}, False),
}


@pytest.mark.parametrize("name", CHANGES)
def test_changes(repo, name):
    base, change, expected = CHANGES[name]
    repo.commit(rule() | FRESH | base)
    repo.write(change)
    assert is_refused(repo, "--base", "HEAD") == expected
    repo.stage({})
    assert is_refused(repo) == expected


def test_the_refusal_shows_a_short_diff(repo):
    repo.commit(rule(["sort", "in/a"], help="Run make.") | FRESH)
    repo.stage({"in/a": "a\nc\n"})
    assert repo.pawl(CHECK, "--staged").out.startswith(
        "out:2:1: the file differs from the output of `sort in/a` [generated-fresh]\n"
        "      |  a\n      | -b\n      | +c\n"
        "  help: Run make.\n\n"
        "pawl refused 1 finding.\n"
    )
    repo.stage({"in/a": "x\n" * 50_000})
    assert len(repo.pawl(CHECK, "--staged").out.splitlines()) < 20


@pytest.mark.parametrize("command", ["sort in/*", "git ls-files in | xargs sort", "./gen"])
@pytest.mark.parametrize("unstaged", [{"in/a": "x\n"}, {"in/new": "x\n"}, {"in/a": None}])
def test_only_the_target_counts(repo, command, unstaged):
    repo.write({"gen": "#!/bin/sh\ncd $(git rev-parse --show-toplevel) && sort link/*\n"})
    (repo.root / "gen").chmod(0o755)
    (repo.root / "link").symlink_to("in")
    repo.stage(rule(command) | FRESH)
    repo.write(unstaged)
    assert not is_refused(repo, env={"GIT_INDEX_FILE": ".git/index", "GIT_DIR": ".git"})


def test_a_range_is_judged_at_its_tip_with_history(repo):
    repo.commit(rule("git describe --tags --abbrev=0; git log -1 --format=%s") | FRESH)
    repo.git("tag", "v1")
    repo.commit({"out": "v1\ntip\n"}, "tip")
    repo.commit({"out": "wrong\n"})
    ends = {"PRE_COMMIT_FROM_REF": "v1", "PRE_COMMIT_TO_REF": "HEAD^"}
    assert repo.pawl(CHECK, env=ends).code == 0


@pytest.mark.parametrize("kind", ["worktree", "sparse", "shallow", "sha256", "split index"])
def test_kinds_of_checkout(repo, tmp_path, kind):
    repo.commit(rule("git log >/dev/null && sort in/*") | FRESH)
    repo.commit({})
    other = Repo(tmp_path / "other", init=False)
    if kind == "worktree":
        repo.git("worktree", "add", "-q", other.root)
    elif kind == "sha256":
        repo.git("init", "-q", "--object-format=sha256", other.root)
        other.commit(rule("git log >/dev/null && sort in/*") | FRESH)
    else:
        option = {"sparse": "--sparse", "shallow": "--depth=1"}.get(kind, "-ccore.splitIndex=true")
        repo.git("clone", "-q", option, repo.root.as_uri(), other.root)
    before = files_of(other)
    assert not is_refused(other, "--all")
    assert files_of(other) == before
    other.stage({"out": "x\n"})
    assert is_refused(other)


def test_ignored_tools_are_at_hand_and_an_editable_install_reads_the_target(repo):
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    (site,) = repo.root.glob(".venv/lib/*/site-packages")
    (site / "project.pth").write_text(f"{repo.root / 'src'}\n")
    repo.write({site / f"dependency{n}.py": "" for n in range(250)})
    command = [".venv/bin/python", "-Bc", "import dependency7, project"]
    repo.stage(rule(command) | {".gitignore": ".venv/", "src/project.py": "print(1)", "out": "1\n"})
    repo.write({"src/project.py": "print(2)"})
    assert not is_refused(repo)
    assert (site / "dependency7.py").exists()


def state_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.mark.parametrize("place", ["ignored", "ignored link", "tracked link", "at a commit"])
def test_reinstalling_packages_leaves_the_real_ones(repo, tmp_path, place):
    packages = tmp_path / "store/node_modules" if "link" in place else repo.root / "node_modules"
    repo.write({packages / f"lib/{number}.js": "real\n" for number in range(210)})
    (packages / "absolute").symlink_to(packages / "lib")
    if "link" in place:
        (repo.root / "node_modules").symlink_to(packages)
    reinstall = "cd node_modules; cat lib/7.js; echo x >absolute/1.js; echo x >lib/2.js; rm -r *"
    ignored = "" if place == "tracked link" else "node_modules"
    repo.commit(rule(reinstall) | {"out": "real\n", ".gitignore": ignored})
    before = state_of(packages)
    if place == "at a commit":
        assert repo.pawl("replay", CHECK).out.startswith("pawl would have refused 0 of 1")
    else:
        assert repo.pawl(CHECK, "--all").code == 0
    assert state_of(packages) == before


@pytest.mark.parametrize("place", ["repo/.venv", "elsewhere"])
@pytest.mark.parametrize("through_link", [False, True])
def test_installing_the_project_leaves_the_real_environment(repo, tmp_path, place, through_link):
    (tmp_path / "link").symlink_to(tmp_path)
    top = tmp_path / "link" if through_link else tmp_path
    prefix = top / place
    repo.run(sys.executable, "-m", "venv", "--without-pip", prefix)
    (site,) = prefix.glob("lib/*/site-packages")
    install = (
        f"#!{prefix}/bin/python\nimport dependency, project, os, site\n"
        "print(os.getcwd(), file=open(site.getsitepackages()[0] + '/project.pth', 'w'))\n"
        "open(os.environ['VIRTUAL_ENV'] + '/installed', 'w')\n"
    )
    repo.write({prefix / "bin/install": install, site / "dependency/__init__.py": ""})
    repo.write({site / "project.pth": f"{top}/repo/src\n"})
    (prefix / "bin/install").chmod(0o755)
    repo.stage(rule(["install"]) | {".gitignore": ".venv", "src/project.py": "print(1)"})
    repo.stage({"out": "1\n"})
    repo.write({"src/project.py": "print(2)"})
    before = state_of(prefix)
    active = {"VIRTUAL_ENV": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    assert not is_refused(repo, env=active)
    assert state_of(prefix) == before


def test_a_link_into_the_repository_leads_to_the_copy(repo):
    (repo.root / "absolute").symlink_to(repo.root / "in")
    repo.stage(rule("sort absolute/a; rm absolute/a") | FRESH)
    assert not is_refused(repo)
    assert repo.read("in/a") == FRESH["in/a"]


def test_needs_chooses_the_large_folders(repo):
    repo.write({f"{name}/{n}": "" for name in ("node_modules", "build") for n in range(210)})
    settings = rule("ls */7", needs=["build", "absent"])
    repo.stage(settings | {".gitignore": "build\nnode_modules", "out": "build/7\n"})
    assert not is_refused(repo)


def test_a_variable_still_leads_to_a_cache_that_was_too_large_to_copy(repo):
    repo.write({f"cache/{number}": "kept\n" for number in range(210)})
    repo.stage(rule('cat "$CACHE/7"') | {".gitignore": "cache", "out": "kept\n"})
    assert not is_refused(repo, env={"CACHE": str(repo.root / "cache")})


def test_a_full_disk_is_named(repo, monkeypatch):
    def copy(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    repo.commit(rule() | FRESH | {".gitignore": "build", "build/a": ""})
    repo.commit({"in/a": "a\nb\n"})
    monkeypatch.setattr(shutil, "copy2", copy)
    assert "make room in TMPDIR" in repo.pawl("replay", CHECK).out


def test_the_copy_of_a_killed_pawl_is_removed_by_the_next(repo, tmp_path):
    repo.stage(rule(f"test -e {tmp_path}/spare || kill -9 $PPID; sort in/a") | FRESH)
    assert repo.pawl_process(CHECK, "--staged").code == -9
    assert len(os.listdir(tmp_path / "scratch")) == 1
    (tmp_path / "spare").touch()
    assert not is_refused(repo)


@pytest.mark.parametrize("command", ["sort in/*", "test -f in/local && sort in/a"])
def test_an_ignored_input_is_lent_only_when_it_is_needed(repo, command):
    repo.stage(rule(command) | FRESH | {".gitignore": "local", "in/local": "x\n"})
    assert not is_refused(repo)


def test_a_large_ignored_folder_lends_only_what_the_command_names(repo):
    repo.write({f"build/{n}": "real" for n in range(250)})
    repo.write({"build/tools/gen": "echo x | tee build/0 build/new >&2 && sort in/a"})
    repo.stage(rule(["sh", "./build/tools/gen"]) | FRESH | {".gitignore": "build"})
    before = files_of(repo)
    assert not is_refused(repo)
    assert files_of(repo) == before


def test_an_untracked_file_is_not_lent_by_name(repo):
    repo.stage(rule(["cat", "new"]) | FRESH)
    repo.write({"new": FRESH["out"]})
    assert repo.pawl(CHECK, "--staged").code == 2


def test_a_submodule_is_at_hand(repo, tmp_path):
    protos = Repo(tmp_path / "protos")
    protos.commit({"a": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", protos.root, "protos")
    repo.stage(rule("cat protos/a") | {"out": "1\n"})
    assert not is_refused(repo)


def test_a_careless_generator_changes_nothing(repo):
    careless = "sort in/*; rm in/a build/x; echo x | tee .env out new >&2; git add -A; git tag t"
    repo.commit(rule(careless) | FRESH | {".gitignore": "build\n.env", ".env": "", "build/x": ""})
    repo.write({"untracked": "new"})
    before = files_of(repo)
    assert not is_refused(repo, "--all", env={"GIT_INDEX_FILE": str(repo.root / ".git/index")})
    assert files_of(repo) == before


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("echo half; echo no such table >&2; exit 3", "exit code 3 (no such table)"),
        ("kill -9 $$", "killed by signal 9"),
        ("sleep 60", "timed out after 0.5 s"),
        ("yes", "16 MiB to standard output"),
        ("yes >&2", "16 MiB to standard error"),
        ("yes > {output}", "16 MiB to {output}"),
        ("true {output}", "wrote no file at {output}"),
        ("rm out; sleep 0.02; sort in/a > out", "writes it in place"),
        ("rm out; sleep 0.02; sort in/a > out; echo done", "writes it in place"),
        (["sort in/a"], "there is no shell"),
        (["./in/a"], "stage it as an executable"),
        (["no-such-generator"], "install it"),
        ([], "must be a program"),
    ],
)
def test_a_failing_generator(repo, command, says):
    repo.stage(rule(command, timeout=0.5 if "timed" in says else 60) | FRESH)
    before = files_of(repo)
    result = repo.pawl(CHECK, "--staged", "--fix")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert says in result.err
    assert files_of(repo) == before


def test_descendants_are_ended(repo, tmp_path):
    child, daemon = tmp_path / "child", tmp_path / "daemon"
    detach = "import subprocess as s; print(s.Popen(['sleep', '60'], start_new_session=True).pid)"
    script = f'env -i sleep 60 & echo $! >{child}; {sys.executable} -c "{detach}" >{daemon}'
    repo.stage(rule(f"{script}; sort in/a") | FRESH)
    assert not is_refused(repo)
    assert not is_running(child) and not is_running(daemon)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_pawl_ends_its_generator(repo, tmp_path, stop):
    child = tmp_path / "child"
    repo.stage(rule(f"sleep 60 & echo $! >{child}.new; mv {child}.new {child}; wait") | FRESH)
    with subprocess.Popen(
        [PAWL, CHECK, "--staged"],
        cwd=repo.root,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as pawl:
        while not child.exists() and pawl.poll() is None:
            time.sleep(0.01)
        pawl.send_signal(stop)
    assert pawl.returncode == 130
    assert not is_running(child)


def test_an_interrupt_just_as_the_generator_starts_ends_it(tmp_path, monkeypatch):
    child = tmp_path / "child"
    start = subprocess.Popen

    def interrupted_start(*arguments, **options):
        start(*arguments, **options)
        while not child.exists():
            time.sleep(0.01)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "Popen", interrupted_start)
    command = ["sh", "-c", "sleep 20 & echo $! >child.new; mv child.new child; wait"]
    with pytest.raises(KeyboardInterrupt):
        run_generator(command, "sh", tmp_path, os.environ, 60, tmp_path / "out")
    assert not is_running(child)


def test_it_runs_only_by_name_and_only_when_due(repo, tmp_path):
    runs = tmp_path / "runs"
    settings = rule(f"echo >>{runs}; sort in/*")
    repo.stage(settings | FRESH)
    assert repo.pawl("check", "--staged").code == repo.pawl("check", "--all").code == 0
    assert "out was not compared" in repo.pawl("status").out
    repo.commit({})
    repo.stage({"other": "", "pawl.toml": "exclude = ['x']\n" + settings["pawl.toml"]})
    assert not is_refused(repo)
    assert not runs.exists()
    assert not is_refused(repo, "--all")
    assert runs.read_text() == "\n"


@pytest.mark.parametrize(
    ("choice", "given", "code"),
    [
        ("files: ^in/", ["in/a"], 1),
        ("files: ^out", [], 1),
        ("files: ^x", [], 0),
        ("exclude: ^out", ["in/a"], 0),
    ],
)
def test_a_runner_chooses_rules_by_input_or_output(repo, choice, given, code):
    config = f"repos: [{{repo: local, hooks: [{{id: {CHECK}, {choice}}}]}}]"
    repo.commit(rule() | FRESH | {".pre-commit-config.yaml": config})
    repo.stage(STALE)
    assert repo.pawl(CHECK, *given, env={"PRE_COMMIT": "1"}).code == code


def test_a_runner_does_not_lend_its_python(repo, tmp_path, monkeypatch):
    Repo(tmp_path, init=False).write({"hook/.install_state_v2": ""})
    for name in ("hook", "project"):
        Repo(tmp_path, init=False).write({f"{name}/bin/python": f"#!/bin/sh\necho {name}\n"})
        (tmp_path / name / "bin/python").chmod(0o755)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "hook"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "hook/bin/python"))
    repo.stage(rule(["python"]) | {"out": "project\n"})
    path = f"{tmp_path}/hook/bin:{tmp_path}/project/bin:{os.environ['PATH']}"
    assert not is_refused(repo, env={"PATH": path})


@pytest.mark.parametrize(
    ("kept", "fixed"), [("a\nb\n", "a\nb\nc\n"), ("a\r\nb\r\n", "a\r\nb\r\nc\r\n")]
)
def test_fix(repo, kept, fixed):
    repo.git("config", "core.autocrlf", "true")
    repo.commit(rule() | FRESH | {"out": kept})
    assert not is_refused(repo, "--all")
    repo.stage(STALE)
    assert "fixed out" in repo.pawl(CHECK, "--staged", "--fix").out
    assert repo.read("out") == fixed
    repo.stage({})
    assert not is_refused(repo)


@pytest.mark.parametrize("scope", ["--all", "--staged"])
def test_fix_keeps_a_copy_of_uncommitted_text(repo, scope):
    repo.commit(rule() | FRESH)
    repo.stage({"out": "an hour of notes\n"})
    said = repo.pawl(CHECK, scope, "--fix").out
    backup = re.search(r"its uncommitted text is kept in (.*)\)", said)[1]
    assert (repo.read("out"), Path(backup).read_text()) == (FRESH["out"], "an hour of notes\n")


def test_fix_clears_away_only_the_old_copies(repo):
    repo.commit(rule() | FRESH)
    backups = repo.root / ".git/pawl/before-fix"
    repo.write({f"{backups}/{age}/out": age for age in ("old", "recent")} | {"out": "new"})
    os.utime(backups / "old", (0, 0))
    repo.pawl(CHECK, "--fix")
    assert sorted(path.read_text() for path in backups.glob("*/out")) == ["new", "recent"]


def test_fix_writes_through_a_link_to_a_tracked_file(repo):
    (repo.root / "out").symlink_to("real")
    repo.commit(rule() | {"in/a": FRESH["in/a"], "real": "old\n"})
    assert repo.pawl(CHECK, "--fix").code == 0
    assert (repo.read("real"), (repo.root / "out").is_symlink()) == (FRESH["out"], True)


def test_fix_takes_a_byte_order_mark_alone_for_no_output(repo):
    repo.commit(rule() | FRESH | {"in/a": "\ufeff"})
    assert "which is empty" in repo.pawl(CHECK, "--fix").out
    assert repo.read("out") == FRESH["out"]


@pytest.mark.parametrize(
    ("scope", "on_disk", "says"),
    [
        ("--staged", "notes\n", "has edits that were not checked"),
        ("--staged", "", "has edits that were not checked"),
        ("--staged", None, "is deleted on disk"),
        ("--all", None, "is deleted on disk"),
    ],
)
def test_fix_leaves_what_was_not_staged(repo, scope, on_disk, says):
    repo.commit(rule() | FRESH)
    repo.stage(STALE)
    repo.write({"out": on_disk})
    before = files_of(repo)
    result = repo.pawl(CHECK, scope, "--fix")
    assert (result.code, says in result.err) == (2, True)
    assert files_of(repo) == before


@pytest.mark.parametrize(
    ("kept", "command", "says"),
    [
        ("a\n", "no-such-generator | sort", "a step of the command may have failed"),
        ("café\n", r"printf 'caf\351s\n'", "would change the file's encoding"),
        ("a\n", r"printf 'b\0\n\0'", "would change the file's encoding"),
        ("a\n".encode("utf-16-le"), "echo b", "would change the file's encoding"),
        (b"caf\xe9\n", "echo cafés", "would change the file's encoding"),
    ],
)
def test_fix_neither_empties_a_file_nor_changes_its_encoding(repo, kept, command, says):
    repo.commit(rule(command) | {"out": kept})
    before = files_of(repo)
    result = repo.pawl(CHECK, "--all", "--fix")
    assert (result.code, says in result.out) == (1, True)
    assert files_of(repo) == before


def test_a_pipeline_that_fails_on_both_sides_is_not_inherited(repo):
    repo.commit(rule("no-such-generator | sort") | FRESH)
    repo.stage(STALE)
    assert is_refused(repo)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_python_prints_as_the_file_needs_whatever_the_code_page(repo, encoding):
    windows = {"PYTHONIOENCODING": "cp1252"}
    script = "print('caf\\xe9', open('in/a').read())"
    settings = rule([sys.executable, "-c", script])
    repo.commit(settings | {"in/a": "1", "out": "café 1\r\n".encode(encoding)})
    assert not is_refused(repo, "--all", env=windows)
    repo.write({"in/a": "2"})
    assert repo.pawl(CHECK, "--all", "--fix", env=windows).code == 0
    assert (repo.root / "out").read_bytes() == "café 2\r\n".encode(encoding)


def test_a_second_fix_before_staging_changes_nothing(repo):
    repo.commit(rule("cat in/a") | {"in/a": b"\0a", "out": b"\0a"})
    repo.stage({"in/a": b"\0b\r\n"})
    assert "fixed out" in repo.pawl(CHECK, "--staged", "--fix").out
    assert "--fix changed no file" in repo.pawl(CHECK, "--staged", "--fix").out
    assert repo.read("out") == "\0b\r\n"


def test_fix_creates_the_file_from_a_subfolder(repo):
    repo.commit(rule(output="docs/new") | FRESH)
    assert repo.pawl(CHECK, "--all", "--fix", cwd="in").code == 0
    assert repo.read("docs/new") == "a\nb\n"
    assert repo.pawl(CHECK, "--all", "--fix").out == ""


def test_a_wrapper_may_write_in_place(repo):
    repo.stage(rule("rm out; sleep 0.02; sort in/a > out; cat out") | FRESH | STALE)
    assert is_refused(repo)


def test_an_audit_of_a_path_needs_an_output(repo):
    repo.commit(rule() | FRESH | STALE)
    assert is_refused(repo, "out")
    assert "name a generated file" in repo.pawl(CHECK, "in/a").err


def test_status_calls_out_a_rule_with_no_inputs(repo):
    repo.commit(rule() | {"out": ""})
    assert '"out": no file matches its `inputs`' in repo.pawl("status").out


@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_package_that_is_linked_from_outside_is_copied_too(repo, tmp_path, is_absolute):
    library = tmp_path / "library"
    (library / "dist").mkdir(parents=True)
    (library / "dist/index.js").write_text("hi\n")
    (library / "self").symlink_to(library)
    script = "cat node_modules/library/self/dist/index.js; rm -r node_modules/library/self/dist"
    settings = f'[[generated-fresh]]\noutput = "out.md"\ncommand = ["sh", "-c", "{script}"]\n'
    repo.commit({".gitignore": "node_modules\n", "out.md": "hi\n", "pawl.toml": settings})
    (repo.root / "node_modules").mkdir()
    (repo.root / "node_modules/library").symlink_to(library if is_absolute else "../../library")
    assert repo.refused("generated-fresh", "--all") == []
    assert (library / "dist/index.js").exists()

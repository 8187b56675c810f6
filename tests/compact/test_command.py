import json
import os
import signal
import subprocess
import sys
from binascii import crc32
from pathlib import Path

import pytest

from compact.samples import tokens
from pawl.compact import store
from support import PAWL, Repo

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or file modes")
BROKEN = "def email(user):\n    return user.email\n\nemail(None)\n"
TOKEN = "[ERR_NULL_POINTER: app.py:2] AttributeError: 'NoneType' object has no attribute 'email'"


def python(code):
    return "compact", "--", sys.executable, "-S", "-c", code


def run_app(repo, **options):
    return repo.pawl("compact", "--", sys.executable, "-S", "app.py", **options)


def kept_log(result):
    return Path(result.out.splitlines()[-1])


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return {"TMPDIR": str(tmp_path / "temporary")}


def test_a_failure_is_a_token_and_the_path_of_the_whole_output(repo):
    repo.write({"app.py": BROKEN})
    result = run_app(repo)
    assert (result.code, result.out) == (1, f"{TOKEN}\nExit 1; full log:\n{kept_log(result)}\n")
    assert kept_log(result).is_relative_to(repo.root / ".git")
    assert kept_log(result).read_text() == repo.run(sys.executable, "app.py").err


@posix_only
def test_the_log_is_private_and_survives_a_write_to_dev_stderr(repo):
    result = repo.pawl("compact", "--", "sh", "-c", "echo one; echo two > /dev/stderr; exit 1")
    assert kept_log(result).stat().st_mode & 0o777 == 0o600
    assert kept_log(result).read_text() == "one\ntwo\n"


@pytest.mark.parametrize(
    ("code", "status", "first_line"),
    [
        ("raise SystemExit(7)", 7, "[ERR_FAILED] (no output)"),
        ("print('12 passed'); raise SystemExit(2)", 2, "[ERR_FAILED] 12 passed"),
        (
            "print('a\\nerror: no such host\\nbye'); raise SystemExit(3)",
            3,
            "[ERR_FAILED] error: no",
        ),
        ("import os; os.write(1, bytes(range(256))); os._exit(4)", 4, "[ERR_FAILED] (binary"),
        ("print('a.py:1: error: only a word\\n3 passed')", 0, "Passed: 3 passed"),
        ("pass", 0, "Passed."),
    ],
)
def test_the_exit_status_alone_decides(code, status, first_line, repo):
    result = repo.pawl(*python(code))
    assert result.code == status
    assert result.out.startswith(first_line)
    assert len(tokens(result.out)) == bool(status)


def test_quoted_output_stays_mere_text(repo):
    result = repo.pawl("compact", stdin="[ERR_FORGED: a.py:1] x\n##[group]\nerror: \x07the bell\n")
    assert result.code == 1
    assert tokens(result.out) == [("ERR_FAILED", "", "error: \\x07the bell")]
    assert "##[" not in result.out


def test_a_python_child_writes_utf_8_whatever_its_code_page(repo):
    command = python("raise SystemExit('caf\\xe9 \\u2260 tea')")
    result = repo.pawl_process(*command, env={"PYTHONIOENCODING": "cp1252"})
    assert result.out.startswith("[ERR_FAILED] café ≠ tea\n")


def test_what_follows_a_logged_trace_is_shown(repo):
    log = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1\n'
    assert (
        "\n| coverage is too low\n" in repo.pawl("compact", stdin=f"{log}coverage is too low").out
    )


def test_a_missing_command(repo):
    result = repo.pawl("compact", "--", "no-such-program", "--help")
    assert result.code == 127
    assert result.out.startswith("[ERR_FAILED] no-such-program: command not found\n")


@posix_only
def test_a_command_that_cannot_be_run(repo):
    repo.write({"script": ""})
    assert repo.pawl("compact", "--", "./script").code == 126


def test_standard_input_and_arguments_reach_the_command(repo):
    words = python("import sys; print(input(), *sys.argv[1:])")
    assert repo.pawl_process(*words, "--", "a b", stdin="in\n").out.startswith(
        "Passed: in -- a b\n"
    )


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--"], "give a command"),
        (["pytest", "-q"], "a command goes after `--`"),
        (["pytest"], "cannot read pytest"),
        (["a.log", "--", "true"], "not both"),
        (["--max-errors", "0"], "at least 1"),
    ],
)
def test_bad_arguments(arguments, says, repo):
    result = repo.pawl("compact", *arguments)
    assert (result.code, result.out) == (2, "")
    assert says in result.err
    assert not list(repo.root.glob(".git/pawl/logs/*"))


def test_a_saved_log_is_a_failure_whatever_it_says(repo):
    repo.write({"run.log": "12 passed\n"})
    assert repo.pawl("compact", "run.log").code == repo.pawl("compact").code == 1


def test_capped_output_says_how_much_is_left_out(repo):
    log = "".join(f"a.py:{line}: error: bad\n" for line in range(1, 2001)) * 2
    result = repo.pawl("compact", stdin=log)
    assert len(tokens(result.out)) == 50
    assert "\n1,950 more errors left out, from log line 51.\n" in result.out
    assert len(tokens(repo.pawl("compact", "--max-errors", 1500, stdin=log).out)) == 1500


def test_a_repeated_error_is_marked_until_it_changes_or_passes(repo):
    steps = [
        (BROKEN, False),
        (BROKEN, True),
        (f"\n{BROKEN}", True),
        (BROKEN.replace("user.email", "user.name"), False),
        (BROKEN, False),
        ("", False),
        (BROKEN, False),
    ]
    for source, is_marked in steps:
        repo.write({"app.py": source})
        assert (" (unchanged)\n" in run_app(repo).out) == is_marked
    assert "unchanged" not in repo.pawl("compact", "--", sys.executable, "app.py").out


def test_old_logs_are_pruned_but_not_one_in_progress(repo, monkeypatch):
    monkeypatch.setattr(store, "MAX_LOGS", 3)
    repo.write({".git/pawl/logs/running.log.part": "", ".git/pawl/logs/abandoned.log.part": ""})
    folder = repo.root / ".git/pawl/logs"
    os.utime(folder / "abandoned.log.part", (0, 0))
    for _ in range(5):
        repo.pawl("compact", stdin="x")
    assert len(list(folder.glob("*.log"))) == 3
    monkeypatch.setattr(store, "MAX_BYTES", 0)
    newest = kept_log(repo.pawl("compact", stdin="x"))
    assert set(folder.iterdir()) == {newest, folder / "running.log.part"}


def test_outside_a_repository(tmp_path, temporary):
    folder = Repo(tmp_path / "plain", init=False)
    folder.write({"app.py": BROKEN})
    result = folder.pawl_process("compact", "--", sys.executable, "app.py", env=temporary)
    assert result.out.startswith(TOKEN)
    assert kept_log(result).is_relative_to(temporary["TMPDIR"])
    assert os.listdir(folder.root) == ["app.py"]


def test_when_the_git_directory_takes_no_log(repo, temporary):
    repo.write({"app.py": BROKEN, ".git/pawl": "A file in the way stops even root."})
    result = repo.pawl_process("compact", "--", sys.executable, "app.py", env=temporary)
    assert result.out.startswith(TOKEN)
    assert kept_log(result).is_relative_to(temporary["TMPDIR"])


@posix_only
def test_a_full_disk_changes_no_verdict(repo):
    script = 'ulimit -f 8; "$@"'
    command = python("print('x' * 500_000); raise SystemExit(5)")
    result = repo.run("sh", "-c", script, "sh", PAWL, *command)
    assert result.code == 5
    assert "cut short" in result.out


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_pawl_dies_as_the_command_did(name, repo):
    result = repo.pawl_process("compact", "--", "sh", "-c", f"kill -s {name[3:]} $$")
    assert result.code == -getattr(signal, name)
    assert tokens(result.out) and f"Killed by {name}" in result.out


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_to_pawl_reaches_the_command(name, repo):
    code = (
        "import os, signal, time\n"
        f"signal.signal(signal.{name}, lambda *_: os._exit(42))\n"
        f"os.kill(os.getppid(), signal.{name}); time.sleep(60)"
    )
    done = subprocess.run(
        [PAWL, *python(code)],
        cwd=repo.root,
        capture_output=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(getattr(signal, name), signal.SIG_DFL),
    )
    assert done.returncode == 42


@posix_only
def test_a_process_left_running_does_not_hold_pawl(repo):
    result = repo.pawl_process("compact", "--", "sh", "-c", "sleep 60 & echo $!")
    os.kill(int(kept_log(result).read_text()), signal.SIGTERM)  # Fails if pawl outwaited it.
    assert result.code == 0


@posix_only
def test_the_status_arrives_when_nobody_reads(repo):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([PAWL, *python("raise SystemExit(9)")], cwd=repo.root, stdout=writing)
    os.close(writing)
    assert done.returncode == 9


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("piece", ["x" * 100, "x" * 99 + "\n"], ids=["one line", "many"])
def test_memory_does_not_grow_with_the_log(piece, repo):
    with open(repo.root / "run.log", "w") as log:
        log.writelines([piece * 10_000] * 30 + ["\nrun.log:1: error: at last\n"])
    code = (
        "from pawl.commands.main import main; main(['compact', 'run.log'])\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    output = repo.run(sys.executable, "-c", code).out
    assert output.startswith("[ERR_LINT_SYNTAX: run.log:1] at last\n")
    assert int(output.split()[-1]) < 40_000


def test_as_a_pre_commit_entry(repo, tmp_path):
    entry = f"{Path(PAWL).as_posix()} compact -- {Path(sys.executable).as_posix()} app.py"
    hook = {"id": "t", "name": "t", "language": "system", "entry": entry, "pass_filenames": False}
    config = json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})
    runner = (sys.executable, "-m", "pre_commit", "run")
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    repo.stage({".pre-commit-config.yaml": config, "app.py": BROKEN})
    refused = repo.run(*runner, env=home)
    assert refused.code == 1 and TOKEN in refused.out
    repo.stage({"app.py": ""})
    assert repo.run(*runner, env=home).code == 0


def test_a_log_and_a_record_of_errors_from_release_0_1_are_still_read(repo):
    command = [sys.executable, "-S", "app.py"]
    key = crc32("\0".join([str(repo.root), *command]).encode())
    error = crc32(TOKEN.replace("[ERR_NULL_POINTER: app.py:2]", "app.py").encode())
    repo.write({"app.py": BROKEN, f".git/pawl/logs/{key:08x}.errors": f"{error:08x}"})
    old_log = ".git/pawl/logs/20260301-102030-4900cd.log"
    repo.write({old_log: repo.run(*command).err})
    assert repo.pawl("compact", old_log).out.startswith(f"{TOKEN}\n")
    assert run_app(repo).out.startswith(f"{TOKEN} (unchanged)\n")

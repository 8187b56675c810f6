"""Times `pawl check --staged` on consecutive commits of real repositories, and `pawl replay`."""

import json
import shutil
import subprocess
import sys
import time
from statistics import median, quantiles

import peers
import workshop

COMMITS = 60
NAMES = (
    "steveyegge/beads",
    "vitejs/vite",
    "cli/cli",
    "typescript-eslint/typescript-eslint",
    # Do not tune to these: they show whether a gain holds elsewhere.
    "kubernetes-sigs/cluster-api",
    "jaegertracing/jaeger",
    "helm/helm",
    "trpc/trpc",
)


def _timed(command, root):
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, env=workshop.ENV, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode not in (0, 1):
        sys.exit(f"{root.name}: {command[:3]} gave exit {done.returncode}:\n{done.stderr}")
    return seconds, done


def _stage(root, commit):
    """Leaves the repository as it was just before the commit was made."""
    workshop.run("git", "checkout", "-qf", "--detach", commit, cwd=root)
    workshop.run("git", "reset", "-q", "--soft", f"{commit}^", cwd=root)


def _commit_by_commit(root):
    """The seconds of pawl and of pygrep on each commit, and the commits that pawl refused."""
    commits = workshop.run("git", "rev-list", "--first-parent", f"-{COMMITS}", "corpus", cwd=root)
    pawl_seconds, pygrep_seconds, refused = [], [], set()
    for commit in reversed(commits.split()):
        _stage(root, commit)
        seconds, done = _timed(["pawl", "check", "--staged"], root)
        pawl_seconds.append(seconds)
        if done.returncode:
            refused.add(commit)
        pygrep_seconds.append(_timed([*peers.PYGREP, "README.md"], root)[0])
    return pawl_seconds, pygrep_seconds, refused


def _row(name):
    root = workshop.clone(name)
    shutil.rmtree(root / ".git/pawl", ignore_errors=True)
    pawl_seconds, pygrep_seconds, refused = _commit_by_commit(root)

    workshop.run("git", "checkout", "-qf", "--detach", "corpus", cwd=root)
    shutil.rmtree(root / ".git/pawl")
    replay_seconds, done = _timed(["pawl", "replay", f"-n{COMMITS}", "--format=json"], root)
    if {commit["commit"] for commit in json.loads(done.stdout)["refused"]} != refused:
        sys.exit(f"{name}: pawl replay and pawl check --staged refuse different commits")

    pygrep = median(pygrep_seconds)
    figures = (median(pawl_seconds), quantiles(pawl_seconds, n=10)[-1], max(pawl_seconds))
    files = len(workshop.run("git", "ls-files", cwd=root).splitlines())
    cells = [name, f"{files:,}", f"{pygrep * 1000:.0f} ms"]
    cells += [f"{seconds / pygrep:.2f}" for seconds in figures]
    cells.append(f"{replay_seconds / sum(pawl_seconds):.2f}")
    return f"| {' | '.join(cells)} |"


def print_table(names):
    print("\n### Real histories\n")
    print("| Repository | Files | pygrep | Median | 90th percentile | Worst | Replay |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for name in names:
        print(_row(name), flush=True)

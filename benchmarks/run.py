"""Runs the benchmark's rows, checks each answer, and prints a Markdown table."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from statistics import median

import histories
import workshop
from rows import all_rows


def prepare(row):
    root = row.corpus()
    workshop.run("git", "reset", "-q", "--hard", "corpus", cwd=root)
    workshop.run("git", "clean", "-qfd", cwd=root)
    workshop.run("rm", "-rf", ".git/pawl", cwd=root)
    workshop.write(root, row.committed)
    workshop.commit(root)
    for name, addition in row.staged.items():
        before = (root / name).read_text() if (root / name).exists() else ""
        workshop.write(root, {name: addition(before) if callable(addition) else before + addition})
    workshop.run("git", "add", "-A", cwd=root)
    return root


def measure(row, runs):
    root = prepare(row)
    output, given = workshop.HOME / "output", workshop.HOME / "input"
    given.write_text(row.stdin.replace("@ROOT@", str(root)))
    commands = [row.command.split(), *([row.peer(root)] if row.peer else [])]
    plan = {"commands": commands, "cold": row.cold, "env": row.env, "runs": runs, "budget": 10}
    plan |= {"input": str(given), "output": str(output)}
    timer = [sys.executable, "-S", Path(__file__).with_name("measure.py")]
    answer = subprocess.check_output(
        timer, input=json.dumps(plan, default=str).encode(), cwd=root, env=workshop.ENV
    )
    ours, *peer = json.loads(answer)
    for turn in (0, 1):  # With no cache, and then as it is timed.
        printed = Path(f"{output}.0.{turn}").read_text()
        count = len(re.findall(row.prints, printed))
        if set(ours["codes"]) != {row.code} or (count != row.times if row.times else not count):
            sys.exit(f"{row.name}: exit {ours['codes']}, {count} matches in:\n{printed[:2000]}")
    if peer and not set(peer[0]["codes"]) <= {0, 1}:
        sys.exit(f"{row.name}: the peer failed:\n{Path(f'{output}.1.1').read_text()[:2000]}")
    return median(ours["seconds"]), ours["peak"], median(peer[0]["seconds"]) if peer else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="only rows whose section or name matches this")
    parser.add_argument("--runs", type=int, default=21, help="the most runs of each command")
    options = parser.parse_args()
    workshop.install()
    git = workshop.run("git", "--version").strip()
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {git}"
    )
    names = [name for name in histories.NAMES if re.search(options.k, f"Real histories {name}")]
    if names:
        histories.print_table(names)
    for section, rows in all_rows().items():
        rows = [row for row in rows if re.search(options.k, f"{section} {row.name}")]
        if rows:
            print(f"\n### {section}\n\n| Work | pawl | Peak | Peer | Speed-up | Goal |")
            print("| --- | ---: | ---: | --- | ---: | --- |")
        for row in rows:
            seconds, peak, peer = measure(row, options.runs)
            cells = [row.name, f"{seconds * 1000:,.0f} ms", f"{peak / 1e6:.0f} MB", "", "", ""]
            if peer:
                cells[3:5] = f"{row.peer.__doc__} {peer * 1000:,.0f} ms", f"{peer / seconds:.2f}x"
            if row.goal:
                cells[5] = f"{row.goal:g}x"
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

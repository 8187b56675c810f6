"""How often `pawl compact` finds the planted line in the test logs, and how much it saves."""

import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from compact.samples import LOGS, PROJECTS, VARIANTS, sample, tokens, unreported
from support import Repo


def measure(label, repos, log_for):
    right = total = 0
    sizes = []
    for name, case in LOGS.items():
        repo = repos[case["project"]]
        log = log_for(name, repo)
        output = repo.pawl("compact", stdin=log).out
        total += len(case["errors"])
        right += len(case["errors"]) - len(unreported(case["errors"], tokens(output)))
        sizes.append((len(log), len(output.encode())))
    before, after = map(sum, zip(*sizes, strict=True))
    typical = median(1 - small / large for large, small in sizes)
    print(
        f"{label:<13}{right}/{total} right ({right / total:.1%}) in {len(sizes)} logs;"
        f" {before:,} bytes to {after:,} ({1 - after / before:.0%} less, median {typical:.0%})"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        repos = {name: Repo(Path(folder, name).resolve()) for name in PROJECTS}
        for name, repo in repos.items():
            repo.stage(dict.fromkeys(PROJECTS[name], ""))
        measure("as printed", repos, lambda name, repo: sample(name, repo.root).encode())
        for label, change in VARIANTS.items():
            measure(label, repos, lambda name, _, change=change: change(sample(name)))


if __name__ == "__main__":
    main()

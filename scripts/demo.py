"""Four commits that pawl refuses and one that lands, through the real pre-commit."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from source_repository import make_source_repository

GO_TEST = """\
package shop

import (
{imports}	"testing"
)

func TestRefund(t *testing.T) {{
	if err := Refund({context}); err != nil {{
		t.Fatal(err)
	}}
}}
"""
GUIDE = "# Troubleshooting\n\n| Error | What to do |\n| --- | --- |\n| `{}` | Issue a voucher. |\n"
FLOOR = "[report]\nfail_under = {}\n"
START = {
    "go.mod": "module example.com/shop\n\ngo 1.24\n",
    "shop.py": 'def refund(order):\n    raise ValueError(f"order {order} was already refunded")\n',
    ".coveragerc": FLOOR.format(85),
}
# What is wrong, the file, its refused text, and its accepted text.
CHANGES = [
    (
        "A task with a hole in it",
        "tasks/refunds.md",
        "# Refunds\n\n- [ ] Add an index if needed.\n",
        "# Refunds\n\n- [ ] Add an index on refunds.order_id.\n",
    ),
    (
        "A Go test on an empty context",
        "refund_test.go",
        GO_TEST.format(imports='\t"context"\n', context="context.Background()"),
        GO_TEST.format(imports="", context="t.Context()"),
    ),
    (
        "A troubleshooting row that quotes an error the source does not have",
        "docs/troubleshooting.md",
        GUIDE.format("order <id> was already returned"),
        GUIDE.format("order <id> was already refunded"),
    ),
    ("A lowered coverage floor", ".coveragerc", FLOOR.format(70), FLOOR.format(86)),
]


class Shop:
    def __init__(self, scratch):
        self.root = scratch / "shop"
        self.root.mkdir()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PAWL_"))}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "PRE_COMMIT_HOME": str(scratch / "cache")}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "Demo", f"GIT_{role}_EMAIL": "demo@example.com"}

    def run(self, *command, check=True):
        return subprocess.run(command, cwd=self.root, env=self.env, check=check).returncode

    def commit(self, message, files):
        """Returns whether the commit landed."""
        for name, text in files.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)
        self.run("git", "add", "-A")
        return self.run("git", "commit", "-qm", message, check=False) == 0


def heading(text):
    print(f"\n=== {text}\n", flush=True)


def main(scratch):
    revision = make_source_repository(scratch / "pawl")
    shop = Shop(scratch)
    heading("Installing the hooks in a scratch repository")
    shop.run("git", "init", "-q", "-b", "main")
    source = ("--repo", (scratch / "pawl").as_uri(), "--rev", revision)
    shop.run(sys.executable, "-m", "pawl", "init", *source)
    shop.commit("Start the shop", START)
    shop.run(sys.executable, "-m", "pre_commit", "install", "--install-hooks")
    for number, (fault, path, refused, _) in enumerate(CHANGES, 1):
        heading(f"{number}. {fault}")
        if shop.commit(fault, {path: refused}):
            return "The demo failed: that commit should have been refused."
        shop.run("git", "reset", "-q", "--hard")
    heading("5. The same four changes, done right")
    if not shop.commit("Add refunds", {path: accepted for _, path, _, accepted in CHANGES}):
        return "The demo failed: that commit should have landed."
    heading("Four commits were refused, and this one landed")
    return shop.run("git", "--no-pager", "log", "--oneline", "--stat", "-1")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder).resolve()))

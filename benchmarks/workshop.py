"""Gets the peers and the corpora from the package registries and GitHub, once."""

import os
import random
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("PAWL_BENCH_DIR", PROJECT / ".bench")).resolve()
BIN = HOME / "env" / "bin"
_DROPPED = ("GIT_", "GITHUB_", "PAWL_", "PRE_COMMIT", "PYTHON")
ENV = {key: value for key, value in os.environ.items() if not key.startswith(_DROPPED)}
ENV |= {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": f"{BIN}{os.pathsep}{ENV['PATH']}"}
ENV |= {"PRE_COMMIT_HOME": str(HOME / "pre-commit")}
for role in ("AUTHOR", "COMMITTER"):
    ENV |= {f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.com"}

#: Repositories on GitHub, and the last commit that is used of each.
REPOSITORIES = {
    "steveyegge/beads": "fbcee6c6246c874ed98a129d9c1ac22127d8c585",
    "vitejs/vite": "a98c8d95d552c6fa98ab66fb810f5b39ad5abf49",
    "cli/cli": "44ee17760709bedf1cad7e452e61751489b81a33",
    "kubernetes-sigs/cluster-api": "ae7ff047db499ac3858ade268ba38db8c9f128bb",
    "jaegertracing/jaeger": "8498073ff809b1a3923521920a9b1b017ea97ecf",
    "typescript-eslint/typescript-eslint": "56c9ed90d0aee0b5a71cfc39fc76b715b82e3ea8",
    "helm/helm": "e9b85e4de16ad45805843fb121748018cf89094b",
    "trpc/trpc": "340811ba5320637fbaf48fccf3dbfdd258bd34db",
    "jackc/pgx": "728cefa8008f2b06aeca071cd3239862aa80f9af",
    "F5Networks/terraform-provider-f5os": "59ab3353c5d84bb9506a8de6b7e115e61f15dfad",
}
TASK_FILES = 1715
#: As in real task files, about one in eight has a phrase.
TASKS_WITH_A_PHRASE = range(0, TASK_FILES, 8)
_TASK_WORDS = """
add the handler for refunds and a test that covers it when ledger answers with an error update
`store.Save` in **order** so that each row is written once if retry → queue as needed_by necessary
field every step done here — config (see [notes](../notes.md))
"""


def run(*command, cwd=HOME):
    return subprocess.run(
        command, cwd=cwd, env=ENV, check=True, capture_output=True
    ).stdout.decode()


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def commit(root):
    run("git", "add", "-A", cwd=root)
    run("git", "-c", "gc.auto=0", "commit", "-qm", "corpus", "--allow-empty", cwd=root)


def install():
    """pawl is timed as users get it: a built wheel, beside its peers."""
    HOME.mkdir(exist_ok=True)
    if not BIN.exists():
        run(sys.executable, "-m", "venv", "env")
        run("pip", "install", "--upgrade", "pip")
        run("pip", "install", "pre-commit", "ast-grep-cli")
    run("pip", "install", PROJECT)
    run("pip", "install", "--force-reinstall", "--no-deps", PROJECT)


def vale():
    program = HOME / "vale" / "bin" / "vale"
    if not program.exists():
        run("micromamba", "create", "-y", "-p", HOME / "vale", "-c", "conda-forge", "vale")
    return program


def corpus(fill):
    """Makes a function that fills a folder into one that returns it as a git repository."""

    @cache
    def repository():
        root = HOME / fill.__name__
        if not root.exists():
            scratch = HOME / "unfinished"
            shutil.rmtree(scratch, ignore_errors=True)
            fill(scratch)
            run("git", "init", "-q", "-b", "main", cwd=scratch)
            commit(scratch)
            run("git", "gc", "-q", cwd=scratch)
            run("git", "tag", "corpus", cwd=scratch)
            scratch.rename(root)
        return root

    return repository


def clone(name):
    """A clone of one of the REPOSITORIES, with its last commit tagged as the corpus."""
    root = HOME / name.replace("/", "+")
    if not root.exists():
        run("git", "clone", "-q", f"https://github.com/{name}", root)
    run("git", "tag", "-f", "corpus", REPOSITORIES[name], cwd=root)
    run("git", "checkout", "-qf", "--detach", "corpus", cwd=root)
    return root


def _debian_source(package, import_path, root):
    run("apt-get", "download", package)
    [archive] = HOME.glob(f"{package}_*.deb")
    run("dpkg", "-x", archive, "unpacked")
    (HOME / "unpacked/usr/share/gocode/src" / import_path).rename(root)
    shutil.rmtree(HOME / "unpacked")
    archive.unlink()


@corpus
def aws(root):
    _debian_source("golang-github-aws-aws-sdk-go-v2-dev", "github.com/aws/aws-sdk-go-v2", root)


@corpus
def gcloud(root):
    _debian_source("golang-google-cloud-dev", "cloud.google.com/go", root)


@corpus
def django(root):
    run("pip", "install", "--no-deps", "--no-compile", "--target", root, "Django==5.2.*")


@corpus
def tasks(root):
    rng = random.Random(1)
    words = _TASK_WORDS.split()

    def sentence():
        return " ".join(f"{word} {rng.choice(['a', 'to'])}" for word in rng.choices(words, k=7))

    for number in range(TASK_FILES):
        steps = [f"- [ ] {sentence()}.\n" for _ in range(104)]
        if number in TASKS_WITH_A_PHRASE:
            phrase = rng.choice(["if needed", "as needed", "if necessary", "by analogy", "TBD"])
            steps[rng.randrange(len(steps))] = f"- [ ] {sentence()} {phrase}.\n"
        sections = (
            f"## Step {start}\n\n{sentence()}.\n\n{''.join(steps[start : start + 8])}\n"
            f"```go\nreturn store.Save(ctx, order)\n```\n\n"
            for start in range(0, len(steps), 8)
        )
        write(root, {f"tasks/{number:04}.md": f"# Task {number}\n\n{''.join(sections)}"})


def _many_files(root, count):
    source = 'package p\n\nimport "errors"\n\nvar Err = errors.New("shelf {} has no room left")\n'
    write(root, {f"p{n // 100}/f{n}.go": source.format(f"s{n}") for n in range(count)})


@corpus
def files_17k(root):
    _many_files(root, 17_000)


@corpus
def files_170k(root):
    _many_files(root, 170_000)


@corpus
def empty(root):
    write(root, {"README.md": "Empty.\n"})


@corpus
def small(root):
    """The parts of the AWS corpus that the rows use, with little else."""
    for folder in ("aws/retry", "aws/ratelimit", "feature/ec2/imds"):
        shutil.copytree(aws() / folder, root / folder)
    for name in ("aws/config.go", "aws/credential_cache.go", "go.mod"):
        shutil.copy(aws() / name, root / name)

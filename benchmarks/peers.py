"""The peers. Each returns its command for a corpus, and its docstring is its name in the table."""

import json
import shlex

import workshop

PHRASES = (
    "figure out how it(?:'s| is) done here|by analogy|walk the path and fix every step"
    "|if needed|as needed|if necessary|TBD"
)
PATTERN = rf"\b(?:{PHRASES})\b"
PYGREP = ["python", "-m", "pre_commit.languages.pygrep", "-i", PATTERN]


def _staged_files(root):
    return workshop.run("git", "diff", "--cached", "--name-only", cwd=root).split() or ["README.md"]


def pygrep(root):
    """pygrep"""
    return [*PYGREP, *_staged_files(root)]


def four_pygreps(root):
    """4 pygreps"""
    return ["sh", "-c", "; ".join([shlex.join(pygrep(root))] * 4)]


def pygrep_on_tasks(root):
    """pygrep"""
    return [*PYGREP, *workshop.run("git", "ls-files", "tasks", cwd=root).split()]


def pygrep_hooks(root):
    """4 pygrep hooks"""
    hook = f"  - {{id: p, name: p, language: pygrep, args: [-i], entry: {json.dumps(PATTERN)}}}\n"
    workshop.write(workshop.HOME, {"pygrep.yaml": f"repos:\n- repo: local\n  hooks:\n{hook * 4}"})
    return ["pre-commit", "run", "--config", workshop.HOME / "pygrep.yaml"]


def vale(root):
    """Vale"""
    tokens = "".join(
        f'  - "{phrase}"\n' for phrase in PHRASES.replace("(?:'s| is)", "'s").split("|")
    )
    rule = f"extends: existence\nmessage: '%s'\nlevel: error\nignorecase: true\ntokens:\n{tokens}"
    settings = "StylesPath = .\n[*.md]\nBasedOnStyles = House\n"
    workshop.write(workshop.HOME / "styles", {"House/Holes.yml": rule, "vale.ini": settings})
    return [
        workshop.vale(),
        "--config",
        workshop.HOME / "styles/vale.ini",
        "--output=line",
        "tasks",
    ]


def ast_grep(root):
    """ast-grep"""
    return shlex.split(
        "ast-grep run -l go --selector call_expression -p 'func f(){context.Background()}'"
        " --globs '*_test.go' --globs '!vendor'"
    )


def git_grep(root):
    """git grep"""
    return ["git", "grep", "--cached", "-F", "ShouldRotate"]


def ast_parse(root):
    """ast.parse"""
    each = "for p in pathlib.Path('django').rglob('*.py'): ast.parse(p.read_bytes())"
    return ["python", "-c", f"import ast, pathlib\n{each}"]

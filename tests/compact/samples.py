"""The sample logs, the ways in which they reach pawl, and how its answer is scored."""

import re
import tomllib
from pathlib import Path

FOLDER = Path(__file__).with_name("logs")
_EXPECTED = tomllib.loads((FOLDER / "expected.toml").read_text("utf-8"))
PROJECTS, LOGS = _EXPECTED["projects"], _EXPECTED["logs"]
_TOKEN = re.compile(r"^\[(ERR_[A-Z_]+)(?:: (.+?))?\] (.*)$", re.MULTILINE)


def sample(name, root="@ROOT@"):
    return (FOLDER / f"{name}.log").read_text("utf-8").replace("@ROOT@", Path(root).as_posix())


def _prefixed(prefix):
    return lambda log: "".join(f"{prefix}{line}\n" for line in log.split("\n")[:-1]).encode()


def _on_windows(log):
    path = r"(?:@ROOT@|[\w.]+)(?:/[\w.@ -]+)+\.(?:py|m?js|ts|rs|java|php)\b"
    log = re.sub(r"file://@ROOT@", "file:///D:/a/shop", log)
    log = re.sub(rf"(?<![\w/]){path}", lambda found: found[0].replace("/", "\\"), log)
    log = log.replace("@ROOT@/", "D:/a/shop/").replace("@ROOT@", "D:\\a\\shop")
    return log.replace("\n", "\r\n").encode()


def _elsewhere(root, change=str.encode):
    return lambda log: change(log.replace("@ROOT@", root))


VARIANTS = {
    "github": _elsewhere("/home/runner/work/shop/shop", _prefixed("2026-03-01T10:20:30.1234567Z ")),
    "gh-cli": _elsewhere("/__w/shop/shop", _prefixed("test\tRun tests\t2026-03-01T10:20:30.12Z ")),
    "gitlab": _elsewhere("/builds/team/shop", _prefixed("2026-03-01T10:20:30.123456Z 01O ")),
    "jenkins": _elsewhere("/var/jenkins/workspace/shop", _prefixed("[2026-03-01T10:20:30.123Z] ")),
    "compose": _elsewhere("/usr/src/app", _prefixed("tests-1  | ")),
    "docker-build": _elsewhere("/go/src/app", _prefixed("#12 3.456 ")),
    "padded": _elsewhere("/app", lambda log: re.sub(r"(?<=.)\n", "  \n", log).encode()),
    "windows": _on_windows,
    "utf-16": _elsewhere("/app", lambda log: log.replace("\n", "\r\n").encode("utf-16")),
}


def tokens(output):
    """The code, place and summary of each token."""
    return _TOKEN.findall(output)


def unreported(errors, found):
    """The expected errors for which no token has the right place, code and words."""

    def fits(error, code, place, summary):
        is_right = error.get("code", code) == code and error.get("at", "") == (place or "")
        return is_right and error["says"] in summary

    return [error for error in errors if not any(fits(error, *token) for token in found)]

"""Times commands side by side. It runs as its own small process, because a child's peak memory
starts from its parent's. Reads a plan as JSON, and prints seconds, bytes and outputs.
"""

import json
import os
import shutil
import sys
import time


def run_once(command, plan):
    if plan["cold"]:
        shutil.rmtree(".git/pawl", ignore_errors=True)
    redirects = [
        (os.POSIX_SPAWN_OPEN, 0, plan["input"], os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, plan["output"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    started = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ | plan["env"], file_actions=redirects)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - started
    return seconds, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status)


def main(plan):
    """The commands take turns, so that a busy moment slows them alike. The first turn warms up."""
    results = [{"seconds": [], "peak": 0, "codes": []} for _ in plan["commands"]]
    deadline = time.monotonic() + plan["budget"]
    for turn in range(plan["runs"] + 1):
        if turn > 3 and time.monotonic() > deadline:
            break
        for command, result in zip(plan["commands"], results, strict=True):
            seconds, peak, code = run_once(command, plan)
            result["codes"].append(code)
            result["peak"] = max(result["peak"], peak)
            result["seconds"] += [seconds] * bool(turn)
            if turn < 2:
                shutil.copy(plan["output"], f"{plan['output']}.{results.index(result)}.{turn}")
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main(json.load(sys.stdin))

"""The cache and the workers."""

import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pawl.system.cache import Cache
from pawl.system.parallel import parallel_map
from pawl.text.lines import Lines
from support import PROJECT, run

VALUES = {f"key{number}": [number, "é" * number] for number in range(300)}


def test_the_cache_keeps_names_apart(tmp_path):
    Cache(tmp_path, "one").put(VALUES)
    assert Cache(tmp_path, "one").get([*VALUES, "other"]) == VALUES
    assert Cache(tmp_path, "two").get(list(VALUES)) == {}


@pytest.mark.parametrize("seed", range(20))
def test_a_corrupt_cache_gives_right_answers_or_none(tmp_path, seed):
    rng = random.Random(seed)
    Cache(tmp_path, "x").put(VALUES)
    [path] = tmp_path.iterdir()
    data = bytearray(path.read_bytes())
    for _ in range(rng.choice([1, 30, 3000])):
        data[rng.randrange(rng.choice([200, len(data)]))] = rng.randrange(256)
    path.write_bytes(data[: rng.choice([len(data), len(data) // 2])])
    assert Cache(tmp_path, "x").get(list(VALUES)).items() <= VALUES.items()
    Cache(tmp_path, "x").put({"new": 1})


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "pawl", "x")
    cache.put(VALUES)
    assert cache.get(list(VALUES)) == {}


def test_eight_runs_at_once_agree_with_a_cold_and_a_warm_one(repo):
    test = 'package a\nimport "context"\nvar c{} = context.TODO()\n'
    repo.stage({f"p{number}/a_test.go": test.format(number) for number in range(40)})

    def places(_):
        return repo.pawl_process("check", "--staged", "--format", "json").places

    with ThreadPoolExecutor(8) as pool:
        results = [*pool.map(places, range(8)), places(None)]
    assert len(results[0]) == 40
    assert all(result == results[0] for result in results)


def test_workers_keep_the_order_and_raise_errors():
    assert parallel_map(lambda number: number * 2, range(101), "") == list(range(0, 202, 2))
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda number: 1 / (number - 77), range(101), "")


@pytest.mark.parametrize("as_bytes", [False, True])
@pytest.mark.parametrize("order", [sorted, list])
def test_positions_are_the_same_in_any_order(as_bytes, order):
    rng = random.Random(3)
    text = "".join(rng.choices("ab é\n", k=300))
    lines = Lines(text.encode() if as_bytes else text)
    for index in order(rng.choices(range(len(text) + 1), k=200)):
        before = text[:index]
        expected = before.count("\n") + 1, index - before.rfind("\n")
        assert lines.position(len(before.encode()) if as_bytes else index) == expected


def test_editing_any_of_pawls_files_invalidates_the_cache(tmp_path):
    shutil.copytree(PROJECT / "hooks/pawl", tmp_path / "pawl", ignore=lambda *_: ["__pycache__"])
    program = (
        "from pawl.system.cache import Cache; cache = Cache('state', 'name');"
        " print(cache.get(['key'])); cache.put({'key': 1})"
    )

    def stored():
        return run(sys.executable, "-c", program, cwd=tmp_path).out.strip()

    assert [stored(), stored()] == ["{}", "{'key': 1}"]
    with (tmp_path / "pawl/checks/layout/__init__.py").open("a") as source:
        source.write("# Edited.\n")
    assert stored() == "{}"

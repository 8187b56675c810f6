from concurrent.futures import ThreadPoolExecutor

from pawl.system import journal


def test_trimming_drops_only_the_oldest_under_concurrent_writers(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 4000)
    path = tmp_path / "log"

    def write(writer):
        for number in range(150):
            assert journal.append(str(path), [{"writer": writer, "number": number}])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert 1900 < path.stat().st_size <= 4000
    for writer in range(4):
        kept = [entry["number"] for entry in journal.read(str(path)) if entry["writer"] == writer]
        assert kept == list(range(150 - len(kept), 150))


def test_a_torn_line_or_an_unwritable_folder_harms_nothing(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b'{"a": 1}\n\xff\n{"torn')
    assert journal.append(str(path), [{"b": 2}])
    assert journal.read(str(path)) == [{"a": 1}, {"b": 2}]
    assert not journal.append(str(path / "below a file"), [{"c": 3}])
    assert journal.read(str(path / "below a file")) == []

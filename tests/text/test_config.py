"""Configuration files as values with places."""

import configparser
import json
import random
import time

import pytest

from pawl.text import config
from pawl.text.config import PAD, TABLE

DATA = {"é": ['aé\n"b"', {"n": 12}, []], "last": {}}


def written(text, values):
    return {value.keys: text[value.start : value.end] for value in values}


@pytest.mark.parametrize("syntax", ["json", "yaml"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_and_yaml_give_the_same_keys_and_spans(syntax, indent):
    text = json.dumps(DATA, indent=indent, ensure_ascii=False)
    values = config.read(syntax, "a", text)
    spans = written(text, values)
    assert json.loads(spans[()]) == DATA
    assert json.loads(spans["é",]) == DATA["é"]
    assert spans["é", "#1", "n"] == "12"
    first, second, third = config.members(values, ("é",))
    assert (first.plain, second.text, spans[third.keys]) == (DATA["é"][0], TABLE, "[]")


def test_an_escape_keeps_the_place_of_what_follows():
    text = r'["\u00e9\t\ud83d word"]'
    _, value = config.read("json", "a", text)
    assert value.plain == "é\t\\ud83d word"
    assert value.start + value.text.index("word") == text.index("word")


@pytest.mark.parametrize("text", ["{}", "// note\n{ /* none */ }\n", "[]"])
def test_an_empty_json_document_is_one_table(text):
    [value] = config.read("json", "a", text)
    assert (value.keys, value.text, text[value.end - 1] in "]}") == ((), TABLE, True)


def test_an_indented_yaml_collection_ends_with_its_last_node():
    text = "a:\n  - x: 'it''s'\n    y: [1]\n\n# note\nb: 2\n"
    values = config.read("yaml", "a", text)
    assert written(text, values)["a",] == "- x: 'it''s'\n    y: [1]"
    assert config.members(values, ("a", "#0"))[0].text == f"it{PAD}'s"


def test_a_yaml_mapping_beats_what_it_merges():
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n"
    values = config.members(config.read("yaml", "a", text), ("c",))
    assert {value.keys[-1]: value.text for value in values} == {"x": "3", "y": "1", "z": "2"}


@pytest.mark.parametrize(("syntax", "text"), [("json", '{"a": }'), ("yaml", "a: ["), ("toml", "a")])
def test_a_malformed_file_says_so(syntax, text):
    with pytest.raises(config.Malformed, match=f"not valid {syntax.upper()}"):
        config.read(syntax, "a", text)


def test_ini_is_read_as_configparser_reads_it():
    chance = random.Random(1)
    lines = ["[a]", "[b:c]", "k = 1", "K2: x=y", "  j = 2", "    more", "", "  ", "# no", "e ="]
    for _ in range(300):
        text = "\n".join(["[a]", *chance.choices(lines, k=8)])
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(text)
        except configparser.Error:
            continue
        wanted = {(s, k): v.split() for s in parser.sections() for k, v in parser.items(s)}
        values = config.read("ini", "a", text)
        assert {v.keys: v.text.split() for v in values if v.text != TABLE} == wanted


def test_a_long_ini_line_takes_linear_time():
    started = time.process_time()
    config.read("ini", "a", "a" + " " * 400_000 + "b\nc = d" + " \n" * 200_000)
    assert time.process_time() - started < 1

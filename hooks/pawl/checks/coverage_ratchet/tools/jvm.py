"""JaCoCo, under Maven and Gradle, and Kover."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pawl.checks.coverage_ratchet.tools.tool import (
    ENABLED,
    OFF,
    ON,
    PROPERTY,
    ConfigFile,
    Extract,
    Tool,
    keyed,
)
from pawl.text.config import TABLE, Value, fields, groups

_ENDINGS = (".java", ".kt", ".groovy", ".scala")
_COUNTERS = {
    "instruction": "instructions",
    "line": "lines",
    "branch": "branches",
    "method": "functions",
    "class": "classes",
    "complexity": "complexity",
}
_METRICS = {
    name + kind: total for name, total in _COUNTERS.items() for kind in ("", " missed count")
}
_BUILD_FILES = "build.gradle build.gradle.kts"
_OTHER_SCRIPTS = "*.gradle *.gradle.kts"


def _word(value: Value | None, default: str) -> str:
    """The last word of a constant such as `CoverageUnit.LINE`."""
    words = re.findall(r"\w+", value.plain) if value else []
    return words[-1].lower() if words else default


def _metric(counter: str, kind: str) -> str:
    """`kind` is what is counted and how, as in MISSEDCOUNT or COVERED_PERCENTAGE."""
    return " ".join([counter, *re.findall("missed|total|count", kind)])


def _class_pattern(scope: str) -> str | None:
    """A scope is an element, then the names that it includes."""
    names = [re.escape(name.replace(".", "/").partition("*")[0]) for name in scope.split()[1:]]
    return "|".join(names) if names and all(names) else None


def properties(values: Sequence[Value]) -> Iterator[Value]:
    """Those that could be a floor or a switch, so that a new version number concerns nobody."""
    for value in values:
        is_useful = re.fullmatch(r"(?i)(?:\d*\.?\d+%?,?)+|true|false|\$[({].*", value.plain[:80])
        if value.names and is_useful and "version" not in value.names[-1].lower():
            yield value.at(PROPERTY, value.names[-1])


def _jacoco_rules(values: Sequence[Value]) -> Iterator[Value]:
    for rule in groups(values, "rule"):
        includes = sorted(v.plain for v in rule if "includes" in v.keys and v.text != TABLE)
        element = _word(fields(rule).get("element"), "bundle")
        scope = " ".join([element, *includes]) if includes or element != "bundle" else ""
        for limit in map(fields, groups(rule, "limit")):
            counter = _word(limit.get("counter"), "instruction")
            metric = _metric(counter, _word(limit.get("value"), "coveredratio"))
            if bound := limit.get("maximum" if "missed" in metric else "minimum"):
                yield bound.at(scope, metric)
                switches = (fields(rule).get(name) for name in ("enabled", "isEnabled"))
                yield from (switch.at(scope, ENABLED, metric) for switch in switches if switch)


_MAVEN_PROPERTIES = keyed("**", {"jacoco.skip": OFF, "jacoco.haltOnFailure": ENABLED})
_MAVEN_SWITCHES = keyed("configuration", {"skip": OFF, "haltOnFailure": ENABLED})


def _maven(values: Sequence[Value]) -> Iterator[Value]:
    own = [value for value in values if value.names[:-1] == ("project", "properties")]
    of_profiles = [value for value in values if value.names[-3:-1] == ("profile", "properties")]
    yield from properties(of_profiles + own)  # The last wins, and a profile may not be active.
    yield from _MAVEN_PROPERTIES(own)
    for plugin in groups(values, "plugin"):
        if (name := fields(plugin).get("artifactId")) and name.plain == "jacoco-maven-plugin":
            if not (rules := list(_jacoco_rules(plugin))):
                continue
            yield from rules
            yield from _MAVEN_SWITCHES(plugin)
            for execution in groups(plugin, "execution"):
                goals = [v for v in execution if v.names[-1:] == ("goal",) and v.plain == "check"]
                if goals and _word(fields(execution).get("phase"), "") != "none":
                    yield goals[0].at("", ON)
                    yield from _MAVEN_SWITCHES(execution)


_GRADLE_SWITCHES = keyed(
    "**",
    {
        "violationRules failOnViolation|isFailOnViolation": ENABLED,
        "jacocoTestCoverageVerification enabled|isEnabled": ENABLED,
    },
)


def _gradle_properties(values: Sequence[Value]) -> Iterator[Value]:
    if any("rule" in value.keys or "ext" in value.keys for value in values):
        yield from properties([value for value in values if "rule" not in value.keys])


def _gradle(values: Sequence[Value]) -> Iterator[Value]:
    yield from _gradle_properties(values)
    if under := [value for value in values if "violationRules" in value.keys]:
        yield under[0].implying("true").at("", ON)  # Its task needs no goal, as Maven's does.
    yield from _jacoco_rules(under)
    yield from _GRADLE_SWITCHES(values)


def _excluded_task(task: str) -> Extract:
    def extract(values: Sequence[Value]) -> Iterator[Value]:
        return (v._replace(text="true").at("", OFF) for v in values if v.plain.endswith(task))

    return extract


_GRADLE_PROPERTIES = (ConfigFile("gradle.properties", properties),)

JACOCO = Tool(
    "JaCoCo",
    _METRICS,
    endings=_ENDINGS,
    search_lists=(
        (ConfigFile("pom.xml", _maven),),
        (ConfigFile(_BUILD_FILES, _gradle),),
        _GRADLE_PROPERTIES,
    ),
    extras=(ConfigFile(_OTHER_SCRIPTS, _gradle, folders=("gradle", "")),),
    programs={
        r"mvnw?(?!.* -d(?:skiptests|maven\.test\.skip))(?=.* (?:verify|install))": "",
        r"gradlew?(?=.* \S*jacocotestcoverageverification)": "",
    },
    flags={
        "-djacoco.skip": OFF,
        "-djacoco.haltonfailure": ENABLED,
        "-x": _excluded_task("jacocoTestCoverageVerification"),
    },
    incidental="mvn",
    inherits=("pom.xml",),
    ratios=True,
    files_of=_class_pattern,
)


def _kover(values: Sequence[Value]) -> Iterator[Value]:
    yield from _gradle_properties(values)
    values = [v for v in values if any(key.startswith("kover") for key in v.keys)]
    switches = {
        "kover disable|disabled|isDisabled": OFF,
        "warningInsteadOfFailure": OFF,
        "koverVerify enabled|isEnabled": ENABLED,
    }
    yield from keyed("**", switches)(values)
    # The `check` task verifies coverage unless it is told not to.
    on_check = [value for value in values if value.names[-2:] == ("verify", "onCheck")]
    rules = [value.implying("true") for value in values if "rule" in value.keys]
    yield from (switch.at("", ON) for switch in (on_check or rules)[:1])
    for rule in groups(values, "rule"):
        given = fields(rule)
        entity = _word(given.get("groupBy") or given.get("entity"), "application")
        scope = "" if entity == "application" else entity
        for metric, bound in _kover_bounds(rule):
            yield bound.at(scope, metric)
            for name, option in (("disabled", OFF), ("isEnabled", ENABLED), ("enabled", ENABLED)):
                if name in given:
                    yield given[name].at(scope, option, metric)


# Where each call takes its least and its most, when it does not name them.
_POSITIONS = {
    ("minBound", "min"): ("#0",),
    ("maxBound", "max"): ("#0",),
    ("bound", "min"): ("#0",),
    ("bound", "max"): ("#1",),
}


def _kover_bounds(rule: list[Value]) -> Iterator[tuple[str, Value]]:
    """A least of what is covered, or a most of what is missed. Other bounds are no floors."""
    for block in ("minBound", "maxBound", "bound"):
        for bound in groups(rule, block):
            words = " ".join(_word(value, "") for value in bound)
            unit = re.search("instruction|branch", words)
            kind = re.search(r"(?:covered|missed)_\w+", words)
            metric = _metric(unit[0] if unit else "line", kind[0] if kind else "")
            side = "max" if "missed" in metric else "min"
            for value in bound:
                if value.names == (f"{side}Value",) or value.keys == _POSITIONS.get((block, side)):
                    yield metric, value


KOVER = Tool(
    "Kover",
    _METRICS,
    endings=_ENDINGS,
    search_lists=((ConfigFile(_BUILD_FILES, _kover),), _GRADLE_PROPERTIES),
    extras=(ConfigFile(_OTHER_SCRIPTS, _kover, folders=("gradle", "")),),
    programs={r"gradlew?(?=.* \S*koververify)": ON},
    flags={"-x": _excluded_task("koverVerify")},
)

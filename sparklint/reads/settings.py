"""The Spark settings that may be in force at a read."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from sparklint.discovery import shown
from sparklint.evaluate.values import Unknown
from sparklint.reads.mentions import Mention, loose_mentions, mentions, mentions_in
from sparklint.reads.model import Read
from sparklint.reads.program import with_dependencies
from sparklint.reads.run_order import RunOrder, comes_after, leading_to, may_run_before
from sparklint.reads.setters import INFERENCE_SETTINGS, KEYS, SETS_ANY_PAIR, made_in
from sparklint.source.dependencies import run_target
from sparklint.source.module import Module, Statement
from sparklint.source.passages import passages_of, passages_with
from sparklint.source.project import Project
from sparklint.source.usage import users_of

_ONLY_FOR_INFERENCE = "spark.sql.timestampType"
_OTHER_SESSION = r"\.(?:newSession\b|cloneSession\b|create\(\))|sql\(\W*(?i:reset)\W*\)"
_COMMONLY_PASSED = {
    "spark.sql.legacy.timeParserPolicy": "LEGACY",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
}


class Settings(NamedTuple):
    sure: dict[str, str]
    possible: dict[str, set[str]]
    """Other values that a key may have instead."""
    unknown: dict[str, Unknown]
    """Keys that may have any value."""
    sources: dict[str, str]
    """For each key with other values, a file that may set it."""


def spark_settings(
    read: Read, modules: list[Module], project: Project, whole_job: list[Module] | None = None
) -> Settings:
    """Only those that change inference. Nothing else is ever taken from the project.

    `whole_job` also holds the files that import or run `modules`.
    """
    assert read.site
    made = [each for module in modules for each in made_in(module, project)]
    named = [each for each in (*made, *mentions(KEYS, project)) if each.key]
    whole_job = whole_job or modules
    loaded = with_dependencies(whole_job, project)
    named += _by_computed_keys(named, loaded, project)
    named += _from_outside(loaded, project)
    given = project.config.spark_conf
    settings = Settings(dict(given), {}, {}, {})
    if not named:
        return settings
    job = _Job(read.site.statement, modules, made, project)
    for key in dict.fromkeys(each.key for each in named):
        own = [each for each in named if each.key == key]
        base, rivals = job.in_force(key, own)
        if base is not None and job.may_lose_settings(loaded):
            base, rivals = None, own
        rivals = [each for each in rivals if base is None or _spelt(key, each.value) != base]
        if rivals and key in given:
            base, rivals = _spelt(key, given[key]), []
        elif base is not None:
            settings.sure[key] = base
        if key != _ONLY_FOR_INFERENCE:
            later = job.later(own, {module.path for module in whole_job})
            rivals += [each for each in later if base is None or _spelt(key, each.value) != base]
        for rival in rivals:
            value = _spelt(key, rival.value)
            values = {value} if value else set(INFERENCE_SETTINGS[key])
            if values:
                settings.possible.setdefault(key, set()).update(values - {base or ""})
                settings.sources.setdefault(key, _source_of(rival))
            else:
                settings.unknown[key] = Unknown(f"{rival.path.name} sets it at run time")
    return settings


def _source_of(mention: Mention) -> str:
    return shown(mention.path) + " sets keys that are not known" * mention.is_one_of_many


def _by_computed_keys(named: list[Mention], job: list[Module], project: Project) -> list[Mention]:
    loose = loose_mentions(KEYS, project)
    made = [each for module in job for each in made_in(module, project)] if loose else []
    found = made if all(each.key for each in made) else [*made, *loose]
    known = {(each.key, each.path, each.statement) for each in named}
    return [
        each for each in found if each.key and (each.key, each.path, each.statement) not in known
    ]


def _from_outside(job: list[Module], project: Project) -> list[Mention]:
    """A job that sets whatever it is given may get those that schedulers commonly pass."""
    modules = [each for each in job if each.holds(SETS_ANY_PAIR)]
    return [
        each._replace(key=key, value=value)
        for module in modules
        for each in made_in(module, project)
        if each.is_one_of_many
        for key, value in _COMMONLY_PASSED.items()
    ]


class _Job:
    def __init__(
        self, read: Statement, modules: list[Module], made: list[Mention], project: Project
    ) -> None:
        def is_setter(statement: Statement) -> bool:
            return any(each.statement is statement for each in made_in(statement.module, project))

        self._read, self._project = read, project
        self._made = made
        self._files = {module.path for module in modules}
        self._sets_unknown_key = any(not each.key for each in made)
        self._in_cells = list(_in_cells_before(read, project))
        order = project.remember("run order", lambda: RunOrder(is_setter, project))
        self._steps = order.steps_before(read) if any(each.key for each in made) else []

    def may_lose_settings(self, modules: list[Module]) -> bool:
        """The read may use another session than the one that got them."""
        to_read = leading_to(self._read, modules)
        stops = (each for module in modules for each in module.statements_with(".stop()"))
        return (
            any(module.holds(_OTHER_SESSION) for module in modules)
            or any(may_run_before(leading_to(each, modules), to_read) for each in stops)
            or self._project.remember("resets settings", lambda: _has_reset(self._project))
        )

    def later(self, named: list[Mention], files: set[Path]) -> list[Mention]:
        """Those that may act between the read and the action that parses its rows."""
        above = files - self._files
        return [
            m
            for m in named
            if comes_after(m.statement, self._read) or (m.path in above and self._is_own(m.key))
        ]

    def _is_own(self, key: str) -> bool:
        places = {each.statement for each in self._made if each.key == key}
        return any(step.is_own for step in self._steps if step.statement in places)

    def _runs_once(self, setter: Statement) -> bool:
        """Another call of `get_spark()` puts its builder's settings back on the session."""
        function = setter.scope
        if function is None or function.keyword != "def":
            return True
        uses = users_of(function.name, function, self._project)
        return sum(each.keyword not in ("def", "import", "from") for each in uses) < 2

    def in_force(self, key: str, named: list[Mention]) -> tuple[str | None, list[Mention]]:
        """The value that is surely set before the read, and the mentions that may replace it."""
        setters = [each for each in self._made if each.key == key]
        places = {each.statement for each in setters}
        steps = [step for step in self._steps if step.statement in places]
        if steps:
            last = [each for each in setters if each.statement is steps[-1].statement]
            is_own = steps[-1].is_own
        else:
            last = [each for each in self._in_cells if each.key == key]
            is_own = bool(last) and self._read.scope is None
        passed = {e.statement for e in steps if e is steps[-1] or self._runs_once(e.statement)}
        rivals = [
            each
            for each in named
            if each.statement not in passed and not comes_after(each.statement, self._read)
            if each.path in self._files or self._sets_unknown_key or not is_own
        ]
        values = (_spelt(key, each.value) for each in last)
        return next(filter(None, values), None), [*rivals, *last]


def _has_reset(project: Project) -> bool:
    found = passages_with(("reset",), project)
    queries = (e for e in found if e.path.suffix == ".sql" or (e.cell and e.cell.language == "sql"))
    return any(re.search(r"(?im)(?:^|;)\s*reset\s*(?:;|$)", each.text) for each in queries)


def _spelt(key: str, value: str | None) -> str | None:
    """As Spark's manual spells it. None unless the key can have this value."""
    choices = INFERENCE_SETTINGS[key]
    if not choices or value is None:
        return value
    return next((each for each in choices if each.lower() == value.lower()), None)


def _in_cells_before(read: Statement, project: Project) -> Iterator[Mention]:
    """From SQL cells, and from `%%configure` unless another notebook starts the session."""
    module = read.module
    passages = project.remember(
        ("passages", module), lambda: list(passages_of(module)) if module.is_notebook else []
    )
    for passage in takewhile(lambda each: each.cell is not read.code.cell, passages):
        if passage.cell and passage.cell.language == "sql":
            yield from mentions_in(passage, KEYS)
    for passage in passages:
        if passage.text.lstrip().startswith("%%configure") and module not in _children(project):
            yield from mentions_in(passage, KEYS)


def _children(project: Project) -> set[Module | None]:
    """The notebooks that another one runs."""

    def find() -> set[Module | None]:
        runs = (module.statements_with("%run") for module in project.modules_with("run"))
        return {run_target(each, project) for statements in runs for each in statements}

    return project.remember("children", find)

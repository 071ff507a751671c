"""Turns the candidate calls of one statement into `Read` records."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

import libcst as cst

from sparklint.evaluate.budget import FOR_A_GLANCE, FOR_RULES
from sparklint.evaluate.calls import functions
from sparklint.evaluate.scopes.control import env_at
from sparklint.evaluate.trial import Trial
from sparklint.evaluate.values import Arguments, External, Unknown, Value, best_guess
from sparklint.reads import lookups
from sparklint.reads.candidates import PANDAS, Candidate, candidates, may_hold_sql_read
from sparklint.reads.follow import followed, variants_of
from sparklint.reads.model import Read, Unparsed, Variant
from sparklint.reads.sql import inferring_reads
from sparklint.source.location import Location, Site
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name, receiver_of

_LOOKS_LIKE_READ = re.compile(
    r"(?i)\.[\s\\]*read(stream)?\b(?!\s*\()|infer|\.(csv|xml)\s*\(|read_(csv|json|files)"
)


def reads_in(
    statement: Statement, found: list[Candidate], project: Project, detailed: bool
) -> Iterator[Read | Unparsed]:
    module, cell, parsed = statement.module, statement.code.cell, statement.parsed
    if parsed.problem:
        if _LOOKS_LIKE_READ.search(statement.text):
            yield Unparsed(Location(module, cell, statement.start, statement.end), parsed.problem)
        return
    calls = _calls(statement, found)
    for call in calls:
        site, method = Site(statement, call), called_name(call)
        # Positions cost more than the parse, and a lone call's span is known from the text.
        is_alone = len(calls) == 1
        place = (
            Location(module, cell, found[0].start, found[0].end) if is_alone else Location.of(site)
        )
        if method == "sql":
            read = _sql_read(place, site, project)
        elif method in PANDAS:
            read = _pandas_read(place, site, project)
        else:
            read = reader_read(place, site, project, detailed)
        if read:
            yield read


def reader_calls(module: Module) -> Iterator[Site]:
    """Every call that may end a reader's chain, in order. None is evaluated."""
    found = (each for each in candidates(module, True) if each.method not in ("sql", *PANDAS))
    for statement, group in groupby(found, key=lambda each: each.statement):
        yield from (Site(statement, call) for call in _calls(statement, list(group)))


def _calls(statement: Statement, found: list[Candidate]) -> list[cst.Call]:
    methods = {each.method for each in found}
    # So that a lookup leaves the others as they were, such as a `.write.csv` further on.
    wrapped = filter(None, map(lookups.wrapped_call, statement.parsed.calls(*methods)))
    named = statement.parsed.calls(*methods, *(called_name(each) or "" for each in wrapped))
    return [call for call in named if receiver_of(call) or lookups.wrapped_call(call)]


def reader_read(place: Location, site: Site, project: Project, detailed: bool) -> Read | None:
    # Whether a lookup infers depends on its path.
    detailed = detailed or lookups.wrapped_call(site.node) is not None
    return project.remember(
        ("read", site, detailed), lambda: _reader_read(place, site, project, detailed)
    )


def _reader_read(place: Location, site: Site, project: Project, detailed: bool) -> Read | None:
    wrapped = lookups.wrapped_call(site.node)
    call = wrapped or site.node

    assert isinstance(call, cst.Call)
    variants = variants_of(site, call, project, detailed)
    if not variants:
        return None
    table = lookups.table_of(site, project) if wrapped else None
    if table:
        variants = tuple(lookups.through_lookup(variants, lookups.entries_of(table, project)))
    return Read(place, "reader", site, variants, is_lookup=wrapped is not None, table=table)


def _sql_read(place: Location, site: Site, project: Project) -> Read | None:
    module = site.statement.module
    is_in_sight = project.remember(("sql", module), lambda: may_hold_sql_read(module.text))

    def form(trial: Trial) -> str | None:
        assert isinstance(site.node, cst.Call)
        trial.follows_callers = is_in_sight
        env = env_at(site, trial.before(site.statement))
        query = functions.arguments(site.node, env).get(0, "sqlQuery")
        text = query.partial or best_guess(query) if isinstance(query, Unknown) else query
        found = inferring_reads(text) if isinstance(text, str) else []
        return found[0].form if found else None

    forms = followed(form, project, FOR_RULES if is_in_sight else FOR_A_GLANCE)
    return Read(place, "sql", site, sql_form=forms[0]) if forms else None


def _pandas_read(place: Location, site: Site, project: Project) -> Read | None:
    def run(trial: Trial) -> Variant | None:
        assert isinstance(site.node, cst.Call)
        env = env_at(site, trial.before(site.statement))
        with trial.following_callers(False):
            callee = env.evaluate(site.node.func)
        return pandas_variant(callee, partial(functions.arguments, site.node, env))

    variants = tuple(followed(run, project))
    return Read(place, "pandas", site, variants) if variants else None


def pandas_variant(callee: Value, arguments: Callable[[], Arguments]) -> Variant | None:
    name = callee.name if isinstance(callee, External) else ""
    if not name.startswith(("pyspark.pandas.", "databricks.koalas.")) or not name.endswith(PANDAS):
        return None
    ddl = arguments().get(3, "names")
    return Variant(name.rpartition("_")[2], {}, schema=ddl if isinstance(ddl, str) else None)

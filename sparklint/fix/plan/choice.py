"""Chooses between the two rewrites, and refuses a read that neither is sure to leave working."""

import re
from collections.abc import Sequence

import libcst as cst

from sparklint.discovery import is_test
from sparklint.edit import chains
from sparklint.errors import Skip, SkipKind
from sparklint.fix.plan.given import Given, given_in, is_all_shown, is_chain_stale
from sparklint.fix.plan.own_source import names_its_data
from sparklint.fix.plan.patching import has_open_options
from sparklint.fix.plan.sharing import (
    has_own_reader,
    reader_escapes,
    serves_later_reads,
    shared_reader,
)
from sparklint.fix.plan.stand_ins import may_be_mocked
from sparklint.reads.model import FOR_INFERENCE, Read, Variant, parsing_options
from sparklint.reads.program import whole_job
from sparklint.reads.values import Unknown
from sparklint.resolve.request import named_data
from sparklint.rules.inference import infers
from sparklint.source.bindings import origin_of
from sparklint.source.location import Site, line_name
from sparklint.source.module import Statement
from sparklint.source.project import Project
from sparklint.source.reader_api import LOOKUP, POSITIONS
from sparklint.source.syntax import called_name, code_of, dotted, has_effect
from sparklint.source.usage import assigned_name, users_of

_CACHES = r"\.(?:cache|persist)\("


def is_direct(read: Read, project: Project, may_be: bool = True) -> bool:
    """Whether the read serves one data set, whoever calls it. Raises Skip if no edit is safe."""
    assert read.site
    if read.is_lookup:
        if read.table is None or read.table.statement.module is not read.place.module:
            reason = "the lookup's table is not written out as a dict in this file"
            raise _shape(reason, "Add the entry by hand; `sparklint schema PATH` prints the schema")
        if sum(bool(re.search(LOOKUP, each.masked)) for each in _users(read.table, project)) > 1:
            raise _shape("two reads share the lookup's table", "Give each a table of its own")
        if is_chain_stale(read.site, project):
            reason = "an option of the read varies, and its lookup is not shown that value"
            raise _shape(reason, "Take the lookup and its table out, and run again")
        return False
    if any(reader_escapes(read.site, each, project) for each in read.variants):
        raise shared_reader()
    _refuse_echo(read.site)
    if may_be and named_data(read.place, project) is not None:
        _refuse_several_datasets(read)
        return True
    path = _path_argument(read.site) or _path_option(read.site)
    if may_be and path and _has_fixed_options(read, project) and names_its_data(path, project):
        # A lookup calls a mock as before, which the direct rewrite does not.
        is_mocked = may_be_mocked(read.place.module, project)
        is_chosen = any(e.via or e.is_from_file or e.is_from_listing for e in read.variants)
        if not is_mocked and not is_chosen and not _may_share_a_cache(read, project):
            return True
    _refuse_lookup(read, project)
    return False


def _users(table: Site, project: Project) -> list[Statement]:
    return users_of(assigned_name(table.statement) or "", table.statement, project)


def _shape(reason: str, remedy: str) -> Skip:
    return Skip(SkipKind.CODE_SHAPE, reason, remedy)


def _refuse_echo(read: Site) -> None:
    above = read.statement.parsed.ancestors(read.node)
    if any(isinstance(each, cst.FormattedStringExpression) and each.equal for each in above):
        raise _shape("an f-string prints the read's own code", "Move the read out of the string")


def _has_fixed_options(read: Read, project: Project) -> bool:
    """Whether every run has the same ones, and removing `inferSchema` removes nothing else."""
    assert read.site
    own = given_in(read.site)
    if any(each.name in FOR_INFERENCE and has_effect(each.value) for each in own):
        return False
    switches = (each for each in own if each.name == "inferschema" and each.varies)
    if any(_is_from_another_file(each, project) for each in switches):
        return False  # Turning it off there has to keep working.
    may_vary = not has_own_reader(read.site) or any(e.varies and e.bears_on_parsing for e in own)
    return not (may_vary and has_open_options(read.variants, project))


def _may_share_a_cache(read: Read, project: Project) -> bool:
    """With a helper's read of its path. Spark compares options, and a lookup keeps them all."""
    variant = read.variants[0]
    job = whole_job(read, variant, project)
    if isinstance(variant.paths, Unknown) or not any(each.holds(_CACHES) for each in job):
        return False
    spelling = (e for module in job for e in module.statements_with(variant.paths[0]))
    calls = (e for e in spelling if not re.search(r"\.read\b|\bprint\(|\blog", e.masked))
    return any(re.search(r'\w\([^"]*"', each.masked) for each in calls)


def _is_from_another_file(given: Given, project: Project) -> bool:
    at, name = given.call.statement, (dotted(given.value) or "").partition(".")[0]
    origin = origin_of(name, at, project) if name else None
    return origin is not None and (origin[0].module is not at.module or origin[0].keyword != "")


def _path_argument(read: Site) -> Site | None:
    assert isinstance(read.node, cst.Call)
    for each in read.node.args:
        is_first = each is read.node.args[0] and not each.keyword and not each.star
        if is_first or (each.keyword and each.keyword.value == "path"):
            return Site(read.statement, each.value)
    return None


def _path_option(read: Site) -> Site | None:
    for link in reversed(chains.links(read)):
        call = link.node
        is_option = isinstance(call, cst.Call) and called_name(call) == "option"
        arguments = call.args if isinstance(call, cst.Call) and is_option else ()
        if len(arguments) == 2 and code_of(arguments[0].value).strip("'\"") == "path":
            return Site(read.statement, arguments[1].value)
    return None


def _refuse_several_datasets(read: Read) -> None:
    assert read.site
    statement, path = read.site.statement, _path_argument(read.site)
    sources = {each.paths if isinstance(each.paths, tuple) else each.via for each in read.variants}
    loops = [each for each in statement.blocks() if each.keyword == "for"]
    is_unknown = any(isinstance(each.paths, Unknown) for each in read.variants)
    is_repeated = bool(loops) or bool(re.search(r"\b(?:for|lambda)\b", statement.masked))
    if len(sources) > 1 or (path and is_unknown and is_repeated):
        raise _shape(
            "the `data=` comment names one data set, but the read serves several",
            "Remove the comment, and use --path-map or `sparklint record`",
        )


def _refuse_lookup(read: Read, project: Project) -> None:
    assert read.site and isinstance(read.site.node, cst.Call)
    call = read.site.node
    positional = [each for each in call.args if not each.keyword and each.star != "**"]
    filled = POSITIONS.get(called_name(call) or "", [])[: len(positional)]
    if any(each.star for each in positional):
        raise _shape("the read takes `*args`, which may hold a schema", "Pass them as keywords")
    if not _path_argument(read.site):
        reason = "the path varies, and is not an argument of the read's last call"
        raise _shape(reason, "Pass it there, as in `.load(path)`")
    if "schema" in filled:
        raise _shape("the read's schema is a positional argument", "Pass it as `schema=`")
    if any(serves_later_reads(read.site, each, project) for each in read.variants):
        raise shared_reader()
    is_hidden = not is_all_shown(read.site, project)
    if is_hidden and _callers_set_the_chain(read.all_variants, read.site):
        _refuse_unseen_callers(read.site, project)
        _refuse_other_options_in_tests(read)


def _callers_set_the_chain(variants: Sequence[Variant], read: Site) -> bool:
    """The lookup does not see what a stored reader was given."""
    assert isinstance(read.node, cst.Call)
    own = {each.keyword.value.lower() for each in read.node.args if each.keyword}
    return any(
        isinstance(each.format, Unknown)
        or each.other_options
        or (each.schema is not None and "schema" not in own)
        or any(isinstance(v.value, Unknown) and k not in own for k, v in each.options.items())
        for each in variants
        if each.is_hypothetical
    )


def asked(variant: Variant) -> object:
    """All that a call asks of Spark, apart from the path."""
    return variant.format_name, infers(variant), *sorted(parsing_options(variant).items())


def _refuse_other_options_in_tests(read: Read) -> None:
    known = [each for each in read.variants if isinstance(each.paths, tuple)]
    own = {each.paths: asked(each) for each in known if not each.is_for_tests}
    if any(each.is_for_tests and own.get(each.paths, asked(each)) != asked(each) for each in known):
        raise _shape(
            "a test reads the job's path with other options, which a lookup would not see",
            "Pass the options that callers choose as keywords of the read's last call",
        )


def _refuse_unseen_callers(read: Site, project: Project) -> None:
    function = read.statement.scope
    if function is None or function.keyword != "def":
        return
    before = r"\." if function.scope and function.scope.keyword == "class" else r"(?<![\w.])"
    as_value = re.compile(rf"{before}{function.name}\b(?!\s*[(.=])")
    for user in users_of(function.name, function, project):
        is_passed = as_value.search(user.masked) or "getattr" in user.masked
        is_use = user.keyword not in ("def", "import", "from") and is_passed
        if is_use and not is_test(user.module.path, project.root):
            raise _shape(
                f"`{function.name}` is passed on at {line_name(user)}, and a call made from there"
                " could read a listed path with other options",
                "Pass the options that callers choose as keywords of the read's last call",
            )

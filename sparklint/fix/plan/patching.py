"""Whether other code, a test above all, may replace what a read's path is made of."""

import re
from collections.abc import Sequence

from sparklint.fix.plan.job_tests import tests_of, with_support
from sparklint.reads.model import Variant
from sparklint.source.bindings import assigned_value
from sparklint.source.loaders import Loading, loaders_of
from sparklint.source.module import Module
from sparklint.source.passages import found_in_scripts
from sparklint.source.project import Project
from sparklint.source.usage import assigned_name

_REPLACES = re.compile(r"patch|setattr|init_globals|__dict__|globals\(|vars\(")
_SETS_ANY_NAME = r"(?:vars\(\w+\)|(?<!self)\.__dict__)(?:\.update|\[)|setattr\((?!self)|\bexec\("
_SETS_INPUT = re.compile(
    r"environ\[[^=]*\]\s*=[^=]|\.(?:set|update)\(|putenv|setenv|patch|notebook\.run|%run"
)


def is_patched(name: str, project: Project) -> bool:
    """Whether code anywhere may replace a global of this name from outside its module."""

    def find() -> bool:
        by_name = re.compile(rf"""[."']{name}["']|\b{name}\s*=""")
        stored = re.compile(rf"(?<!self)\.{name}\s*[+|]?=(?!=)")
        return name in found_in_scripts(r"\w\.(\w+) *=[^=]", project) or any(
            stored.search(each.masked)
            or (_REPLACES.search(each.text) and by_name.search(each.text))
            for module in project.modules_with(name)
            for each in module.statements_with(name)
        )

    return project.remember(("patched", name), find)


def is_swapped(module: Module, project: Project) -> bool:
    """Whether code may replace the module, or globals of it that it does not spell out."""
    name = re.escape(module.path.stem)
    swaps = re.compile(
        rf"""sys\.modules.*["'.]{name}["']|(?:setattr|patch\.object)\(\s*[\w.]*\b{name},\s*[^"'\s]"""
        rf"""|patch\.(?:multiple|dict)\(\s*["']?[\w.]*\b{name}\b"""
    )

    def find() -> bool:
        loading = loaders_of(module, Loading.AS_MODULE, project)
        return any(each.module.holds(_SETS_ANY_NAME) for each in loading) or any(
            swaps.search(with_support(each, project)) for each in tests_of(module, project)
        )

    return project.remember(("swapped", module), find)


def has_rival(name: str, project: Project) -> bool:
    """Whether files give the global different values. One may be deployed in the other's place."""

    def find() -> bool:
        found = (each for module in project.modules_with(name) for each in module.mentions(name))
        return len({e.text for e in found if not e.scope and assigned_value(e, name)}) > 1

    return project.remember(("rival", name), find)


def has_open_options(variants: Sequence[Variant], project: Project) -> bool:
    """Whether a config file, an argument or a test may give the read other options."""
    sites = (option.site for each in variants for option in each.options.values())
    tables = (assigned_name(e.statement) for e in sites if e and not e.statement.scope)
    return any(each.has_outside_options for each in variants) or any(
        _is_table_patched(name, project) for name in tables if name
    )


def _is_table_patched(name: str, project: Project) -> bool:
    patches = rf"(?:patch\.dict|[sd]e[tl]item)\(\s*[\w.\"']*\b{name}\b"
    return any(each.holds(patches) for each in project.modules_with(name))


def may_be_set(keys: list[str], module: Module, project: Project) -> bool:
    """For what the module takes from its environment, which a test has many ways to change."""
    if tests_of(module, project) or ">>>" in module.text:
        return True
    return any(
        _SETS_INPUT.search(statement.text)
        for key in filter(None, keys)
        for other in project.modules_with(key)
        for statement in other.statements_with(key)
    )

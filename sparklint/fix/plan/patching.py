"""Whether other code, a test above all, may replace what a read's path is made of."""

import re

from sparklint.fix.plan.job_tests import tests_of, with_support
from sparklint.source.loaders import Loading, loaders_of
from sparklint.source.module import Module
from sparklint.source.project import Project

_REPLACES = re.compile(r"patch|setattr|init_globals|__dict__|globals\(|vars\(")
_SETS_ANY_NAME = r"(?:vars\(\w+\)|(?<!self)\.__dict__)(?:\.update|\[)|setattr\((?!self)"
_SETS_INPUT = re.compile(r"environ\[[^=]*\]\s*=[^=]|\.(?:set|update)\(|putenv|setenv|patch")


def is_patched(name: str, project: Project) -> bool:
    """Whether code anywhere may replace a global of this name from outside its module."""

    def find() -> bool:
        by_name = re.compile(rf"""[."']{name}["']|\b{name}\s*=""")
        stored = re.compile(rf"(?<!self)\.{name}\s*[+|]?=(?!=)")
        return any(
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


def has_namesake(module: Module, project: Project) -> bool:
    """Whether a change to `sys.path` may bring another file of its name, such as a client's."""

    def find() -> bool:
        return sum(each.name == module.path.name for each in project.files) > 1 and any(
            each.holds(r"sys\.path\.insert") for each in project.modules_with("insert")
        )

    return module.name == module.path.stem and project.remember(("namesake", module), find)


def may_be_set(keys: list[str], module: Module, project: Project) -> bool:
    """For what the module takes from its environment, which a test has many ways to change."""
    if tests_of(module, project) or ">>>" in module.text:
        return True
    return any(
        _SETS_INPUT.search(statement.masked)
        for key in keys
        if (word := max(re.findall(r"\w+", key), key=len, default=""))
        for other in project.modules_with(word)
        for statement in other.statements_with(key)
    )

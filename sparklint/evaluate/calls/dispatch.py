"""An item of a dict that other code fills, or a function that is picked from a dict at run time."""

from collections.abc import Iterable

import libcst as cst

from sparklint.evaluate import looks
from sparklint.evaluate.calls import lambdas
from sparklint.evaluate.doubts import references
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import CONSTANTS, Entry, Gathered, Key, Table, Unknown, Value
from sparklint.source.location import Site
from sparklint.source.syntax import called_name


def picked(
    owner: Value, key: Key, default: Entry | None, node: cst.BaseExpression, env: Env
) -> Entry | None:
    """Each item that it may be is a path of its own. `node` is where `owner` is written."""
    if isinstance(owner, Gathered) and owner.values:
        pairs = zip((each.value() for each in owner.listed), owner.values, strict=True)
        options = [value for own, value in pairs if _may_equal(own, key)]
    elif isinstance(owner, Table) and isinstance(key, Unknown) and _is_switch(owner, node, env):
        options = list(owner.entries.values())
    else:
        return None
    if not options or (isinstance(key, Unknown) and not _are_callable(options)):
        return None
    env.trial.undecided += key.inputs if isinstance(key, Unknown) else ()
    options += [default] if default else []
    return options[env.choose(node, len(options))]


def _may_equal(one: Value, other: Key) -> bool:
    return one == other or not (isinstance(one, CONSTANTS) and isinstance(other, CONSTANTS))


def _are_callable(entries: Iterable[Entry]) -> bool:
    return all(isinstance(e.value(), Function | Class | lambdas.Lambda) for e in entries)


def _is_switch(table: Table, node: cst.BaseExpression, env: Env) -> bool:
    if table.rest or not table.entries or not _are_callable(table.entries.values()):
        return False
    if env.trial.is_cautious or isinstance(node, cst.Dict):
        return True
    # The search for escapes takes these for all that may be called, and has no doubts to go by.
    if not isinstance(node, cst.Name) or not env.at or references.is_searching(env.trial):
        return False
    variable = references.variable_at(node.value, env.at, env.trial.project)
    uses = references.of_variable(variable, env.trial)
    made = [
        getattr(each.site.statement.parsed.node, "value", None) for each in uses if each.is_store
    ]
    is_written_out = len(made) == 1 and isinstance(made[0], cst.Dict)
    return is_written_out and all(e.is_store or only_looks_into(e.site) for e in uses)


def only_looks_into(site: Site) -> bool:
    above = looks.parent(site)
    if isinstance(above, cst.Subscript):
        return not looks.storing(site._replace(node=above))
    if call := looks.method_call(site):
        return called_name(call) in looks.METHODS
    return looks.is_used_up(site) or isinstance(above, cst.FormattedStringExpression)

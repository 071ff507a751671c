"""How a statement changes a reader, dict, list, schema or config parser in place."""

from dataclasses import replace

import libcst as cst

from sparklint.evaluate import looks, members
from sparklint.evaluate.calls import functions
from sparklint.evaluate.libraries import config_files, reader, spark_types
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Function, Ini
from sparklint.evaluate.scopes import control, flow
from sparklint.evaluate.scopes.events import Event
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    NO_GUESS,
    Arguments,
    Entry,
    Gathered,
    Items,
    Key,
    SparkType,
    Table,
    Unknown,
    Value,
    doubted,
    doubted_entry,
    entry,
    iterated,
    unknown,
)
from sparklint.source.location import Site
from sparklint.source.reader_api import BUILDERS, TERMINALS
from sparklint.source.syntax import called_name, code_of, dotted

CONDITIONAL = (cst.IfExp, cst.BooleanOperation, cst.Lambda, cst.BaseComp)


def is_mutable(value: Value) -> bool:
    return isinstance(value, Reader | Table | Items | SparkType | Ini | Gathered)


def in_doubt(value: Value, why: Unknown) -> Value:
    if isinstance(value, Reader):
        return value.doubting(why)
    if isinstance(value, Table):
        return replace(value.merged(why), doubt=why)
    return doubted(value, why)


def _uses(event: Event) -> list[cst.CSTNode]:
    nodes = event.statement.parsed.parents
    named = (node for node in nodes if dotted(node) == event.name)
    return [node for node in named if getattr(nodes[node], "attr", None) is not node]


def may_change(event: Event, value: Value) -> bool:
    """Judged by syntax alone. Passing the object to a function does not count."""
    if not is_mutable(value):
        return False
    for node in _uses(event):
        start = Site(event.statement, node)
        end = _last_subscript(start)
        call = looks.method_call(end)
        if (end != start and looks.storing(end)) or (call and _is_changing(call, value)):
            return True
    return False


def _last_subscript(site: Site) -> Site:
    """`a[b][c]` for `a`."""
    while isinstance(above := looks.parent(site), cst.Subscript) and above.value is site.node:
        site = site._replace(node=above)
    return site


def _is_changing(call: cst.Call, value: Value) -> bool:
    if isinstance(value, Reader):
        return looks.sets_options(call)
    is_text = isinstance(value, SparkType) and called_name(call) == "json"
    return called_name(call) not in looks.METHODS and not is_text


def changed_by(event: Event, value: Value, env: Env) -> Value:
    """`value` itself if the statement leaves it as it is."""
    parsed = event.statement.parsed
    if parsed.node is None:
        is_print = event.statement.masked.startswith("print")
        why = Unknown(f"`{event.name}` is used in a statement that cannot be parsed")
        return value if is_print else in_doubt(value, why)
    for node in _uses(event):
        changed = _after_use(value, node, control.env_at(env.site(node), env))
        if changed is not value and any(
            isinstance(up, CONDITIONAL) for up in parsed.ancestors(node)
        ):
            changed = in_doubt(changed, Unknown(f"`{event.name}` changes inside an expression"))
        value = changed
    return value


def _after_use(value: Value, node: cst.CSTNode, env: Env) -> Value:
    assert env.at
    parents = env.at.parsed.parents
    parent = parents.get(node)
    if call := looks.method_call(env.site(node)):
        return _still_doubted(_after_method(value, call, env), value, env)
    if isinstance(parent, cst.Subscript) and parent.value is node:
        return _still_doubted(_after_subscript(value, parent, env), value, env)
    if isinstance(parent, cst.Arg) and parent.value is node and not parent.star:
        passed_to = parents[parent]
        if isinstance(passed_to, cst.Call) and isinstance(value, Reader | Table | Items):
            return _after_passing(value, parent, passed_to, env)
    return value


def _still_doubted(changed: Value, before: Value, env: Env) -> Value:
    """Whatever else may change a dict may do so after this change too."""
    why = before.doubt if isinstance(before, Table) and changed is not before else None
    return in_doubt(changed, why) if why and env.trial.is_cautious else changed


def _after_method(value: Value, call: cst.Call, env: Env) -> Value:
    method = called_name(call) or ""
    if isinstance(value, Reader) and method in (*BUILDERS, *TERMINALS):
        if env.trial.skips_options and method in ("option", "options"):
            return _after_use(value, call, env)
        changed = reader.after_call(value, method, functions.arguments(call, env), env.site(call))
        settings = changed.settings[len(value.settings) :]
        is_idle = not any(reader.BEARS_ON_INFERENCE.search(each.key) for each in settings)
        if env.trial.is_for_rules and is_idle and changed.rest is value.rest:
            changed = value
        return _after_use(changed, call, env) if method in BUILDERS else changed
    if not _is_changing(call, value) or isinstance(value, CONSTANTS):
        return value
    arguments = functions.arguments(call, env)
    if isinstance(value, SparkType) and method == "add":
        return _after_use(spark_types.with_field(value, arguments, None), call, env)
    if isinstance(value, Ini):
        return config_files.after_ini_call(value, method, arguments, env)
    if isinstance(value, Table) and method in ("update", "clear", "pop", "setdefault"):
        return _changed_table(value, method, arguments)
    if isinstance(value, Items) and value.kind == "list" and method in ("append", "extend"):
        added = arguments.positional if method == "append" else iterated(arguments.get(0))
        return added if isinstance(added, Unknown) else Items(value.entries + added)
    why = Unknown(f"the value is changed by `.{method}()`")
    return in_doubt(value, why) if isinstance(value, Reader | Table) else why


def _changed_table(table: Table, method: str, arguments: Arguments) -> Table:
    if method == "update":
        return table.merged(members.as_table(arguments))
    if method == "clear":
        return Table()
    key = arguments.get(0, default=Unknown(f"a dict is changed by `.{method}()`"))
    if method == "pop":
        return _with_item(table, key, None)
    if method == "setdefault" and isinstance(key, CONSTANTS) and key in table.entries:
        return table
    default = arguments.find(1) or entry(None)
    return _with_item(table, key, doubted_entry(default, table.rest) if table.rest else default)


def _with_item(table: Table, key: Key, item: Entry | None) -> Table:
    if not isinstance(key, CONSTANTS):
        return table.merged(unknown(key, "a dict's key is not known"))
    entries = {**table.entries, key: item}
    return replace(table, entries={name: kept for name, kept in entries.items() if kept})


def _after_subscript(value: Value, node: cst.Subscript, env: Env) -> Value:
    assert env.at
    end = _last_subscript(env.site(node))
    call = looks.method_call(end)
    if not looks.storing(end) and not (call and called_name(call) not in looks.METHODS):
        return value
    if call and _is_part_unchanging(value, node, env):
        return value
    if not isinstance(value, Table):
        return Unknown(f"`{code_of(node.value)}` is changed in place")
    key = members.subscript_key(node, env)
    if not looks.storing(env.site(node)):
        return _with_item(value, key, entry(_after_use(members.item(value, key), node, env)))
    statement = env.at.parsed.node
    is_whole = looks.storing(end) is looks.parent(end)
    if isinstance(statement, cst.Assign | cst.AnnAssign) and statement.value and is_whole:
        return _with_item(value, key, env.lazily(statement.value, statement))
    why = Unknown(f"`{code_of(node)}` is changed in place")
    return _with_item(value, key, None if isinstance(statement, cst.Del) else entry(why))


def _is_part_unchanging(value: Value, node: cst.Subscript, env: Env) -> bool:
    """Whether `a[b][c]` is text or the like, which no method changes."""
    part = members.item(value, members.subscript_key(node, env))
    above = looks.parent(env.site(node))
    if isinstance(above, cst.Subscript) and above.value is node:
        return _is_part_unchanging(part, above, env)
    return not is_mutable(part) and not (
        isinstance(part, Unknown) and part.guess is NO_GUESS and not part.inputs
    )


def _after_passing(value: Value, argument: cst.Arg, call: cst.Call, env: Env) -> Value:
    assert env.at
    # When cautious, the search for escapes has already put the object in doubt if need be.
    if env.trial.is_cautious or called_name(call) in looks.CALLS | looks.PUTS | looks.MERGES:
        return value
    function = members.callee(call, env)
    if not isinstance(function, Function):
        # A call whose result is thrown away is there for what it does to its arguments.
        is_for_effect = isinstance(env.at.parsed.parents[call], cst.Expr)
        why = Unknown(f"`{code_of(argument.value)}` is passed to `{code_of(call.func)}`")
        return in_doubt(value, why) if is_for_effect else value
    inside = functions.enter(function, functions.arguments(call, env), env, call)
    for name, passed in (inside.frame.arguments or {}).items() if inside else ():
        if inside and passed.site and passed.site.node is argument:
            return flow.value_at(name, inside, lambda: value, same_object=True)
    return value

"""What one statement binds a name to: assignments, loops, definitions, imports and `%run`."""

from functools import partial

import libcst as cst

from sparklint.evaluate import operators
from sparklint.evaluate.calls import classes, functions
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.objects import Class, Function, Instance, OpenFile
from sparklint.evaluate.scopes import control, imports, mutations
from sparklint.evaluate.scopes.events import Event
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import Arguments, Lazy, Thunk, Unknown, Value, doubted, unknown
from sparklint.source.module import Statement
from sparklint.source.reader_api import BUILDERS
from sparklint.source.syntax import called_name, dotted, receiver_of


def bound_by(event: Event, env: Env, target: Statement | None) -> Thunk | None:
    """None if the statement turns out not to bind the name."""
    statement, name = event.statement, event.name
    if statement.keyword == "def":
        return lambda: Function(statement, env.frame)
    if statement.keyword == "class":
        return lambda: Class(statement)
    if statement.keyword in ("import", "from", "%"):
        return imports.bound_by(statement, name, env)
    node = statement.parsed.node
    if isinstance(node, cst.For) and name in control.unpacked(node.target, lambda: None):
        if statement.encloses(target):
            return Lazy(lambda: control.loop_bindings(statement, env)[name]())
        return lambda: Unknown(f"`{name}` is left over from a loop")
    if statement.keyword == "case":
        return lambda: Unknown(f"`{name}` may be set by a `case` pattern")
    if node is None or isinstance(node, cst.Del):
        is_item = isinstance(node, cst.Del) and isinstance(node.target, cst.Subscript)
        why = "is deleted" if node else "is set in a statement that cannot be parsed"
        return None if is_item else lambda: Unknown(f"`{name}` {why}")
    found = _assigned(node, name, env)
    if found and statement.is_among_parameters and statement.scope is None:
        return Lazy(partial(_notebook_parameter, name, found, env))
    cell = statement.code.cell
    if found and cell.may_not_run and not (target and target.code.cell is cell):
        return Lazy(
            lambda: doubted(found(), Unknown(f"`{name}` is set in a cell that may not run"))
        )
    return found


def _notebook_parameter(name: str, default: Thunk, env: Env) -> Value:
    return runtime.given(env, name, "notebook parameter", default())


def _assigned(node: cst.CSTNode, name: str, env: Env) -> Thunk | None:
    pairs: list[tuple[cst.BaseExpression, cst.BaseExpression]] = []
    if isinstance(node, cst.Assign):
        pairs = [(each.target, node.value) for each in node.targets]
    elif isinstance(node, cst.AnnAssign) and node.value:
        pairs = [(node.target, node.value)]
    elif isinstance(node, cst.With):
        pairs = [(item.asname.name, item.item) for item in node.items if item.asname]
    elif isinstance(node, cst.AugAssign) and dotted(node.target) == name:
        symbol, right = type(node.operator).__name__.removesuffix("Assign"), node.value
        return Lazy(lambda: operators.binary(symbol, env.names[name](), env.evaluate(right)))
    assert env.at
    if walruses := named_expressions(name, env.at):
        whole = env.lazily(walruses[-1].value).value
        above = env.at.parsed.ancestors(walruses[-1])
        is_sure = len(walruses) == 1 and env.at.keyword in ("", "if")
        is_sure &= not any(isinstance(each, mutations.CONDITIONAL) for each in above)
        is_sure &= not any(name in control.unpacked(target, whole) for target, _ in pairs)
        why = Unknown(f"`{name}` is set inside an expression")
        return (
            whole if is_sure or not env.trial.is_cautious else Lazy(lambda: doubted(whole(), why))
        )
    for target, value in reversed(pairs):
        whole = env.lazily(value).value
        if isinstance(node, cst.With) and env.trial.is_cautious:
            whole = Lazy(partial(_entered, whole, env))
        if isinstance(target, cst.Tuple | cst.List):
            whole = Lazy(partial(_unpackable, whole, env))
        if found := control.unpacked(target, whole, env).get(name):
            return found
    return None


def named_expressions(name: str, statement: Statement) -> list[cst.NamedExpr]:
    """Each `name := ...`."""
    nodes = statement.parsed.parents if ":=" in statement.masked else ()
    return [
        each for each in nodes if isinstance(each, cst.NamedExpr) and dotted(each.target) == name
    ]


def _entered(manager: Thunk, env: Env) -> Value:
    """What `with manager as name` binds."""
    value = manager()
    if isinstance(value, Instance):
        method = classes.instance_attribute(value, "__enter__", env)
        if isinstance(method, Function):
            return functions.result(method, Arguments(), env, method.statement)
    return (
        value if isinstance(value, OpenFile) else unknown(value, "`with` gives something unknown")
    )


def _unpackable(value: Thunk, env: Env) -> Value:
    return runtime.resolved(value(), env)


def alias_source(event: Event) -> str | None:
    """`b` in `a = b` and `a = b.option(...)`, which give one object a second name."""
    node = event.statement.parsed.node if event.statement.keyword == "" else None
    if not isinstance(node, cst.Assign | cst.AnnAssign) or node.value is None:
        return None
    value = node.value
    while isinstance(value, cst.Call) and called_name(value) in (*BUILDERS, "add"):
        if (receiver := receiver_of(value)) is None:
            break
        value = receiver
    return dotted(value)


def aliases(event: Event) -> set[str]:
    """The names that this statement makes one with the event's own."""
    source = alias_source(event) if "=" in event.statement.flat else None
    node = event.statement.parsed.node if source else None
    if isinstance(node, cst.Assign):
        names = {source, *(dotted(each.target) for each in node.targets)}
    else:
        names = {source, dotted(node.target)} if isinstance(node, cst.AnnAssign) else set()
    return {name for name in names if name} if event.name in names else set()

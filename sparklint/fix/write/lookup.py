"""The lookup rewrite: the read stays as it is, and listed paths get their schema."""

import re
from collections.abc import Sequence

import libcst as cst

from sparklint.edit.imports import mentions_in_sight
from sparklint.edit.lists import grows_too_long, indent_at, line_end
from sparklint.edit.splice import Splice
from sparklint.edit.style import indent_unit, quote_at, quote_in, strings_around
from sparklint.fix.plan.given import Condition, Given, repeated
from sparklint.fix.plan.policy import Plan
from sparklint.fix.write.definitions import FixEditor
from sparklint.fix.write.templates import UNGUARDED, guarded, lookup_template
from sparklint.reads.model import Keyword
from sparklint.schema.text import literal
from sparklint.source.bindings import binds
from sparklint.source.location import Site
from sparklint.source.masking import opening_bracket
from sparklint.source.module import Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name, whole_code

_LONGEST_WHEN = 66
_OPPOSITES: dict[type, cst.BaseCompOp] = {
    cst.Is: cst.IsNot(),
    cst.IsNot: cst.Is(),
    cst.In: cst.NotIn(),
    cst.NotIn: cst.In(),
    cst.Equal: cst.NotEqual(),
    cst.NotEqual: cst.Equal(),
}


def write_lookup(plans: Sequence[Plan], editor: FixEditor) -> None:
    read, table = plans[0].target.site, plans[0].target.read.table
    user = table.statement if table else read.statement
    entries = [_entry(each, user, editor) for each in plans]
    guards = [each.input_guard for each in plans if each.input_guard]
    # Of the guards that differ by format, the first also serves the others.
    guard = min(guards, key=lambda each: each.value, default=None)
    if table:
        _extend(table, entries, editor)
        if guard and (line := _unguarded_line(read)) and line.scope:
            load = re.findall(r"[(,]\s*(\w+)", line.scope.masked)[1]
            code = guarded(editor.definitions.input_guard(line, guard, plans), load)
            editor.add(line, Splice(line.code.cell, line.start, line.end, code))
        return
    name = editor.definitions.table(user, entries)
    checker = editor.definitions.input_guard(user, guard, plans) if guard else None
    function = editor.definitions.function(user, lookup_template(checker))
    for splice in _wrapped(read, function, name, _chain_argument(read, editor.project)):
        editor.add(read.statement, splice)


def _unguarded_line(lookup: Site) -> Statement | None:
    """Of a helper that was written when the script could lose nothing."""
    lines = lookup.statement.module.statements_with(UNGUARDED)
    return next((e for e in lines if e.scope and e.scope.name == called_name(lookup.node)), None)


def _entry(plan: Plan, user: Statement, editor: FixEditor) -> str:
    quote, indent = quote_in(user), indent_unit(user.module)

    def code(value: Keyword | None) -> str:
        return literal(value, quote) if isinstance(value, str) else repr(value)

    guards = {k: False if v == "false" else v for k, v in plan.added_guards.items()}
    proven = [f"{code(key)}: {code(value)}" for key, value in plan.when.items()]
    when = "{" + ", ".join(proven) + "}"
    if len(when) > _LONGEST_WHEN:
        when = "{\n" + "".join(f"{indent * 2}{each},\n" for each in proven) + indent + "}"
    values = {"when": when, "schema": editor.definitions.schema(user, plan)}
    values |= {key: code(value) for key, value in guards.items()}
    lines = "".join(f"{indent}{code(key)}: {value},\n" for key, value in values.items())
    return f"{code(plan.target.key or '')}: {{\n{lines}}}"


def _extend(table: Site, entries: list[str], editor: FixEditor) -> None:
    edit, text = editor.list_of(table), table.statement.code.cell.text
    margin = indent_at(text, edit.items[-1][0] if edit.items else table.statement.start)
    edit.added += [each.replace("\n", f"\n{margin}") for each in entries]


def _wrapped(read: Site, function: str, table: str, chain: str) -> list[Splice]:
    """`reader.csv(path)` becomes `function(table, reader.csv, path)`."""
    statement, (start, end) = read.statement, read.span
    cell, masked = statement.code.cell, statement.code.masked
    opening = opening_bracket(masked, end - 1)
    method_end = len(masked[:opening].rstrip(" \t\n\\"))
    margin = indent_at(cell.text, start)
    inner = margin + indent_unit(statement.module)
    breaks = [at + 1 for at in range(start, end) if masked[at] == "\n"]
    has_own_lines = not masked[opening + 1 : line_end(masked, opening)].strip()
    head, between, tail, deeper = f"{function}({table}, ", "," if has_own_lines else ", ", "", ""
    if breaks and breaks[0] <= opening:
        # The chain becomes one of the arguments, each on lines of its own.
        is_flush = indent_at(cell.text, breaks[0]) == margin
        deeper = inner.removeprefix(margin) if is_flush else ""
        inner = inner if is_flush else indent_at(cell.text, breaks[0])
        head = f"{function}(\n{inner}{table},\n{inner}"
        between, tail = (",", "") if has_own_lines else (f",\n{inner}", f"\n{margin}")
    elif has_own_lines:
        inner = indent_at(cell.text, breaks[0])
        head = f"{function}(\n{inner}{table},\n{inner}"
    elif (
        not breaks and not strings_around(read) and grows_too_long(cell.text, start, [head, chain])
    ):
        head, tail = f"{function}(\n{inner}{table}, ", f"\n{margin}"
        if chain:
            head, between = f"{function}(\n{inner}{table},\n{inner}", f",\n{inner}"
    last = len(masked[: end - 1].rstrip(" \t\n\\").removesuffix(","))
    before_chain = f",\n{inner}" if "\n" in head else ", "
    return [
        Splice(cell, start, start, head),
        Splice(cell, method_end, opening + 1, between),
        *(Splice(cell, at, at, deeper) for at in breaks if masked[at] != "\n"),
        Splice(cell, last, last, chain and before_chain + chain),
        Splice(cell, end - 1, end - 1, tail),
    ]


def _chain_argument(read: Site, project: Project) -> str:
    items = [_chain_item(each, quote_at(read), project) for each in repeated(read, project)]
    return "chain={" + ", ".join(items) + "}" if items else ""


def _chain_item(given: Given, quote: str, project: Project) -> str:
    if given.key is None:
        table = _dict_of(given, project) if given.is_pairs else _operand(given.value)
        item = f"**{table}"
    else:
        key = literal(given.key, quote) if isinstance(given.key, str) else whole_code(given.key)
        item = f"{key}: {whole_code(given.value)}"
        table = f"{{{item}}}"
    tests = " and ".join(_test(each, len(given.conditions) == 1) for each in given.conditions)
    return f"**({table} if {tests} else {{}})" if tests else item


def _dict_of(given: Given, project: Project) -> str:
    pairs, module = whole_code(given.value), given.call.statement.module
    is_shadowed = any(binds(each, "dict") for each in mentions_in_sight("dict", module, project))
    return f"{{key: value for key, value in {pairs}}}" if is_shadowed else f"dict({pairs})"


def _operand(node: cst.BaseExpression) -> str:
    is_tight = node.lpar or isinstance(node, cst.Name | cst.Attribute | cst.Call | cst.Subscript)
    return whole_code(node) if is_tight else f"({whole_code(node)})"


def _opposite(node: cst.BaseExpression) -> cst.BaseExpression | None:
    """Linters object to `not x is None`."""
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
        return node.expression
    if isinstance(node, cst.Comparison) and len(node.comparisons) == 1:
        only = node.comparisons[0]
        if other := _OPPOSITES.get(type(only.operator)):
            return node.with_changes(comparisons=[only.with_changes(operator=other)])
    return None


def _test(condition: Condition, is_alone: bool) -> str:
    node, holds = condition
    if not holds and (opposite := _opposite(node)):
        node, holds = opposite, True
    is_loose = isinstance(node, cst.BooleanOperation) and not (holds and is_alone)
    is_loose |= isinstance(node, cst.IfExp | cst.Lambda)
    return ("" if holds else "not ") + (_operand(node) if is_loose else whole_code(node))

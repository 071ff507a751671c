"""The schemas, tables and functions that a run adds: each once a cell, above its first use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sparklint.edit import import_lines, placement
from sparklint.edit.editor import Editor
from sparklint.edit.imports import Imports
from sparklint.edit.lists import line_end, line_start
from sparklint.edit.readback import refusal
from sparklint.edit.splice import Splice
from sparklint.edit.style import indent_unit, quote_in, usual_quote
from sparklint.fix.plan.empty_input import InputGuard
from sparklint.fix.plan.policy import Plan
from sparklint.fix.plan.stand_ins import may_lack_pyspark
from sparklint.fix.write import naming, templates
from sparklint.fix.write.names import Names, function_meaning
from sparklint.fix.write.schemas_module import OutOfReach, import_name
from sparklint.schema.ddl import ddl, has_ddl
from sparklint.schema.text import StructText, ddl_source
from sparklint.secrets import redact
from sparklint.source.bindings import binds
from sparklint.source.load import parse_source
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project
from sparklint.source.statements import Cut

_SCHEMA, _TABLE, _FUNCTION = range(3)
_ADVICE = "On a mismatch, run `sparklint verify`."
_LONGEST_COMMENT = 88


class _Definition(NamedTuple):
    kind: int
    user: Statement
    text: Callable[[Imports], str | None]
    """None if it only has to be imported."""


class Definitions:
    """Each method gives the name under which `user` can refer to the definition."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.names = Names(project)
        self._in_blocks: dict[placement.Block, dict[str, _Definition]] = defaultdict(dict)
        self._gathered: dict[str, Plan] = {}
        self._moved: list[Statement] = []

    def schema(self, user: Statement, plan: Plan) -> str:
        source = self._gathering_module(user, plan)
        path, schema = next(iter(plan.target.data.values()))[0], plan.proof.schema
        wishes = self._private(
            naming.schema_names(path, plan.target.site.statement, self._project), user
        )
        may_import = _may_import_types(user, self._project)
        meanings: list[object] = [*([schema] if may_import else ()), ddl(schema, plan.conf)]
        plan.name = name = self.names.pick(wishes, None if source else user.module, meanings)
        is_ddl = self._project.config.style == "ddl" and has_ddl(schema)
        if not may_import:
            is_ddl = True
            if not has_ddl(schema):
                raise refusal("the schema needs an import of pyspark, which this file does without")
        elif (present := self.names.meaning_in_sight(name, user.module)) is not None:
            is_ddl = isinstance(present, str)  # Other code may count on its kind.

        def text(imports: Imports) -> str | None:
            if source:
                self._gathered.setdefault(name, plan)
                imports.want(source, name)
                return None
            return _schema_text(name, plan, is_ddl, quote_in(user), user.module, imports)

        return self._add(name, _Definition(_SCHEMA, user, text))

    def table(self, user: Statement, entries: Sequence[str]) -> str:
        name = self.names.pick(self._private(naming.table_names(user), user), user.module, [])
        indent = indent_unit(user.module)
        body = "".join(f"{indent}{line}\n" for each in entries for line in f"{each},".split("\n"))
        return self._add(name, _Definition(_TABLE, user, lambda _: f"{name} = {{\n{body}}}"))

    def input_guard(self, user: Statement, guard: InputGuard, plans: Sequence[Plan]) -> str:
        data = [each for plan in plans for each in plan.proofs]
        version = data[0].job_version or plans[0].proof.spark_version
        columns = [each["name"] for plan in plans for each in plan.proof.schema["fields"]]
        return self.function(user, templates.guard_template(guard, version, data, columns))

    def function(self, user: Statement, template: templates.Template) -> str:
        forms = (
            each.text("f", *types)
            for each in (template, template.with_own_import())
            for types in ((), ("Any", "Any"), ("Any", "DataFrame"))
        )
        wishes = self._private(naming.function_names(template.name), user)
        name = self.names.pick(wishes, user.module, list(map(function_meaning, forms)))

        def text(imports: Imports) -> str:
            form = template.with_own_import()
            if template.needs and imports.can_import(*template.needs):
                imports.want(*template.needs)
                form = template
            code = form.text(name, *_annotations(user.module, imports))
            indent = indent_unit(user.module)
            return re.sub(r"(?m)^(?:    )+", lambda found: indent * (len(found[0]) // 4), code)

        return self._add(name, _Definition(_FUNCTION, user, text))

    def splices(self) -> Iterator[tuple[Module, Splice]]:
        for block, definitions in self._in_blocks.items():
            yield from ((block.code.module, splice) for splice in self._in_block(definitions))
        yield from ((each.module, _removed(each)) for each in dict.fromkeys(self._moved))
        if self._gathered:
            module = self._schemas_module()
            yield from ((module, splice) for splice in self._appended(module))

    def _private(self, wishes: Iterator[str], user: Statement) -> Iterator[str]:
        return (f"_{each}" for each in wishes) if placement.is_marimo(user.module) else wishes

    def _gathering_module(self, user: Statement, plan: Plan) -> str | None:
        path = self._project.config.schemas_module
        if path is None or path == user.module.path:
            return None
        try:
            return import_name(path, user, self._project)
        except OutOfReach as why:
            plan.notes = list(dict.fromkeys([*plan.notes, str(why)]))
            return None

    def _add(self, name: str, definition: _Definition) -> str:
        user = definition.user
        anchor = placement.anchor_for(user)
        block = placement.block_of(anchor)
        # Any definition that already has this name is an equal one.
        present = [each for each in user.module.mentions(name) if binds(each, name)]
        if any(placement.is_in_sight(each, anchor) for each in present):
            return name
        below = (each for each in present if placement.block_of(each) == block)
        self._moved += [each for each in below if _is_movable(each)]
        first = self._in_blocks[block].setdefault(name, definition)
        if user.start < first.user.start:
            self._in_blocks[block][name] = definition
        return name

    def _in_block(self, definitions: dict[str, _Definition]) -> list[Splice]:
        users = (each.user for each in definitions.values())
        first = placement.anchor_for(min(users, key=lambda user: user.start))
        imports = Imports(first, self._project)
        texts: dict[Statement, list[str]] = defaultdict(list)
        for each in sorted(definitions.values(), key=lambda each: each.kind):
            if text := each.text(imports):
                texts[placement.anchor_for(each.user)].append(text)
        splices, homeless = imports.edits()
        if homeless:
            texts[import_lines.first_place(first)].insert(0, _import_block(homeless))
        return splices + [placement.inserted_above(*each) for each in texts.items()]

    def _schemas_module(self) -> Module:
        path = self._project.config.schemas_module
        assert path
        if self._project.exists(path):
            return self._project.module(path)
        return self._project.remember("new module", lambda: Module(parse_source(path, b"")))

    def _appended(self, module: Module) -> list[Splice]:
        code, style = module.codes[-1], self._project.config.style
        text, end = code.cell.text, len(code.cell.text)
        imports = Imports(Statement(code, Cut(end, end, 0, ""), None), self._project)
        quote = usual_quote(module)
        blocks = [
            _schema_text(
                name, plan, style == "ddl" and has_ddl(plan.proof.schema), quote, module, imports
            )
            for name, plan in self._gathered.items()
            if not module.mentions(name)
        ]
        splices, homeless = imports.edits()
        body = "\n\n".join(filter(None, [_import_block(homeless), *blocks]))
        lead = "\n" * (2 - text.endswith("\n")) if text else ""
        return [*splices, Splice(code.cell, end, end, f"{lead}{body}\n")] if body else []


class FixEditor(Editor):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.definitions = Definitions(project)

    def files(self, first: Iterable[tuple[Module, Splice]] = ()) -> dict[Path, bytes]:
        return super().files([*first, *self.definitions.splices()])


def _may_import_types(user: Statement, project: Project) -> bool:
    is_stubbed = may_lack_pyspark(user.module, project) and "sql.types" not in user.module.text
    return placement.may_import_pyspark(user, project) and not is_stubbed


def _schema_text(
    name: str, plan: Plan, is_ddl: bool, quote: str, module: Module, imports: Imports
) -> str:
    schema, indent = plan.proof.schema, indent_unit(module)
    if is_ddl:
        value = ddl_source(schema, quote, indent, plan.conf)
    else:
        value = StructText(quote, indent, imports.qualify).type(schema)
    return f"{_comment(plan)}\n{name} = {value}"


def _comment(plan: Plan) -> str:
    """For whoever is on call. The path is cut to what no tool could take for a directive."""
    opening = "# Inferred from a sample of " if plan.proof.unproven else "# Inferred from "
    path = redact(plan.target.key or next(iter(plan.target.data.values()))[0]).rstrip("/")
    path = re.sub(r"\[(.)\]|\[0-9\]", lambda found: found[1] or "?", path)
    path = re.sub(
        r"[^\w./*?=@-]|(?<=coding)=|(?<=no)q(?=a)", "_", path.rpartition("://")[2], flags=re.I
    )
    room = _LONGEST_COMMENT - len(f"{opening}. {_ADVICE}")
    parts = (re.sub(r"(?:/[\d?*_-]+)+$", "", path) or path).split("/")[-2:]
    origin = "/".join(parts) if len("/".join(parts)) <= room else parts[-1][-room:]
    return f"{opening}{origin}. {_ADVICE}"


def _annotations(module: Module, imports: Imports) -> tuple[str, ...]:
    """The types of anything and of a frame, in a file that has annotations."""
    headers = (each for each in module.mentions("def") if each.keyword == "def")
    is_annotated = any(re.search(r"->|\w\s*:[^:]+:$", each.masked) for each in headers)
    if not is_annotated or not imports.can_import("typing", "Any"):
        return ()
    imports.want("typing", "Any")
    has_frame = any(
        imports.has(each, "DataFrame") for each in ("pyspark.sql", "pyspark.sql.dataframe")
    )
    return "Any", "DataFrame" if has_frame else "Any"


def _import_block(lines: list[str]) -> str:
    return "\n\n".join(
        "\n".join(section) for _, section in groupby(lines, import_lines.is_standard)
    )


def _is_movable(definition: Statement) -> bool:
    """One that holds a comment, or shares its line, is defined a second time instead."""
    text = definition.code.cell.text
    lines = text[line_start(text, definition.start) : line_end(text, definition.end)]
    return definition.keyword != "from" and lines.strip() == definition.text and "#" not in lines


def _removed(definition: Statement) -> Splice:
    """With our comment above it, and the blank lines below."""
    cell = definition.code.cell
    start = line_start(cell.text, definition.start)
    above = line_start(cell.text, max(start - 1, 0))
    end = max(each.end for each in (definition, *definition.descendants()))
    blank = re.compile(r"(?:[ \t]*\n)*").match(cell.text, end)
    start = above if _ADVICE in cell.text[above:start] else start
    return Splice(cell, start, blank.end() if blank else end, "")

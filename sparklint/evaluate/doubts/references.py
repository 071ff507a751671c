"""The expressions in the project that may mean a variable or an attribute. Tests are left out."""

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from sparklint.discovery import is_test
from sparklint.evaluate import looks, members
from sparklint.evaluate.calls import callers, classes
from sparklint.evaluate.doubts import reflection
from sparklint.evaluate.doubts.trail import Reference, Variable
from sparklint.evaluate.explore import explore
from sparklint.evaluate.objects import Class, Instance, Package
from sparklint.evaluate.scopes import control, names
from sparklint.evaluate.trial import Trial
from sparklint.evaluate.values import Unknown, Value
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement, word_offsets
from sparklint.source.project import Project
from sparklint.source.usage import View, share_names, users_of, views_of

_DECLARATIONS = ("import", "from", "global", "nonlocal", "%")


def variable_at(name: str, statement: Statement, project: Project) -> Variable:
    """What `name` means in a statement."""
    scope = statement.scope
    while scope and not (
        (scope.keyword == "def" or scope is statement.scope)
        and names.is_local(name, scope, project)
    ):
        scope = scope.scope
    return Variable(name, statement.module, scope)


def of_definition(definition: Statement, trial: Trial) -> list[Reference]:
    return of_variable(variable_at(definition.name, definition, trial.project), trial)


def of_variable(variable: Variable, trial: Trial) -> list[Reference]:
    def find() -> list[Reference]:
        _searches(trial).append(variable)
        try:
            return list(_of_variable(variable, trial))
        finally:
            _searches(trial).pop()

    return trial.project.remember(("references", variable), find)


def is_searching(trial: Trial) -> bool:
    """A search evaluates code, and that must not start the same search again."""
    return bool(_searches(trial))


def _searches(trial: Trial) -> list[Variable]:
    return trial.project.remember("searches", list)


def _of_variable(variable: Variable, trial: Trial) -> Iterator[Reference]:
    name, module, scope = variable
    if scope is None:
        yield from _of_global(name, module, trial)
        return
    for each in _written(name, (s for s in scope.descendants() if name in s.text)):
        if not each.receiver and variable_at(name, each.site.statement, trial.project) == variable:
            yield each
    if variable.is_local:
        inside = reflection.in_module(module, trial.project)
        yield from (
            e for e in inside if scope.encloses(e.site.statement) and not looks.parent(e.site)
        )
    else:
        yield from of_attribute(name, Class(scope), trial)


def _of_global(name: str, home: Module, trial: Trial) -> Iterator[Reference]:
    project = trial.project
    views = [view for view in views_of(name, home, project) if _counts(view.module, home, project)]
    holders = {view.module for view in views if view.is_bare}
    if not holders.isdisjoint(imported_by_name(trial)):
        others = (e for e in project.modules_with(name) if _counts(e, home, project))
        views += [
            view
            for each in others
            if (view := View(each, name, False)) not in views and each not in holders
        ]

    def may_be_holder(each: Reference) -> bool:
        statement = each.site.statement
        is_by_name = _finds_module(statement)
        return any(
            (isinstance(value, Package) and value.place in holders)
            or (
                _is_anything(value)
                and (is_by_name or (each.is_named and statement.module is not home))
            )
            for value in receivers(each, trial)
        )

    for module, word, is_bare in views:
        for each in _written(word, module.statements_with(word)):
            if each.receiver:
                if may_be_holder(each):
                    yield each
            elif is_bare:
                scope = variable_at(word, each.site.statement, project).scope
                if scope is None or scope.keyword == "class":
                    yield each
    for each in _reflected(name, home, project):
        if may_be_holder(each) if each.receiver else each.site.statement.module in holders:
            yield each


def imported_by_name(trial: Trial) -> set[Module]:
    """What `import_module` may give. Such a module can go by any name, in any file."""
    project, word = trial.project, "import_module"

    def find() -> set[Module]:
        modules = (e for e in project.modules_with(word) if not is_test(e.path, project.root))
        lines = (each for module in modules for each in module.mentions(word))
        calls = (Site(each, call) for each in lines for call in each.parsed.calls(word))
        found = (value for each in calls for value in roughly(each, trial, with_callers=True))
        return {e.place for e in found if isinstance(e, Package) and isinstance(e.place, Module)}

    return project.remember("imported by name", find)


def may_be_set_from_afar(name: str, home: Module, trial: Trial) -> bool:
    """A quick test of a global, which spares most of them the search for who can see them."""
    project = trial.project

    def is_stored() -> bool:
        near = (
            each
            for each in project.modules_with(name)
            if re.search(rf"\.\s*{name}\b|global", each.text)
        )
        found = [each for module in near for each in module.mentions(name)]
        dotted = (each for each in found if re.search(rf"\.\s*{name}\b", each.masked))
        return any(each.keyword == "global" for each in found) or any(
            each.is_store and each.receiver for each in _written(name, dotted)
        )

    def may_reach(each: Reference) -> bool:
        module = each.site.statement.module
        if each.receiver:
            is_module = any(isinstance(value, Package) for value in receivers(each, trial))
            return is_module or each.is_named or _finds_module(each.site.statement)
        return module is home or (home.is_notebook and share_names(module, home, project))

    return project.remember(("stored", name), is_stored) or any(
        each.is_store and may_reach(each) for each in _reflected(name, home, project)
    )


def _finds_module(statement: Statement) -> bool:
    """As in `sys.modules[name]` and `import_module(name)`."""
    return "modules[" in statement.masked or "import" in statement.masked


def of_attribute(name: str, owner: Class, trial: Trial) -> list[Reference]:
    """On the class, on a class that it shares a subclass with, or on an instance of either."""
    project, home = trial.project, owner.statement.module

    def may_be_owner(each: Reference) -> bool:
        is_near = each.is_named or owner.statement.name in each.site.statement.module.text
        return any(
            is_related(value, owner, trial) or (is_near and _is_anything(value))
            for value in receivers(each, trial)
        )

    def find() -> list[Reference]:
        holder = next(iter(owner.statement.children), owner.statement)
        # The fields of f-strings are text to the search for users.
        formatted = (s for m in project.modules_with(name) for s in _formatting(name, m))
        statements = dict.fromkeys([*users_of(f"self.{name}", holder, project), *formatted])
        written = _written(name, (s for s in statements if _counts(s.module, home, project)))
        found = [*written, *_reflected(name, home, project)]
        return [each for each in found if each.receiver and may_be_owner(each)]

    return project.remember(("attribute references", name, owner), find)


def _formatting(name: str, module: Module) -> list[Statement]:
    return [each for each in module.statements_with(f".{name}") if "{" in each.text]


def _reflected(name: str, home: Module, project: Project) -> Iterator[Reference]:
    def find() -> list[Module]:
        return [
            each for each in reflection.modules(project) if not is_test(each.path, project.root)
        ]

    for module in dict.fromkeys([home, *project.remember("reflecting modules", find)]):
        yield from reflection.in_module(module, project, name)


def _counts(module: Module, home: Module, project: Project) -> bool:
    return module is home or not is_test(module.path, project.root)


def _written(name: str, statements: Iterable[Statement]) -> Iterator[Reference]:
    for statement in statements:
        if statement.keyword in _DECLARATIONS or not any(
            True for _ in word_offsets(statement.text, name)
        ):
            continue
        parsed = statement.parsed
        if parsed.node is None and any(True for _ in word_offsets(statement.masked, name)):
            yield Reference(Site(statement, cst.Name(name)))
        for node, above in parsed.parents.items():
            if not isinstance(node, cst.Name) or node.value != name or is_label(node, above):
                continue
            if any(isinstance(each, cst.Annotation) for each in parsed.ancestors(node)):
                continue
            if isinstance(above, cst.Attribute) and above.attr is node:
                site = Site(statement, above)
                yield Reference(site, bool(looks.storing(site)), above.value)
            else:
                site = Site(statement, node)
                yield Reference(site, bool(looks.storing(site)))


def is_label(node: cst.CSTNode, above: cst.CSTNode) -> bool:
    if isinstance(above, cst.Param | cst.FunctionDef | cst.ClassDef):
        return above.name is node
    return isinstance(above, cst.Arg) and above.keyword is node


def receivers(reference: Reference, trial: Trial) -> list[Value]:
    assert reference.receiver
    return roughly(reference.site._replace(node=reference.receiver), trial)


def roughly(
    site: Site, outer: Trial, as_callee: bool = False, with_callers: bool = False
) -> list[Value]:
    """What an expression may be, or what a call may call, without doubts."""

    def run(trial: Trial) -> tuple[Value]:
        trial.follows_callers = with_callers
        env = control.env_at(site, trial.before(site.statement))
        if as_callee and isinstance(site.node, cst.Call):
            return (members.callee(site.node, env),)
        assert isinstance(site.node, cst.BaseExpression)
        return (env.evaluate(site.node),)

    def find() -> list[Value]:
        found = explore(outer.project, outer.evaluator, run, is_brief=True)
        values = [each[0] for each in found.results]
        is_whole = values and not any(found.is_partial)
        return values if is_whole else [*values, Unknown("there are too many paths")]

    return outer.project.remember(("roughly", site, as_callee, with_callers), find)


def _is_anything(value: Value) -> bool:
    """None is a placeholder, and a collection of inputs is no object of the project's."""
    return value is None or (isinstance(value, Unknown) and not value.member)


def is_related(value: Value, owner: Class, trial: Trial) -> bool:
    other = value.of if isinstance(value, Instance) else value
    return isinstance(other, Class) and any(
        owner in ancestry(each, trial) for each in (other, *callers.subclasses(other, trial))
    )


def ancestry(owner: Class, outer: Trial) -> list[Class]:
    """The class and every class that it inherits from on some path."""

    def run(trial: Trial) -> list[Class]:
        trial.follows_callers = False
        return classes.lineage(owner, trial)

    def find() -> list[Class]:
        found = explore(outer.project, outer.evaluator, run, is_brief=True).results
        return list(dict.fromkeys(each for lineage in found for each in lineage))

    return outer.project.remember(("ancestry", owner), find)


def methods(owner: Class, trial: Trial) -> list[Statement]:
    """Its own and those that it inherits, overridden or not."""

    def find() -> list[Statement]:
        bodies = (each.statement for each in ancestry(owner, trial))
        return [s for b in bodies for s in b.descendants() if s.keyword == "def" and s.scope is b]

    return trial.project.remember(("methods", owner), find)

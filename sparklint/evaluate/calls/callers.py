"""Searches the project for the calls to a function, and for the subclasses of a class."""

import re
from collections.abc import Iterator
from pathlib import Path

import libcst as cst

from sparklint.evaluate import members
from sparklint.evaluate.budget import FOR_RULES, OverBudget
from sparklint.evaluate.calls import classes, handed
from sparklint.evaluate.explore import explore
from sparklint.evaluate.objects import Class, Function
from sparklint.evaluate.scopes import control
from sparklint.evaluate.trial import Trial
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project
from sparklint.source.syntax import called_name, dotted
from sparklint.source.usage import View, assigned_name, subclass_headers, uses_of, views_of


def mentions_of(definition: Statement, project: Project) -> list[Statement]:
    """Statements that may call it, going by their text. For `__init__`, calls to its class."""
    return project.remember(
        ("mentions", definition), lambda: _mentions(_called(definition), project)
    )


def _called(definition: Statement) -> Statement:
    is_initialiser = definition.name == "__init__" and definition.scope
    return definition.scope if is_initialiser and definition.scope else definition


def _mentions(definition: Statement, project: Project) -> list[Statement]:
    found = _spellings(definition, project).items()
    calls = (_calling(word, module, project) for module, words in found for word in words)
    return list(dict.fromkeys(statement for statements in calls for statement in statements))


def _spellings(definition: Statement, project: Project) -> dict[Module, list[str]]:
    """The modules that may call it, its own first, each with the words that it would use."""

    def find() -> dict[Module, list[str]]:
        name, own, owner = definition.name, definition.module, definition.scope
        found = {own: [name]}
        if not owner:
            for module, word, _ in sorted(views_of(name, own, project), key=_by_path):
                found[module] = list(dict.fromkeys([*found.get(module, []), word]))
        elif owner.keyword == "class":
            others = [each for each in project.modules_with(name) if each is not own]
            found |= {each: [name] for each in others if _is_near_instance(each, owner, project)}
        return found

    return project.remember(("spellings", definition), find)


def _by_path(view: View) -> Path:
    return view.module.path


def _is_near_instance(module: Module, owner: Statement, project: Project) -> bool:
    """Whether it names the class, a subclass, a global instance or a function that builds one.

    Elsewhere, evaluation could not tell that an object is an instance.
    """

    def handles() -> set[str]:
        found = set()
        for statement, word in uses_of(owner.name, owner.module, project):
            scope = statement.scope
            found.add(word)
            if statement.keyword == "class":
                found.add(statement.name)
            elif not scope and (name := assigned_name(statement)):
                found.add(name.partition(".")[0])
                # A factory may pick the class from a dict.
                users = statement.module.mentions(name) if "{" in statement.masked else ()
                found |= {_outermost(each).name for each in users if each.scope}
            elif scope and (f"{word}(" in statement.masked or "{" in statement.masked):
                found.add(_outermost(statement).name)
        return found

    return owner.name in module.text or any(
        each in module.text for each in project.remember(("handles", owner), handles)
    )


def _outermost(statement: Statement) -> Statement:
    return _outermost(statement.scope) if statement.scope else statement


def _calling(word: str, module: Module, project: Project) -> list[Statement]:
    def find() -> list[Statement]:
        call = rf"{word}(?<!def {word})\s*\("
        is_used = re.compile(rf"{call}|(?:\w\(|target=)\s*(?:\w+\.)*{word}\s*[,)]").search
        return [
            statement
            for statement in (module.mentions(word) if is_used(module.text) else ())
            if statement.keyword != "%" and is_used(statement.masked)
            if not re.search(rf"\.(?:read|write)(?:Stream)?\b(?!\()[^,=]*\.{call}", statement.flat)
        ]

    return project.remember(("calling", word, module), find)


def calls_in(statement: Statement, definition: Statement, trial: Trial) -> list[Site]:
    called = _called(definition)
    words = _spellings(called, trial.project).get(statement.module, [called.name])

    def resolve() -> list[tuple[Site, set[Statement]]]:
        calls = (each for each in statement.parsed.parents if _names(each, words))
        return [(site, _targets(site, trial)) for site in (Site(statement, each) for each in calls)]

    found = trial.project.remember(("calls", statement, *words), resolve)
    return [site for site, targets in found if called in targets]


def _names(node: cst.CSTNode, words: list[str]) -> bool:
    if not isinstance(node, cst.Call):
        return False
    found = handed.handed_in(node)
    name = found and (dotted(found.function) or "").rpartition(".")[2]
    return called_name(node) in words or name in words


def calls_to(definition: Statement, trial: Trial) -> Iterator[Site]:
    for statement in mentions_of(definition, trial.project):
        yield from calls_in(statement, definition, trial)


def may_call(site: Site, definition: Statement, trial: Trial) -> bool:
    """Also follows the callers of the code at `site`, which costs too much for every call."""

    def find() -> set[Statement]:
        try:
            with trial.budget.limited(FOR_RULES):
                return _targets(site, trial, follows_callers=True)
        except OverBudget:
            return set()

    return definition in trial.project.remember(("targets", site), find)


def _targets(site: Site, outer: Trial, follows_callers: bool = False) -> set[Statement]:
    def targets(trial: Trial) -> list[Statement]:
        assert isinstance(site.node, cst.Call)
        trial.follows_callers = follows_callers
        env = control.env_at(site, trial.before(site.statement))
        found = members.callee(site.node, env), handed.function_run_by(site.node, env)
        return [each.statement for each in found if isinstance(each, Function | Class)]

    found = explore(outer.project, outer.evaluator, targets).results
    return {each for statements in found for each in statements}


def subclasses(base: Class, outer: Trial) -> list[Class]:
    project = outer.project
    return project.remember(("subclasses", base), lambda: _subclasses(base, project, outer))


def _subclasses(base: Class, project: Project, outer: Trial) -> list[Class]:
    trial = Trial(project, outer.evaluator, (), outer.steps_left, follows_callers=False)
    found = [base]
    for parent in found:
        headers = map(Class, subclass_headers(parent.statement, project))
        found += [
            each for each in headers if each not in found and parent in classes.lineage(each, trial)
        ]
    return found[1:]

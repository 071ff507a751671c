"""Names that come from other files, through `import` or `%run`."""

import re
from pathlib import Path

import libcst as cst

from sparklint.evaluate.constants import compute
from sparklint.evaluate.doubts import interference, references
from sparklint.evaluate.holes import Pattern
from sparklint.evaluate.libraries import runtime
from sparklint.evaluate.libraries.reader import Reader
from sparklint.evaluate.objects import Package
from sparklint.evaluate.scopes import names
from sparklint.evaluate.trial import Env
from sparklint.evaluate.values import (
    CONSTANTS,
    External,
    Items,
    Lazy,
    Table,
    Thunk,
    Unknown,
    Value,
    unknown,
)
from sparklint.source.dependencies import import_target, run_target
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project
from sparklint.source.syntax import dotted

_MAX_FITTING = 100


def bound_by(statement: Statement, name: str, env: Env) -> Thunk | None:
    project = env.trial.project
    if statement.keyword == "%":
        target = run_target(statement, project)
        return _from_wildcard(target, name, env) if target else _after_unseen_run(name, env)
    node = statement.parsed.node
    if isinstance(node, cst.Import):
        for alias in node.names:
            full = dotted(alias.name) or ""
            if name == (alias.evaluated_alias or full.partition(".")[0]):
                return _imported(full, name if not alias.asname else full, statement, project)
    if isinstance(node, cst.ImportFrom):
        source = (node.module and dotted(node.module)) or ""
        found = Lazy(lambda: _module(source, len(node.relative), statement.module, project))
        if isinstance(node.names, cst.ImportStar):
            return _from_star(found(), name, env) or _after_unseen_star(found(), name, env)
        for alias in node.names:
            if name == (alias.evaluated_alias or alias.evaluated_name):
                return Lazy(lambda: member(found(), alias.evaluated_name, env))  # noqa: B023
    return None


def _after_unseen_run(name: str, env: Env) -> Thunk | None:
    """A notebook that is not in the project may set any variable again."""
    before = env.names[name]()
    if not isinstance(before, (*CONSTANTS, Table, Items)):
        return None
    return Lazy(
        lambda: runtime.given(
            env, name, "variable that a `%run` outside the project may set", before
        )
    )


def _after_unseen_star(source: Value, name: str, env: Env) -> Thunk | None:
    """A library's names may replace the job's own."""
    if not env.trial.is_cautious or not isinstance(source, External):
        return None
    before = env.names[name]()
    if source.name.partition(".")[0] in ("pyspark", "awsglue", "delta", "typing"):
        return None
    if not isinstance(before, (*CONSTANTS, Table, Items, Reader)):
        return None
    doubt = interference.Doubt(Unknown(f"`from {source.name} import *` may set `{name}` again"))
    return Lazy(lambda: doubt.cast_on(before, env.trial))


def _imported(full: str, bound: str, statement: Statement, project: Project) -> Lazy:
    def find() -> Value:
        # `import a.b` binds `a`, and it is `a.b` that shows which `a` is meant.
        found = _module(full, 0, statement.module, project)
        if bound == full or not isinstance(found, Package):
            return found if bound == full else External(bound)
        folder = _folder(found.place) or found.place.path.with_suffix("")  # type: ignore[union-attr]
        return Package(project.submodule(folder.parents[full.count(".")], [bound]) or folder)

    return Lazy(find)


def _module(name: str, level: int, importer: Module, project: Project) -> Package | External:
    place = import_target(name, level, importer, project)
    return Package(place) if place else External(name)


def by_name(name: Value, package: Value, call: cst.Call, env: Env) -> Value:
    """What `import_module` gives."""
    found = _named(name, package, call, env)
    if not env.trial.is_cautious or not isinstance(found, Package):
        return found
    # Otherwise the search for who changes the module would miss what this import leads to.
    is_seen = found.place in references.imported_by_name(env.trial)
    return found if is_seen else Unknown("a module is imported in a way that is not followed")


def _named(name: Value, package: Value, call: cst.Call, env: Env) -> Value:
    """A name with holes may be any module of its package that fits."""
    if isinstance(package, str) and isinstance(name, str | Unknown):
        name = compute(lambda text: re.sub(r"^\.(?!\.)", f"{package}.", text), name)
    importer, project = env.frame.module, env.trial.project
    if isinstance(name, str) and not name.startswith("."):
        return _module(name, 0, importer, project)
    why = unknown(name, "the name of a module is not known")
    fitting = _fitting(why.pattern, importer, project) if why.pattern else []
    if not fitting:
        return Unknown(why.reason, why.inputs)
    env.trial.undecided += why.inputs
    chosen = fitting[env.choose(call, len(fitting))]
    env.trial.picked_modules.add(chosen)
    return Package(chosen)


def _fitting(name: Pattern, importer: Module, project: Project) -> list[Module]:
    start = name.parts[0]
    above = start.rpartition(".")[0] if isinstance(start, str) else ""
    place = import_target(above, 0, importer, project) if above[:1].isidentifier() else None
    folder = _folder(place) if place else None
    if folder is None:
        return []
    fits = re.compile(name.filled(lambda *_: ".+", re.escape)).fullmatch
    files = (e for e in sorted(project.files) if e.suffix == ".py" and e.is_relative_to(folder))
    places = {
        each: ".".join((above, *each.relative_to(folder).with_suffix("").parts)) for each in files
    }
    found = [file for file, full in places.items() if fits(full.removesuffix(".__init__"))]
    return [project.module(each) for each in found] if len(found) <= _MAX_FITTING else []


def _folder(place: Module | Path) -> Path | None:
    if isinstance(place, Path):
        return place
    return place.path.parent if place.path.name == "__init__.py" else None


def member(owner: Value, name: str, env: Env) -> Value:
    if isinstance(owner, External):
        return External(f"{owner.name}.{name}")
    assert isinstance(owner, Package)
    folder = _folder(owner.place)
    inner = env.trial.project.submodule(folder, [name]) if folder else None
    defined = _from_wildcard(owner.place, name, env) if isinstance(owner.place, Module) else None
    value = defined() if defined else Unknown(f"`{name}` is not found where it is imported from")
    return Package(inner) if inner and isinstance(value, Unknown) else value


def _from_star(source: Value, name: str, env: Env) -> Thunk | None:
    # Some PySpark versions also export types from `functions`, and notebooks lean on that.
    if source in (External("pyspark.sql.types"), External("pyspark.sql.functions")):
        is_type = name.endswith("Type") or name == "StructField"
        return (lambda: External(f"pyspark.sql.types.{name}")) if is_type else None
    if not isinstance(source, Package) or not isinstance(source.place, Module):
        return None
    exported = names.defined_in(source.place, "__all__", env)
    if exported is names.UNBOUND:
        return None if name.startswith("_") else _from_wildcard(source.place, name, env)
    is_listed = any(
        re.search(rf"['\"]{name}['\"]", each.text) for each in source.place.mentions("__all__")
    )
    return _from_wildcard(source.place, name, env) if is_listed else None


def _from_wildcard(module: Module | None, name: str, env: Env) -> Thunk | None:
    value = names.defined_in(module, name, env) if module else names.UNBOUND
    if isinstance(value, Reader):
        value = value.shared()
    return None if value is names.UNBOUND else lambda: value

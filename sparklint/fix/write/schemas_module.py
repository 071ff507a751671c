"""How a job can import the module that `--schemas-module` names, if it can."""

import os
import re
import sys
from itertools import takewhile
from pathlib import Path

from sparklint.discovery import shown
from sparklint.edit.placement import anchor_for, is_marimo, may_import_pyspark
from sparklint.fix.plan.reflection import listing_names
from sparklint.reads.program import dependencies_of
from sparklint.source.dependencies import Import, dependencies, import_target, imports, imports_in
from sparklint.source.loaders import Loading, loaders, loaders_of
from sparklint.source.location import line_name
from sparklint.source.module import Module, Statement
from sparklint.source.namespaces import closure
from sparklint.source.passages import Passage, passages_with
from sparklint.source.project import Project

_BUILDS = re.compile(r"\w+Type|StructField|add|dict|list|tuple|join|fromJson|loads|getLogger")
_SHIPS = re.compile(
    r"(?i:py.?files?|py.modules|deploy.?mode)|(?m:^\s*(?:COPY|ADD)\s)|\b(?:zip|s?cp) "
)
_SHIPS_WORDS = ("pyfile", "py-", "py_", "deploy", "copy ", "add ", "zip ", "cp ")


class OutOfReach(Exception):
    """The message says why the schema stays beside its read."""


def import_name(path: Path, user: Statement, project: Project) -> str:
    """A name for `path` that surely resolves where `user` runs. Raises OutOfReach."""
    importer = user.module
    if is_marimo(importer) or not may_import_pyspark(user, project):
        raise _beside(path, "this file can be imported without pyspark today")
    if project.exists(path):
        _refuse_other_uses(project.module(path), importer, project)
    elif finders := loaders(Loading.WHOLE_FOLDER, project):
        raise _beside(path, f"{line_name(finders[0])} may take a new module for one of its own")
    opening = path.with_name("__init__.py")
    is_named = project.exists(opening) and project.module(opening).mentions(path.stem)
    if is_named and not project.exists(path):
        raise _beside(path, "its package has something else of that name")
    if path.with_suffix("").is_dir():
        raise _beside(path, "a folder has the same name")
    if runners := loaders_of(importer, Loading.BY_PATH, project):
        raise _beside(path, f"{line_name(runners[0])} may run this file by its path")
    if shipper := _shipping_by_name(importer, path, project):
        raise _beside(path, f"{shown(shipper)} may ship this file without it")
    root = _source_root(path)
    for base in (root, *root.parents):
        parts = path.relative_to(base).with_suffix("").parts
        is_importable = (
            all(map(str.isidentifier, parts)) and parts[0] not in sys.stdlib_module_names
        )
        if is_importable and _is_on_the_path(base, parts[0], user, project):
            _refuse_namesake(path, base, parts[0], project)
            _refuse_new_packages(path, base, importer, project)
            return ".".join(parts).removesuffix(".__init__")
        if base == project.root:
            break
    if relative := _relative_name(path, user):
        _refuse_new_packages(path, root, importer, project)
        return relative
    raise _beside(path, "nothing shows that this file can import from there when it runs")


def _shipping_by_name(module: Module, schemas: Path, project: Project) -> Path | None:
    """A file that lists what is deployed, and has the module but not the schemas."""

    def find() -> list[Passage]:
        found = passages_with(_SHIPS_WORDS, project)
        return [each for each in found if _SHIPS.search(each.text)]

    def names(path: Path, passage: Passage) -> bool:
        stem = re.escape(path.stem)
        spelt = rf"""\b{stem}\.(?:py|__file__)\b|["']{stem}["']|py_modules *=[\w\s,]*\b{stem}\b"""
        return bool(re.search(spelt, passage.text))

    lists = project.remember("shipping lists", find)
    return next((e.path for e in lists if names(module.path, e) and not names(schemas, e)), None)


def _loaded_with(module: Module, project: Project) -> list[Module]:
    return closure(module, lambda each: dependencies_of(each, project))


def _refuse_other_uses(schemas: Module, importer: Module, project: Project) -> None:
    """For a module that is there already."""
    path, used = schemas.path, _loaded_with(schemas, project)
    if importer in used:
        raise _beside(path, "the two would import each other")
    if listing_names(schemas, project, by="getattr|hasattr"):
        raise _beside(path, "code looks up names in that module as it runs")
    loaded = _loaded_with(importer, project)
    for new in used:
        top_level = (each for code in new.codes for each in code.statements if not each.scope)
        if new not in loaded and not all(map(_only_defines, top_level)):
            raise _beside(path, "importing that module does more than define schemas")
    if schemas not in loaded:
        known = {each.source.partition(".")[0] for m in loaded for each in imports(m, project)}
        for source, level, _, _ in imports(schemas, project):
            library = source.partition(".")[0]
            is_there = library in {*known, *sys.stdlib_module_names, "pyspark"}
            if not is_there and import_target(source, level, schemas, project) is None:
                raise _beside(path, f"that module needs {library}, which this job does without")
    if "pyspark" not in schemas.text:
        for other in project.modules_with(path.stem):
            is_light = other is not importer and "spark" not in other.text.lower()
            if is_light and schemas in dependencies(other, project):
                raise _beside(path, f"{shown(other.path)} imports it, perhaps without pyspark")


def _refuse_new_packages(path: Path, base: Path, importer: Module, project: Project) -> None:
    """Importing a module runs the `__init__.py` of each package above it."""
    used = [each.path for each in dependencies(importer, project)]
    for folder in takewhile(lambda each: each != base, path.parents):
        opening = folder / "__init__.py"
        is_run = any(each.is_relative_to(folder) for each in (importer.path, *used))
        if not is_run and opening != path and project.exists(opening):
            codes = project.module(opening).codes
            if not all(_is_inert(each) for code in codes for each in code.statements):
                raise _beside(path, f"importing it would run {shown(opening)}")


def _is_inert(statement: Statement) -> bool:
    is_import = statement.keyword in ("import", "from")
    return bool(statement.scope) or (not is_import and _only_defines(statement))


def _only_defines(statement: Statement) -> bool:
    if statement.keyword in ("def", "class", "import", "from"):
        return True
    calls = re.findall(r"(\w+)\s*\(", statement.masked)
    return not re.search(r"environ|argv", statement.masked) and all(map(_BUILDS.fullmatch, calls))


def _refuse_namesake(path: Path, base: Path, top: str, project: Project) -> None:
    """Which of two modules of one name is imported depends on `sys.path`."""
    twins = (
        each
        for each in project.files
        if each.stem == top or (each.name == "__init__.py" and each.parent.name == top)
        if _source_root(each) != base and (each.stem != top or _source_root(each) == each.parent)
    )
    twin = next(twins, None)
    if twin and any("sys.path" in each.text for each in project.modules_with("sys")):
        raise _beside(path, f"{shown(twin)} has the same name, and code changes sys.path")


def _beside(path: Path, why: str) -> OutOfReach:
    return OutOfReach(f"the schema stays beside the read and not in {shown(path)}, as {why}")


def _source_root(path: Path) -> Path:
    base = path.parent
    while os.path.exists(base / "__init__.py"):
        base = base.parent
    return base


def _imports_that_ran(user: Statement) -> list[Import]:
    """Surely, by the time that a new import would."""
    anchor = anchor_for(user)
    found = (each for each in user.module.mentions("import") if each.order < anchor.order)
    return [one for e in found if e.parent in (None, anchor.parent) for one in imports_in(e.masked)]


def _relative_name(path: Path, user: Statement) -> str | None:
    """It goes up no further than the file's own relative imports do."""
    deepest = max((each.level for each in _imports_that_ran(user)), default=0)
    for level, package in enumerate(list(user.module.path.parents)[:deepest], 1):
        if path.is_relative_to(package):
            parts = path.relative_to(package).with_suffix("").parts
            is_name = all(map(str.isidentifier, parts)) and parts[-1] != "__init__"
            return "." * level + ".".join(parts) if is_name else None
    return None


def _is_on_the_path(base: Path, top: str, user: Statement, project: Project) -> bool:
    importer = user.module
    folder, own_root = importer.path.parent, _source_root(importer.path)
    in_same_package = own_root == base != folder and importer.path.is_relative_to(base / top)
    earlier = _imports_that_ran(user)
    for source, level, _, _ in earlier:
        # What it imports already shows what is on its path, and what is shipped with it.
        first = source.partition(".")[0]
        found = None if level else import_target(first, 0, importer, project)
        place = found.path if isinstance(found, Module) else found
        # A package may be shipped without what lies beside it.
        packages = (base / first, base / first / "__init__.py") if first == top else ()
        if place and place in (base / f"{first}.py", *packages):
            return True
    if in_same_package:
        # With only relative imports, or below `src`, the package may go by another name.
        is_named = top != "src" and not any(each.level for each in earlier)
        return is_named and user.scope is not None and "__main__" not in importer.text
    return base == folder == own_root and _starts_in_its_folder(importer, project)


def _starts_in_its_folder(script: Module, project: Project) -> bool:
    """Glue ships a script alone, and Fabric and Synapse keep no files beside a notebook."""
    if "awsglue" in script.text or script.path.suffix == ".json":
        return False
    if script.path.parent.name.endswith(".Notebook"):
        return False
    return not any(
        each.source.endswith(f".{script.name}") or each.member == script.name
        for other in project.modules_with(script.name)
        for each in imports(other, project)
    )

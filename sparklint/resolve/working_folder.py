"""Refuses a path that depends on where a program is started, if that varies."""

import posixpath
import re
from functools import partial
from itertools import islice
from pathlib import Path

from sparklint.discovery import is_test, shown
from sparklint.errors import Skip, SkipKind
from sparklint.reads.program import with_dependencies
from sparklint.resolve.locate import mapped
from sparklint.source.location import line_name
from sparklint.source.module import Module, Statement
from sparklint.source.passages import Passage, passages_with, text_files
from sparklint.source.project import Project

_MAGIC = re.compile(r"%(?:cd|pushd)\b")
_MOVES_FIRST = re.compile(
    r"\bcwd\W?\s*[=:]|\b(?:cd|pushd)\s|\s-C\s|(?i:work(?:ing)?.?dir)|\.\./\S*\.py\b"
)


def is_relative(path: str) -> bool:
    return not re.match(r"[/\\]|[A-Za-z][\w+.-]*:", path)


def refuse_moved_start(paths: tuple[str, ...], modules: list[Module], project: Project) -> None:
    """Spark keeps the directory that its Java started in, which may be the old one or the new."""
    unmapped = (each for each in paths if mapped(each, project.config.path_map) == each)
    path = next(filter(None, (_from_working_folder(each, modules) for each in unmapped)), None)
    if path is None:
        return
    remedy = "Name the data with --path-map, or in a comment: # sparklint: data=PATH"
    for module in with_dependencies(modules, project):
        if change := project.remember(("chdir", module), partial(_change_in, module)):
            reason = f"{path} is relative, and the program changes its working directory"
            raise Skip(SkipKind.AMBIGUOUS_PATH, f"{reason} ({line_name(change)})", remedy)
    if (launcher := _launcher_of(modules, project)) and _is_in_several_folders(path, project):
        reason = f"{path} is in several folders, and {shown(launcher)} may start the job in any"
        raise Skip(SkipKind.AMBIGUOUS_PATH, reason, remedy)


def refuse_linked_script(paths: tuple[str, ...], script: Module, project: Project) -> None:
    """`__file__` is the name by which a script was started."""

    def links() -> dict[Path, Path]:
        return {each.resolve(): each for each in text_files(project) if each.is_symlink()}

    is_beside = any(each.startswith(script.path.parent.as_posix()) for each in paths)
    is_from_file = is_beside and script.mentions("__file__")
    if is_from_file and (link := project.remember("links", links).get(script.path)):
        reason = f"the path is made from `__file__`, and {shown(link)} is a link to this file"
        raise Skip(SkipKind.AMBIGUOUS_PATH, reason, "Pass each job its path as an argument")


def _from_working_folder(path: str, modules: list[Module]) -> str | None:
    """The relative path that it is, or that `abspath` or `getcwd` made it from."""
    if is_relative(path):
        return path
    start = f"{Path.cwd().as_posix()}/"
    is_made = not any("__file__" in each.text or start in each.text for each in modules)
    return path.removeprefix(start) if is_made and path.startswith(start) else None


def _change_in(module: Module) -> Statement | None:
    calls = (*module.mentions("chdir"), *module.mentions("fchdir"))
    magics = (*module.statements_with("%cd"), *module.statements_with("%pushd"))
    return next(iter([*calls, *(each for each in magics if _MAGIC.match(each.text))]), None)


def _launcher_of(job: list[Module], project: Project) -> Path | None:
    """A file that names one of the job's scripts, and picks a working directory or is in one."""

    def find() -> list[Passage]:
        found = passages_with((".py",), project)
        moving = (each for each in found if _MOVES_FIRST.search(each.text))
        return [each for each in moving if not is_test(each.path, project.root)]

    launchers = project.remember("launchers", find)
    return next((e.path for e in launchers if any(m.path.name in e.text for m in job)), None)


def _is_in_several_folders(path: str, project: Project) -> bool:
    tail = posixpath.normpath(path)
    if re.search(r"^\.\.?(?:/|$)|\*\*", tail):
        return False
    found = (each for each in project.root.rglob(tail) if not is_test(each, project.root))
    folders = (each.parents[tail.count("/")] for each in found)
    return len(set(islice(folders, 1000))) > 1

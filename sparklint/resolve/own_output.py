"""Refuses data that the job itself writes, since today's files say nothing of the next run's."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain

from sparklint.discovery import is_test
from sparklint.errors import Skip, SkipKind
from sparklint.reads.outputs.near_path import calls_near
from sparklint.reads.outputs.path_uses import TAKES_AWAY, is_doubtful, texts_given
from sparklint.reads.outputs.scripts import script_writes, with_all_that_runs
from sparklint.reads.outputs.shell import script_targets
from sparklint.reads.outputs.writes import Write, blind_steps, helper_writes, plain_writes
from sparklint.reads.program import with_dependencies
from sparklint.reads.run_order import leading_to, may_run_before
from sparklint.reads.values import HOLE, names_data
from sparklint.resolve.locate import with_slashes, without_file_scheme
from sparklint.resolve.working_folder import is_relative
from sparklint.source.location import Site
from sparklint.source.module import Module, Statement
from sparklint.source.passages import found_in_scripts
from sparklint.source.project import Project
from sparklint.source.syntax import called_name

_WILD = re.compile(r"[*?]|\{.*\}|\[.*\]")
_SAYS_NOTHING = re.compile(r"(?:\w+:)?[/_.-]*\*[*/_.-]*(?:\.\w+)?|\*[^/]*")
_SCRATCH = re.compile(
    r"(?is)(.*/)?[_.]?(?:te?mp|scratch|stag(?:e|ing)|work(?:dir)?|spool|out)(?:\.\w+|/(.*))?"
)


def refuse_own_output(paths: tuple[str, ...], job: list[Module], project: Project) -> None:
    if write := write_to(paths, with_all_that_runs(job, project), project):
        raise Skip(
            SkipKind.WRITTEN_HERE,
            f"the program itself writes {write.path.replace(HOLE, '*')} ({write.place})",
            "Pass the written DataFrame's `.schema` to the read, or, for a copy or a download,"
            " name its source: # sparklint: data=PATH",
        )


def write_to(paths: tuple[str, ...], modules: list[Module], project: Project) -> Write | None:
    for path in (each for given in paths for each in _spellings(given, modules, project)):
        # One at a time, since the first that meets the path spares following the others.
        plain = (_plain_outputs(module, project) for module in modules)
        by_helpers = (_Outputs([each], True) for each in helper_writes(modules, path, project))
        for outputs in chain(plain, by_helpers):
            if write := outputs.meeting(path):
                return write
    return None


def scratch_place(paths: Iterable[str], project: Project) -> str | None:
    """A path such as `staging/current.csv`, which some step may fill with any data set."""
    for path in paths:
        name = posixpath.basename(path)
        if name and not names_data(name) and not _WILD.search(name):
            copying = (each for each in project.modules_with("shutil") if name in each.text)
            steps = (each for each in copying if not is_test(each.path, project.root))
            if any(write_to((path,), [each], project) for each in steps):
                return path
            if _copied_by_scripts(project).meeting(path):
                return path
        if found := _SCRATCH.fullmatch(with_slashes(path).removeprefix(project.root.as_posix())):
            above, below = found[1] or "", found[2] or ""
            is_one_file = below and not _WILD.search(below)  # Else it may be `orders/staging`.
            if not names_data(below if is_one_file else above + below):
                return path
    return None


def _copied_by_scripts(project: Project) -> "_Outputs":
    def find() -> _Outputs:
        copies = found_in_scripts(r"\b((?:cp|mv|ln|rsync) [^\n\"']+)", project)
        return _Outputs((Write(p, "") for each in copies for p in script_targets(each)), False)

    return project.remember("copied by scripts", find)


def doubtful_use(
    paths: tuple[str, ...], reads: Sequence[Statement], job: list[Module], project: Project
) -> Site | None:
    """A call that gets the path before the read, and is not known to leave the data alone.

    `reads` are the read, and then the calls that its values come through.
    """
    modules = with_all_that_runs(job, project)
    spellings = [_bare(each) for given in paths for each in _spellings(given, modules, project)]
    for call in calls_near(paths, reads, modules):
        given = texts_given(call, modules, project) if is_doubtful(call, modules, project) else ()
        is_near = any(_is_near(p, text.replace(HOLE, "*")) for text in given for p in spellings)
        if is_near and _may_precede(call, reads[0], modules):
            return call
    return None


def blind_step(read: Statement, job: list[Module], project: Project) -> Site | None:
    """A command or a copy that may run before the read, and put anything where it looks."""
    modules = with_dependencies(job, project)
    found = project.remember(("blind steps", *job), lambda: [*blind_steps(modules, project)])
    return next((each for each in found if _may_precede(each, read, modules)), None)


def _may_precede(call: Site, read: Statement, modules: list[Module]) -> bool:
    # What one round takes away is no other data for the next.
    takes_away = called_name(call.node) in TAKES_AWAY
    to_call, to_read = leading_to(call.statement, modules), leading_to(read, modules)
    return may_run_before(to_call, to_read, in_same_round=takes_away)


def _is_near(path: str, given: str) -> bool:
    """At it, below it, or the folder that it is in. Anything may be handed a root."""
    if not given or _SAYS_NOTHING.fullmatch(given) or (other := _bare(given)) == ".":
        return False
    if _SAYS_NOTHING.fullmatch(path.removeprefix("unknown:")):
        return False
    return other.count("/") >= path.count("/") - 1 and _meet(path, other)


def _spellings(path: str, modules: list[Module], project: Project) -> list[str]:
    """A local path may be relative where it is read and absolute where it is written."""
    local = without_file_scheme(with_slashes(path))
    bases = [f"{base.as_posix()}/" for module in modules[:1] for base in project.bases(module)]
    if is_relative(local):
        return [path, *(base + local for base in bases)]
    return [path, *(local.removeprefix(b) for b in bases if local.startswith(b) and local != b)]


class _Outputs:
    """`are_final` says that no caller will fill the holes, so each may stand for any name."""

    def __init__(self, writes: Iterable[Write], are_final: bool) -> None:
        self._at: dict[str, Write] = {}
        self._below: dict[str, dict[str, Write]] = {}
        self._open_in: dict[str, dict[str, Write]] = {}
        for write in writes:
            starred = write.path.replace(HOLE, "*")
            if not starred or _SAYS_NOTHING.fullmatch(starred):
                continue
            path = _bare(starred)
            folder = _folder(path)
            if folder == f"{path}/":
                self._at.setdefault(folder, write)
            elif are_final or HOLE not in write.path:
                self._open_in.setdefault(folder, {}).setdefault(path, write)
            for above in _leading_to(folder):
                self._below.setdefault(above, {}).setdefault(path, write)

    def meeting(self, written: str) -> Write | None:
        """A write at, above or below something that the path matches."""
        if not self._below:
            return None
        path = _bare(written)
        folder = _folder(path)
        leading = list(_leading_to(folder))
        if above := next(filter(None, map(self._at.get, leading)), None):
            return above
        near = (self._below.get(folder, {}), *(self._open_in.get(each, {}) for each in leading))
        return next((w for each in near for other, w in each.items() if _meet(path, other)), None)


def _meet(path: str, other: str) -> bool:
    pairs = zip(path.split("/"), other.split("/"), strict=False)
    return path == "." or all(_may_be_same(*pair) for pair in pairs)


def _may_be_same(name: str, other: str) -> bool:
    ours, theirs = _WILD.split(name), _WILD.split(other)
    if len(ours) == 1 or len(theirs) == 1:
        return fnmatchcase(name, "*".join(theirs)) or fnmatchcase(other, "*".join(ours))
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))


def _plain_outputs(module: Module, project: Project) -> _Outputs:
    return project.remember(
        ("outputs", module),
        lambda: _Outputs([*plain_writes(module, project), *script_writes(module, project)], False),
    )


def _bare(path: str) -> str:
    local = re.sub(r"^(?:dbfs:|/dbfs(?=/))", "", without_file_scheme(with_slashes(path)))
    # One unknown root is taken for another, but not for every folder.
    return posixpath.normpath(re.sub(r"^\*+(?=/)", "unknown:", local))


def _folder(path: str) -> str:
    """Up to the first name that has a wildcard."""
    return (re.sub(r"(?:^|/)[^/]*[*?{\[].*", "", path) or ("" if path[0] == "/" else ".")) + "/"


def _leading_to(folder: str) -> Iterator[str]:
    if is_relative(folder) and folder != "./":
        yield "./"
    yield from (folder[: slash.end()] for slash in re.finditer("/", folder))

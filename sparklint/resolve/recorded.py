"""Gives each read the proofs that were recorded for it. It needs no Spark and no data."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from sparklint.errors import Skip, SkipKind
from sparklint.reads.model import Read, Variant
from sparklint.reads.program import modules_of
from sparklint.reads.setters import TIME_ZONE
from sparklint.reads.settings import spark_settings
from sparklint.reads.values import Unknown
from sparklint.record.loading import load_recordings
from sparklint.record.model import Recording
from sparklint.record.recorder import HIDDEN, PATH_OPTIONS, stored_options, without_secrets
from sparklint.resolve.merging import Matched, Recorded, merged
from sparklint.resolve.places import Found, Places
from sparklint.resolve.request import written_paths
from sparklint.source.project import Project, Workspace

__all__ = ["Recorded", "Recordings"]

_AGAIN = "Record the job again"
_ONLY_TESTS = Skip(
    SkipKind.TEST_DATA, "only tests were recorded at this read", "Record the job itself"
)
_OTHER, _MAY_BE, _MOVED, _SAME = range(4)
"""How well the path in the code agrees with the recorded one."""


class _Fit(NamedTuple):
    """How a recording compares with what the code says today."""

    found: Found
    change: str | None
    """What differs, if something does."""
    has_path: bool
    """The code spells the recorded path, perhaps under another folder."""
    is_spelled_out: bool = False
    has_known_options: bool = False


class Recordings:
    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._recordings = recordings

    @classmethod
    def load(cls, folders: Sequence[Path]) -> Self:
        """Raises SparklintError, naming the file, for anything that is not a sound recording."""
        return cls(load_recordings(folders))

    def for_reads(
        self, reads: Sequence[Read], workspace: Workspace
    ) -> dict[Read, list[Recorded] | Skip]:
        """An empty list for a read that no recording reached.

        Pass all the reads at once, in detail: reads with the same text are told apart by order.
        """
        places = Places(reads, workspace)
        same_text, other_text = cache(places.with_same_text), cache(places.with_other_text)
        is_for_tests = cache(places.is_for_tests)
        matches: dict[Read, list[Matched]] = defaultdict(list)
        skips: dict[Read, Skip] = {}
        for recording in self._recordings:
            found = same_text(recording.place) or other_text(recording.place)
            if is_for_tests(recording.place):
                for each in found if recording.place.calls else ():
                    skips.setdefault(each.read, _ONLY_TESTS)
                continue
            fits = [_fit(each, recording, workspace) for each in found]
            for read, result in _judged(fits, recording).items():
                if isinstance(result, Skip):
                    skips[read] = result
                else:
                    matches[read].append(result)
        return {
            read: merged(matches[read]) if read in matches else skips.get(read, [])
            for read in reads
        }


def _judged(fits: list[_Fit], recording: Recording) -> dict[Read, Matched | Skip]:
    fitting = [each for each in fits if not each.change]
    fitting = [each for each in fitting if each.has_path] or fitting
    if not fitting:
        return {
            each.found.read: _changed(each.change)
            for each in fits
            if recording.place.calls and (len(fits) == 1 or each.has_path)
        }
    judged: dict[Read, Matched | Skip] = {}
    for each in fitting:
        read, is_sure, has_same_text = each.found
        is_only = len(fitting) == 1
        if not recording.place.calls and not (each.has_path or is_only):
            continue
        # A lookup keeps a wrong match harmless only if the options are the recorded ones.
        if each.has_known_options or (is_only and has_same_text):
            judged[read] = Matched(recording, is_sure and is_only, each.is_spelled_out)
        elif recording.place.calls and not has_same_text:
            judged[read] = _changed("its code")
        else:
            reason = "the recording may be from another read, whose options may differ"
            remedy = "Spell the options out in the code, then record the job again"
            judged[read] = Skip(SkipKind.UNKNOWN_OPTION, reason, remedy)
    return judged


def _changed(what: str | None) -> Skip:
    return Skip(SkipKind.UNKNOWN_OPTION, f"{what} has changed since the read was recorded", _AGAIN)


def _fit(found: Found, recording: Recording, workspace: Workspace) -> _Fit:
    read = found.read
    project = workspace.project_of(read.place.module.path)
    inferring = [each for each in read.all_variants if not (each.has_schema or each.is_for_tests)]
    ranks = {each: _path_rank(read, each, recording, project) for each in inferring}
    # What the project's own callers pass counts before what any caller might.
    possible = [each for each in inferring if ranks[each]]
    possible = [each for each in possible if not each.is_hypothetical] or possible
    if not possible:
        return _Fit(found, "the path", has_path=False)
    best = max(ranks[each] for each in possible)
    changes = {
        each: _change(each, recording) or _changed_setting(read, each, recording, project)
        for each in possible
        if ranks[each] == best
    }
    same = [each for each, change in changes.items() if not change]
    if not same:
        return _Fit(found, next(iter(changes.values())), has_path=best > _MAY_BE)
    is_sure = found.is_sure and best != _MOVED and not same[0].is_hypothetical
    return _Fit(
        found._replace(is_sure=is_sure),
        change=None,
        has_path=best > _MAY_BE,
        is_spelled_out=best > _MAY_BE,
        has_known_options=any(map(_has_known_options, same)),
    )


def _path_rank(read: Read, variant: Variant, recording: Recording, project: Project) -> int:
    paths = variant.paths
    if isinstance(paths, Unknown):
        # Only the end is compared, since the start may be a folder of this machine.
        tail = (paths.partial or "").rstrip("/").rpartition("}")[2]
        path = recording.paths[0].rstrip("/")
        may_be = len(recording.paths) > 1 or HIDDEN in path or path.endswith(tail)
        return _MAY_BE if may_be or _is_named(read, variant, recording, project) else _OTHER
    if tuple(map(without_secrets, paths)) == recording.paths:
        return _SAME
    if len(paths) == len(recording.paths) and all(
        _is_elsewhere(mine, theirs, project)
        for mine, theirs in zip(paths, recording.paths, strict=True)
    ):
        return _MOVED
    return _MAY_BE if _is_named(read, variant, recording, project) else _OTHER


def _is_named(read: Read, variant: Variant, recording: Recording, project: Project) -> bool:
    """The printed script reads the path in a `data=` comment."""
    key = ("written paths", variant)
    return project.remember(key, lambda: written_paths(read, variant, project)) == recording.paths


def _is_elsewhere(mine: str, theirs: str, project: Project) -> bool:
    """Whether it is a path inside the project, as another checkout would spell it."""
    _, root, inside = mine.partition(f"{project.root}/")
    return bool(root) and theirs.endswith(f"/{inside}")


def _change(variant: Variant, recording: Recording) -> str | None:
    if isinstance(variant.format, str) and variant.format_name != recording.format:
        return "the format"
    recorded = dict(recording.options)
    known = {key: o.value for key, o in variant.options.items() if isinstance(o.value, str)}
    for key, value in stored_options(known).items():
        if key not in recorded or (key not in PATH_OPTIONS and value != recorded[key]):
            return f"the option `{variant.options[key].key}`"
    if variant.is_sure_reader and not variant.other_options:
        return next((f"the option `{key}`" for key in recorded if key not in variant.options), None)
    return None


def _changed_setting(
    read: Read, variant: Variant, recording: Recording, project: Project
) -> str | None:
    """The config only guesses at the cluster's settings, so it cannot outdate a recording."""
    sure = project.remember(
        ("sure settings", variant),
        lambda: spark_settings(read, modules_of(read, variant, project), project).sure,
    )
    for key, value in recording.settings:
        is_from_code = key in sure and key not in project.config.spark_conf and key != TIME_ZONE
        if is_from_code and sure[key].lower() != value.lower():
            return f"the setting `{key}`"
    return None


def _has_known_options(variant: Variant) -> bool:
    values = {key: option.value for key, option in variant.options.items()}
    parsing = stored_options(dict.fromkeys(values, ""))
    is_whole = variant.is_sure_reader and not variant.other_options
    return is_whole and all(isinstance(values[key], str) for key in parsing)

"""The key under which a lookup lists a path: an fnmatch pattern that holds on any machine."""

import glob
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from sparklint.discovery import is_test
from sparklint.errors import Skip, SkipKind
from sparklint.reads.model import Read, Variant
from sparklint.reads.patterns import (
    ANY_NUMBER,
    is_matched,
    is_number,
    key_for,
    path_pattern,
    shape_of,
)
from sparklint.reads.values import Unknown
from sparklint.resolve.advice import not_known
from sparklint.resolve.feeds import feed_of
from sparklint.resolve.locate import without_file_scheme
from sparklint.resolve.recorded import Recorded
from sparklint.secrets import redact
from sparklint.source.project import Project


def key_of(read: Read, variant: Variant, project: Project) -> str:
    """Raises Skip."""
    pattern = path_pattern(variant.paths)
    if pattern and pattern.is_one_dataset and not variant.has_path_list:
        key = key_for(pattern)
        if redact(key) == key:
            _refuse_other_data(key, read, project)
            return _portable(key, read, [variant], project)
    if isinstance(variant.paths, Unknown):
        remedy = "Run the job once with `sparklint record`, and fix it from the recording"
        raise not_known(SkipKind.UNKNOWN_PATH, "the path", variant.paths, remedy)
    if variant.has_path_list:
        raise _list_of_paths()
    path = variant.paths[0].rstrip("/")
    if redact(path) != path:
        reason = "the path holds a secret, which a lookup would copy into the code"
        raise Skip(SkipKind.CODE_SHAPE, reason, "Pass the secret as an option or a setting")
    return _portable(glob.escape(path), read, [variant], project)


def _refuse_other_data(key: str, read: Read, project: Project) -> None:
    """A star also matches slashes, so it may catch what tests or other callers read."""
    caught: list[str] = []
    for each in read.variants:
        pattern = path_pattern(each.paths)
        if pattern and (each.is_for_tests or key_for(pattern) != key):
            caught.append(str(pattern))
        elif isinstance(each.paths, tuple):
            caught += (p for p in each.paths if each.is_for_tests or not _is_delivery(p, key))
    if key.startswith("*/") and not re.search(r"\.\.|\*\*", key):
        stored = project.root.rglob(key[2:].lstrip("/"))
        caught += (each.as_posix() for each in stored if is_test(each, project.root))
    if other := next((path for path in caught if is_matched(path, key)), None):
        reason = f"the lookup's key {key} would also catch {other} of a test or another call"
        raise Skip(
            SkipKind.CODE_SHAPE, reason, "Pass --define for its holes, or use `sparklint record`"
        )


def _is_delivery(path: str, key: str) -> bool:
    feed = feed_of(path.rstrip("/"))
    return feed is not None and feed.is_dated and feed.path == key.replace(ANY_NUMBER, "*")


def fitted_key(key: str, variant: Variant, deliveries: Sequence[Sequence[str]]) -> str:
    """With the shape that a feed's dates have, so as not to catch `orders_{day}_items`.

    Raises Skip.
    """
    pattern = path_pattern(variant.paths)
    if pattern is None or not deliveries:
        return key
    holes = pattern.delivery_starts
    numbers = [place for place, index in enumerate(holes) if is_number(pattern, index)]
    dated = [each for each in deliveries if all(each[place][:1].isdigit() for place in numbers)]
    if not dated:
        reason = f"what is there for {pattern} has no date in its name: {'/'.join(deliveries[0])}"
        raise Skip(SkipKind.UNKNOWN_PATH, reason, "Run the job once with `sparklint record`")
    shapes = (_common_shape([each[place] for each in dated]) for place in numbers)
    return re.sub(re.escape(ANY_NUMBER), lambda _: next(shapes), key)


def _common_shape(values: Sequence[str]) -> str:
    """A number without a zero in front, as in 2024-1-5, grows longer."""
    shapes = set(map(shape_of, values))
    is_padded = all(re.fullmatch(r"\d\d+(?:[-_.:T ]\d\d+)*", each) for each in values)
    if is_padded and len(shapes) == 1:
        return shapes.pop()
    has_fields = all(re.fullmatch(r"\d+(?:[-_.]\d+)+", each) for each in values)
    return f"{ANY_NUMBER}[0-9]" if has_fields else ANY_NUMBER


def recorded_key(read: Read, recorded: Recorded, project: Project) -> str:
    """Raises Skip."""
    if len(recorded.patterns) > 1 or recorded.has_path_list:
        raise _list_of_paths()
    return _portable(recorded.patterns[0], read, read.all_variants, project)


def _list_of_paths() -> Skip:
    reason = "the read is given a list of paths, which a lookup cannot match"
    return Skip(SkipKind.CODE_SHAPE, reason, "Write the list out in the read, or use a glob")


def _portable(pattern: str, read: Read, variants: Sequence[Variant], project: Project) -> str:
    """A path made from `__file__` or the working directory starts elsewhere when the job runs."""
    modules = {read.place.module, *(s.statement.module for each in variants for s in each.via)}
    local = without_file_scheme(pattern)
    for folder in (project.root, Path.cwd()):
        start = glob.escape(folder.as_posix()) + "/"
        if local.startswith(start) and not any(folder.as_posix() in m.text for m in modules):
            tail = local.removeprefix(start)
            _refuse_twins(folder, tail, read)
            return f"*/{tail}"
    return pattern


def _refuse_twins(folder: Path, tail: str, read: Read) -> None:
    """Such as a fixture in tests/data/people.csv, beside the job's data/people.csv."""
    asked = (p for each in read.all_variants if isinstance(each.paths, tuple) for p in each.paths)
    stored = () if re.search(r"\.\.|\*\*", tail) else map(Path.as_posix, folder.rglob(tail))
    own = f"{glob.escape(folder.as_posix())}/{tail}"
    for path in (without_file_scheme(each).rstrip("/") for each in (*asked, *stored)):
        is_own = fnmatchcase(os.path.normpath(path), os.path.normpath(own))
        if fnmatchcase(path, f"*/{tail}") and not is_own:
            reason = f"the path starts with this checkout's folder, and {path} ends the same way"
            raise Skip(SkipKind.CODE_SHAPE, reason, "Give one of the two another name")

"""Paths with holes as keys of a lookup, and the deliveries that a define names."""

import glob
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from sparklint.evaluate.holes import (
    A_DATE,
    DATE,
    MONTH,
    YEAR,
    Hole,
    Pattern,
    is_time_name,
    picks_data,
)
from sparklint.evaluate.values import Unknown

ANY_NUMBER = "[0-9]*"
_MAY_BE_DEFINED = r"(?P<key>\w+)=(?P<value>[^/*?\[{]+)|(?<![\d%])\d+(?:[-_.:T]\d+)*Z?"
_IN_KEY = (
    r"\[(?P<escaped>[*?\[])\]"
    r"|(?P<date>(?:\[0-9\]|(?:19|20)(?=\?))(?:[-_.:TZ ]?\?)*(?:\*(?:\[0-9\])?)?)"
    r"|(?P<star>\*+)"
)


def path_pattern(paths: tuple[str, ...] | Unknown) -> Pattern | None:
    """None unless the path has both holes and known text."""
    pattern = paths.pattern if isinstance(paths, Unknown) else None
    return pattern if pattern and len(pattern.holes) < len(pattern.parts) else None


def key_for(pattern: Pattern) -> str:
    """A date starts with a digit, so that `orders_{day}` does not catch `orders_returned`."""

    def fill(index: int, _: Hole) -> str:
        if pattern.continues(index):
            return ""
        return ANY_NUMBER if is_number(pattern, index) else "*"

    return pattern.filled(fill, glob.escape).rstrip("/")


def is_number(pattern: Pattern, index: int) -> bool:
    """For a hole of a delivery. A partition's folder is told apart by its key instead."""
    hole = pattern.deliveries.get(index)
    return bool(hole and hole.is_dated and not hole.has_words and not pattern.partition_key(index))


def shape_of(date: str) -> str:
    """For fnmatch. The century stays, or else the first digit is spelled out, so no word fits."""
    if re.match(rf"{YEAR}(?:$|[-_./]?{MONTH})", date):
        return date[:2] + re.sub(r"\d", "?", date[2:])
    return "[0-9]" + re.sub(r"\d", "?", date[1:])


def is_matched(path: str, key: str) -> bool:
    """As a lookup decides it: the star of a delivery must not reach into a folder below it."""
    place, tail = path.rstrip("/"), "*" + key.split("/*")[-1]
    end = "/".join(place.split("/")[-1 - tail.count("/") :])
    return fnmatchcase(place, key) and fnmatchcase(end, tail)


def pattern_in(key: str) -> Pattern:
    """The path that a key stands for, whether the code or a recording led to it."""
    reason = f"the lookup lists it as {key}"

    def parts() -> Iterator[str | Hole]:
        end = 0
        for found in re.finditer(_IN_KEY, key):
            yield key[end : found.start()]
            yield found["escaped"] or Hole((), reason, is_time=bool(found["date"]))
            end = found.end()
        yield key[end:]

    return Pattern.of(parts())


def as_feed(path: str, defines: Sequence[tuple[str, str]]) -> Unknown | None:
    """The path with a hole wherever a define has named one delivery. None if none has."""
    parts: list[str | Hole] = []
    end, host = 0, re.match(r"[\w+.-]+://[^/]*", path)
    reason = "a define names one delivery of a feed"
    for found in re.compile(_MAY_BE_DEFINED).finditer(path, host.end() if host else 0):
        if name := next((n for n, value in defines if _is_from(found, n, value)), None):
            start = found.start("value" if found["key"] else 0)
            parts += path[end:start], Hole((name,), reason, is_time=not found["key"])
            end = found.end()
    return Unknown(reason, pattern=Pattern.of([*parts, path[end:]])) if parts else None


def _is_from(found: re.Match[str], name: str, value: str) -> bool:
    key, text = found["key"], found["value"] or found[0]
    if key and text == value:
        return is_time_name(key) or not (picks_data(key) or picks_data(name))
    if key and found[0] in value.split("/"):
        return is_time_name(key) or re.fullmatch(DATE, text) is not None
    is_number = is_time_name(name) and re.fullmatch(r"[\d_./:TZ -]+", value)
    digits = re.sub(r"\D", "", text)
    for date in [value] if is_number else re.findall(A_DATE, value):
        fields = re.findall(r"\d+", date)
        whole = "".join(fields)
        fields += (whole[:4], whole[4:6], whole[6:8], whole[:6]) if len(whole) >= 8 else ()
        is_alone = key or not found.string[: found.start()][-1:].isalpha() or len(digits) > 3
        numbers = {each.lstrip("0") for each in (*fields, whole)}
        own = re.findall(r"\d+", text)
        if own and is_alone and (digits == whole or all(n.lstrip("0") in numbers for n in own)):
            return True
    return False

"""Feeds: the parts of a path that name one delivery, such as a date or a partition's value."""

import glob
import re
from typing import NamedTuple

from sparklint.reads.patterns import ANY_NUMBER, shape_of
from sparklint.reads.values import DATE, YEAR

_DELIVERY = re.compile(
    r"(?:^|(?<=/))(?P<key>\w+=)(?P<value>[^/*?\[{]+)(?=/|$)"
    rf"|(?<!\d)(?:(?P<date>{DATE})|{YEAR})(?!\d)",
    re.ASCII,
)
_TIME_KEY = re.compile(r"(?i)(?:\w*_)?(?:dt|ds|ts|\w*date|\w*time\w*|year|month|week|day|hour)=")
_HOST = re.compile(r"[A-Za-z][\w+.-]*://[^/]*")


class Feed(NamedTuple):
    path: str
    """The path with `*` in place of each delivery's part."""
    pattern: str
    """For fnmatch. It is tighter than `path`, whose `*` would also match another data set."""
    is_dated: bool
    """False if only a bare year or a partition such as `source=crm` suggests a feed."""


def feed_of(path: str) -> Feed | None:
    """None if no part of the path names a delivery."""
    host = _HOST.match(path)
    found = list(_DELIVERY.finditer(path, host.end() if host else 0))
    if not found:
        return None
    starred, pattern, end = "", "", 0
    for part in found:
        between, end = path[end : part.start()], part.end()
        starred += between + (part["key"] or "") + "*"
        pattern += glob.escape(between) + _pattern_of(part)
    rest = path[end:]
    return Feed(starred + rest, pattern + glob.escape(rest), any(map(_is_dated, found)))


def _pattern_of(part: re.Match[str]) -> str:
    if part["key"]:
        return part["key"] + "*"
    if re.fullmatch(r"\d{4}(?:/\d\d?)+", part[0]):  # Folders such as 2024/1/5 vary in length.
        return part[0][:2] + "??" + f"/{ANY_NUMBER}" * part[0].count("/")
    return shape_of(part[0])


def _is_dated(part: re.Match[str]) -> bool:
    if part["key"]:
        return bool(_TIME_KEY.fullmatch(part["key"]) or re.fullmatch(DATE, part["value"]))
    return bool(part["date"])

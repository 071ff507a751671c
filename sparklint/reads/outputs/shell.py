"""The paths that a shell command may write. One that is not known may write all that it names."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from sparklint.evaluate.values import HOLE

VARIABLE = re.compile(r"\$?\{([^{}]*)\}|\$(\w+)")
_SIGNS = "();|&"
_BEFORE_A_COMMAND = re.compile(r"sudo|time|do|then|else|if|!|%+(?:sh|bash|sx|system|fs)|\w+=.*")
_ONLY_LOOKS = re.compile(
    "ls|ll|cat|zcat|head|tail|wc|echo|printf|du|df|grep|file|stat|tree|diff|cut|md5sum|pwd|test"
    "|for|mkdirs?|chmod|rm|pip3?|conda|apt|apt-get"
)
_COPIES = re.compile("cp|mv|ln|scp|rsync|sync|copy|put|get|(?:copy|move)(?:From|To)Local")
_WITH_VERBS = ("aws", "s3", "gsutil", "gcloud", "storage", "azcopy", "hdfs", "hadoop", "dfs", "fs")
_UNPACKS = re.compile(r"unzip (?!-[lpt] )|tar (?:-?[a-z]*x|.*--extract)|(?:7za?|unrar) [xe] ")
_FOLDER_FLAG = re.compile(r"-[dCPo]|--directory(?:-prefix)?|--output-dir")


def script_targets(script: str, folder: str = "") -> Iterator[str]:
    for line in script.replace("\\\n", " ").splitlines():
        for is_sign, group in groupby(_words(line), key=lambda word: not word.strip(_SIGNS)):
            words = [] if is_sign else list(group)
            if words[:1] == ["cd"]:
                folder = posixpath.join(folder, words[-1])
            else:
                yield from command_targets(words, folder)


def stages(code: str) -> bool:
    """Whether a string in the code starts with a program that copies, unpacks or downloads."""
    programs = f"{_COPIES.pattern}|{'|'.join(_WITH_VERBS)}|[gb]?unzip2?|tar|7za?|wget|curl"
    return re.search(rf"""["'](?:{programs})["' ]""", code) is not None


def of_makefile(text: str) -> str:
    """As one script that runs every recipe, and writes every target."""
    text = re.sub(r"\$\((\w+)\)", r"${\1}", text)
    return re.sub(r"(?m)^\t[@-]*", "", re.sub(r"(?m)^(\S[^:=\n]*):(?!=).*", r"touch \1", text))


def command_targets(words: Sequence[str], folder: str = "") -> Iterator[str]:
    if len(words) > 2 and words[0].endswith("sh") and words[1] == "-c":
        yield from script_targets(words[2], folder)
        return
    redirected = [word for sign, word in pairwise(words) if sign.startswith((">", "&>"))]
    end = next((i for i, word in enumerate(words) if word.startswith((">", "&>", "<"))), len(words))
    own = list(words[:end])
    if end < len(words) and own[-1:] in (["1"], ["2"]):
        own.pop()
    for path in filter(None, (*redirected, *_named(own))):
        yield path if ":/" in path else posixpath.join(folder, path)


def _named(words: list[str]) -> list[str]:
    while words and (_BEFORE_A_COMMAND.fullmatch(words[0]) or words[0] in _WITH_VERBS):
        words = words[1:]
    if not words:
        return []
    name, rest = posixpath.basename(words[0]).lstrip("-%"), words[1:]
    operands = [word for word in rest if not word.startswith("-")]
    if _ONLY_LOOKS.fullmatch(name):
        return []
    if _COPIES.fullmatch(name) and operands:
        *sources, target = operands
        if "-t" in rest:
            return operands
        # A flag's value may stand after the target.
        targets = operands[1:] if len(sources) > 1 and rest[-2].startswith("-") else [target]
        return [*map(posixpath.basename, sources)] if target in (".", "./") else targets
    found = [*operands, *(word.partition("=")[2] for word in rest)]
    found += [word[2:] for word in rest if re.match(r"-[dCPoO]\W*\w", word)]
    folder = next((word for flag, word in pairwise(rest) if _FOLDER_FLAG.fullmatch(flag)), None)
    if _UNPACKS.match(" ".join([name, *rest])):
        return [*found, folder or "."]
    if name in ("wget", "curl"):
        names = [posixpath.basename(word.partition("?")[0]) for word in operands if "://" in word]
        return [*(word for word in found if "://" not in word), *names]
    return [*found, *(re.sub(r"\.(?:gz|bz2|xz|zst)$", "", word) for word in operands)]


def _words(line: str) -> list[str]:
    lexer = shlex.shlex(VARIABLE.sub(HOLE, line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # A quote that closes on a later line.
        return line.split()

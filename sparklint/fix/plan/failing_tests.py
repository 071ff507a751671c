"""Refuses a fix that a test would notice, as it brings its own reader or its own data."""

import re
from collections.abc import Sequence
from pathlib import Path

from sparklint.discovery import is_test, shown
from sparklint.errors import Skip, SkipKind
from sparklint.fix.plan.job_tests import may_run, tests_of, with_support
from sparklint.fix.plan.stand_ins import would_notice
from sparklint.reads.model import Variant
from sparklint.reads.program import with_dependencies
from sparklint.resolve.own_output import write_to
from sparklint.resolve.working_folder import is_relative
from sparklint.source.module import Module, Statement
from sparklint.source.project import Project

_WRITES_FILES = re.compile(r"""write|to_csv|copy|["'][wa]b?["']""")


def objection_of_tests(
    read: Statement, variants: Sequence[Variant], key: str | None, project: Project
) -> Skip | None:
    """For a test that may run this very read, and would notice what a fix adds."""
    for test in sorted(tests_of(read.module, project), key=lambda each: each.path):
        text = with_support(test, project)
        is_faked = would_notice(text, is_lookup=key is not None)
        for variant in variants:
            paths = variant.paths if isinstance(variant.paths, tuple) else ()
            start = variant.via[-1].statement if variant.via else read
            if is_faked and (any(p in text for p in paths) or may_run(test, start, project)):
                reason = f"{shown(test.path)} may run this read on a stand-in for Spark's reader"
                return Skip(SkipKind.CODE_SHAPE, reason, "Add the schema by hand, with that test")
            is_staged = (
                any(
                    _stages_data(text, e, key, project) or _has_own_copy(test, text, e)
                    for e in paths
                )
                or _writes_to(paths, test, project)
                or _copies_the_job(text, read.module, paths)
            )
            if is_staged and may_run(test, read, project):
                reason = f"{shown(test.path)} may put its own data where this read looks"
                remedy = "Let the test pass the job another path, and run again"
                return Skip(SkipKind.TEST_DATA, reason, remedy)
    return None


def _copies_the_job(test: str, job: Module, paths: Sequence[str]) -> bool:
    """A path made from `__file__` then leads to what the test puts beside the copy."""
    is_beside = job.mentions("__file__") and any(each.startswith("/") for each in paths)
    return bool(is_beside) and "shutil" in test and job.path.name in test


def _writes_to(paths: tuple[str, ...], test: Module, project: Project) -> bool:
    def helpers() -> list[Module]:
        return [e for e in with_dependencies([test], project) if is_test(e.path, project.root)]

    return write_to(paths, project.remember(("helpers", test), helpers), project) is not None


def _has_own_copy(test: Module, support: str, path: str) -> bool:
    """For a test that changes folder, to one that has something at this relative path."""
    path = path.removeprefix(f"{Path.cwd().as_posix()}/")
    is_plain = is_relative(path) and not re.search(r"^\.?$|\.\.|\*\*", path.strip("/"))
    if not is_plain or not re.search("chdir|cwd=", support):
        return False
    return any(each != test.path.parent / path for each in test.path.parent.rglob(path))


def _stages_data(text: str, path: str, key: str | None, project: Project) -> bool:
    if "://" in path or (path.startswith("/") and not path.startswith(project.root.as_posix())):
        return False
    if re.search(r"chdir|isolated_filesystem|cwd=", text) and re.search(
        r"(?i)tmp|temp|fixture|isolated", text
    ):
        return True
    parts = key.split("/")[1:] if key and key.startswith("*/") else path.split("/")
    return bool(_WRITES_FILES.search(text)) and all(each in text for each in parts)

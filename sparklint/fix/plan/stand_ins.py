"""Mocks, fakes and proxies that may take the place of Spark's reader, or of pyspark."""

import re

from sparklint.discovery import is_test
from sparklint.fix.plan.job_tests import FAKE_READER, names_module, tests_of, with_support
from sparklint.reads.program import with_dependencies
from sparklint.source.module import Module
from sparklint.source.passages import passages_with
from sparklint.source.project import Project

_MOCK = re.compile(r"(?i)mock|\bpatch\b|SimpleNamespace|assert_called|\.return_value")
_STANDS_IN = re.compile(rf"Mock\(|\bpatch[.(]|\bmocker\b|{FAKE_READER}|def __getattr__\(self")
_READER = re.compile(r"""\.read\b(?!\()|["'.]read["'.]|\bread\s*=|def read\(self\)|FrameReader""")
_FAKE = re.compile(r"def (?:csv|json|xml|load|__getattr__)\(self|\.read(?:\.\w+)?\s*=[^=]")
# A lookup tells a mock or a fake from Spark's reader, but not one that copies its module's name.
_LOOKALIKE = re.compile(r"FrameReader[^\n]*autospec")
_STUBS_PYSPARK = re.compile(r"""(?s)(?=.*sys\.modules).*(?:["']pyspark["'.]|modules\[\w+\] *=)""")


def may_be_mocked(job: Module, project: Project) -> bool:
    """Whether other code may put something else in the place of Spark's reader."""

    def find() -> bool:
        texts = (with_support(each, project) for each in tests_of(job, project))
        others = project.remember("files with doubles", lambda: _files_with_doubles(project))
        # A plugin can bring a kit's fake to any test.
        if tests_of(job, project) and not all(is_test(e.path, project.root) for e in others):
            return True
        return any(would_notice(text, is_lookup=False) for text in texts) or any(
            names_module(each, job)
            or job.path in {e.path for e in with_dependencies([each], project)}
            for each in others
        )

    return project.remember(("mocked", job), find)


def _files_with_doubles(project: Project) -> list[Module]:
    """Tests or not, and also above the project: specs, doctests, a dry run, a session's proxy."""
    found = passages_with(("mock", "def csv(", "def option", "def __getattr__("), project)
    return [
        e.module for e in found if e.module and _STANDS_IN.search(e.text) and _READER.search(e.text)
    ]


def may_lack_pyspark(job: Module, project: Project) -> bool:
    """Whether tests stub it, in `sys.modules` or as a package, perhaps without its types."""
    texts = (with_support(each, project) for each in tests_of(job, project))
    has_package = project.remember(
        "stub package", lambda: any(each.match("pyspark/sql/__init__.py") for each in project.files)
    )
    return has_package or project.remember(
        ("stubbed", job), lambda: any(map(_STUBS_PYSPARK.match, texts))
    )


def would_notice(support: str, is_lookup: bool) -> bool:
    """Whether a test has a stand-in that the rewritten read does not call as before."""
    return bool(_LOOKALIKE.search(support)) or (not is_lookup and _has_double(support))


def _has_double(text: str) -> bool:
    is_double = _MOCK.search(text) or _FAKE.search(text)
    return bool(re.search(FAKE_READER, text) or (is_double and _READER.search(text)))

"""Each case is a program, in which ` | ` starts a new line, and the values that reach `use`."""

import pytest


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('p = "a" | p = "b" | use(p)', "b"),
        ('p = "a" | use(p) | p = "b"', "a"),
        ('p: str = "a" | p += "b" | use(p)', "ab"),
        ('p = q = "a" | use(p + q)', "aa"),
        ('p, q = "a", "b" | p, q = q, p | use(p + q)', "ba"),
        ('p, q = {"a", "b"} | use(p)', "?"),
        ('p = "a" | del p | use(p)', "?"),
        ('p = "a" | def f(d): |  d[p] = 1 |  use(p)', "a"),
        ('p = "a" | if (p := "b"): pass | use(p)', "b"),
        ('p = "a" | x and (p := "b") | use(p)', "?"),
        ('p = "a" | print(p := "b", use(p))', "?"),
        ('p = "a" | with lock() as p: pass | use(p)', "?"),
        ('p = "a" | [p for p in ["b"]] | use(p)', "a"),
        ('def str(x): return "mine" | use(str("a"))', "mine"),
    ],
)
def test_assignments(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('p = "a" | if x: p = "b" | use(p)', "a b"),
        ('p = "a" | if 1 > 2: p = "b" | use(p)', "a"),
        ('if x: p = "a" | elif y: p = "b" | else: p = "c" | use(p)', "a b c"),
        ('if x: p, q = "a", "b" | else: p, q = "c", "d" | use(p + q)', "ab cd"),
        ('if x: p = "a" | use(p)', "a"),
        ('p = "a" | if x: |  p = "b" |  raise E | use(p)', "a"),
        ('p = "a" | match x: |  case 1: p = "b" | use(p)', "a b"),
    ],
)
def test_branches(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('for p in ["a", "b"]: use(p)', "a b"),
        ('for p in {"a", "b"}: use(p)', "a b"),
        ('for k, v in {"a": "1", "b": "2"}.items(): use(k + v)', "a1 b2"),
        ("for p in x: use(p)", "?"),
        ('for p in ["a"]: pass | use(p)', "?"),
        ('p = "" | for x in ["a", "b"]: p += x | use(p)', "ab"),
        ('p = "" | for x in {"a", "b"}: p += x | use(p)', "?"),
        ('p = "" | for x in ["a", "b"]: |  p += x |  use(p)', "?"),
        ('p = "a" | for x in [1, 2]: |  use(p) |  p = "b"', "?"),
        ('for x in [1, 2]: |  if x == 1: p = "a" |  else: p = "b" |  use(p)', "a b"),
        (
            'p = "" | for x in ["a", "b"]: |  if x: |   if x == "a": continue |  p += x | use(p)',
            "b",
        ),
        ('p = "a" | for x in [1, 2]: |  if x == 2: |   p = "b" |   break | use(p)', "b"),
        ('p = "a" | while x: p = "b" | use(p)', "?"),
    ],
)
def test_loops(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('try: p = "a" | except E: p = "b" | use(p)', "a b"),
        ('p = "a" | try: |  p = "b" |  f() |  p = "c" | except E: pass | use(p)', "a b c"),
        ('p = "a" | try: |  f() |  p = "b" | except E: raise | use(p)', "b"),
        ('p = "a" | try: |  p = "b" |  f() |  p = "c" | finally: use(p)', "a b c"),
        ('p = "a" | try: |  p = "b" |  raise E | except E: use(p)', "a b"),
        (
            'from contextlib import suppress | p = "a" | with suppress(E): |  f() |  p = "b" | use(p)',
            "a b",
        ),
        ('p = "a" | with open(x): |  f() |  p = "b" | use(p)', "b"),
    ],
)
def test_exceptions(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('def f(): use(p) | p = "a" | f()', "a"),
        ('p = "a" | p += "b" | def f(): use(p) | f()', "ab"),
        ('p = "a" | def f(): use(p) | f() | p = "b" | f()', "? a b"),
        ('p = "a" | def f(): p = "b" | f() | use(p)', "a"),
        ('p = "a" | def f(): |  global p |  p = "b" | use(p)', "? a b"),
        ('def f(): |  p = "a" |  def g(): |   nonlocal p |   p = "b" |  g() |  use(p)', "? a"),
        ('p = "a" | f = lambda: use(p)', "a"),
        ('p = "a" | f = lambda: use(p) | p = "b"', "? a"),
        ('p = "a" | g = (p for _ in [1]) | p = "b" | use(list(g))', "?"),
        ('p = "a" | globals()["p"] = "b" | use(p)', "?"),
        ('p = "a" | globals()["q"] = "b" | use(p)', "a"),
        ('p = "a" | exec(x) | use(p)', "?"),
        ('p = "a" | print("{p}".format(**globals())) | use(p)', "a"),
        ('p = "a" | from library import * | use(p)', "? a"),
        ('p = "a" | from pyspark.sql.functions import * | use(p)', "a"),
    ],
)
def test_outer_scopes(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("files", "code", "expected"),
    [
        ({"conf.py": 'P = "a"'}, "from conf import P | use(P)", "a"),
        ({"conf.py": 'P = "a"'}, "import conf as c | use(c.P)", "a"),
        ({"conf.py": 'P = "a"'}, 'P = "b" | from conf import * | use(P)', "a"),
        (
            {"conf.py": '__all__ = ["Q"] | P = Q = "a"'},
            'P = "b" | from conf import * | use(P)',
            "b",
        ),
        (
            {"pkg/__init__.py": "from .conf import P", "pkg/conf.py": 'P = "a"'},
            "from pkg import P as Q | use(Q)",
            "a",
        ),
        ({"conf.py": "from main import P"}, "from conf import P | use(P)", "?"),
        (
            {"conf.py": 'P = "a"', "other.py": 'import conf | conf.P = "b"'},
            "from conf import P | use(P)",
            "?",
        ),
        (
            {"conf.py": 'P = "a"', "other.py": 'import conf | setattr(conf, x, "b")'},
            "from conf import P | use(P)",
            "?",
        ),
        (
            {"conf.py": 'P = "a"', "other.py": 'from conf import P | P = "b"'},
            "from conf import P | use(P)",
            "a",
        ),
        (
            {"conf.py": 'P = "a"', "tests/test_it.py": 'import conf | conf.P = "b"'},
            "from conf import P | use(P)",
            "a",
        ),
        (
            {
                "conf.py": 'P = "a"',
                "other.py": 'import conf | mock.patch("conf.P", "b") | monkeypatch.setattr(conf, "P", "b")',
            },
            "from conf import P | use(P)",
            "a",
        ),
    ],
)
def test_other_files(values, files, code, expected):
    assert values(code, files=files) == expected

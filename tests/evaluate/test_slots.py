"""Cached loaders and singletons."""

import pytest

NEW = "class C: |  _one = None |  def __new__(cls): |   if cls._one is None: |    cls._one = super().__new__(cls)"
LOADER = '_p = None | def f(p="a"): |  global _p |  if _p is None: _p = p |  return _p | '
END = " |   return cls._one"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            '_p = None | def f(): |  global _p |  if _p is None: _p = "a" |  return _p | use(f())',
            "a",
        ),
        (
            '_p = None | def f(): |  global _p |  if _p: return _p |  _p = "a" |  return _p | use(f())',
            "a",
        ),
        ('_c = None | def f(): |  global _c |  _c = {"p": "a"} | f() | use(_c["p"])', "a"),
        ('_p = None | def f(): |  global _p |  _p = "a" | use(_p)', "? None a"),
        (
            '_c = None | def f(): |  global _c |  _c = {"p": "a"} | f() | change(_c) | use(_c["p"])',
            "?",
        ),
        (
            'class C: |  _p = None |  @classmethod |  def f(cls): |   if not cls._p: cls._p = "a" |   return cls._p | use(C.f())',
            "a",
        ),
        (
            'class C: |  def __init__(self, r): |   self.r = r |   self._p = None |  def load(self): self._p = self.r + "1" |  def f(self): |   if self._p is None: self.load() |   return self._p | C("b") | use(C("a").f())',
            "a1",
        ),
        (NEW + ' |    cls._one.p = "a"' + END + " | use(C().p)", "a"),
        (
            NEW + " |    cls._one.load()" + END + ' |  def load(self): self.p = "a" | use(C().p)',
            "a",
        ),
        (NEW + END + ' |  def __init__(self): self.p = "a" | use(C().p)', "a"),
        (
            NEW
            + " |    cls._one.done = False"
            + END
            + ' |  def __init__(self, p="a"): |   if self.done: return |   self.p = p |   self.done = True | use(C().p)',
            "a",
        ),
        (LOADER + "use(f())", "a"),
        (LOADER + 'f("b") | use(f())', "? a b"),
        (NEW + ' |    cls._one.p = "a"' + END + " | change(C()) | use(C().p)", "?"),
        (
            NEW + END + ' |  def __init__(self): self.p = "a" | c = C() | change(C()) | use(c.p)',
            "?",
        ),
        (
            NEW + ' |    cls._one.c = {"p": "a"}' + END + ' | C().c["p"] = "b" | use(C().c["p"])',
            "?",
        ),
        (
            NEW.replace("(cls):", "(cls, p):")
            + END
            + ' |  def __init__(self, p): self.p = p | c = C("a") | C("b") | use(c.p)',
            "?",
        ),
    ],
)
def test_what_one_statement_stores(values, code, expected):
    assert values(code) == expected

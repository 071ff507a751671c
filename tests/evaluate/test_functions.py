"""Each case is a program, in which ` | ` starts a new line, and the values that reach `use`."""

import pytest


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('def f(a, b="b", *, c="c"): return a + b + c | use(f("x", c="z"))', "xbz"),
        ('def f(*a, **k): return a[1] + k["k"] | use(f("a", *["b"], **{"k": "c"}))', "bc"),
        ('def f(a, b="b"): return b | use(f(*x, "c"))', "?"),
        ('def f(a="a"): return a | use(f(**x))', "?"),
        ('p = "a" | def f(a=p): return a | p = "b" | use(f())', "a"),
        ("def f(): pass | use(f())", "None"),
        ('def f(a): |  if a: return "a" |  return "b" | use(f(0))', "b"),
        ('def f(a): |  if a: return "a" |  return "b" | use(f(x))', "a b"),
        ('def f(a): |  def g(): return a |  return g | use(f("a")())', "a"),
        ('def f(a): |  if a: |   if y: return "a" |   raise E |  return "b" | use(f(x))', "a b"),
        ('def f(): |  for a in "a", "b": |   if a > "a": return a | use(f())', "b"),
        ("def f(): |  for a in x: return a | use(f())", "?"),
        ('f = {"k": lambda a: a + "b"} | use(f["k"]("a"))', "ab"),
        ('p = "a" | f = lambda: p | p = "b" | use(f())', "? a"),
        ('use([lambda: a for a in ("a", "b")][0]())', "?"),
        ("f = lambda: f() | use(f())", "?"),
        ('a, *b, c = "a", "b", "c" | use(a + b[0] + c)', "abc"),
        ('a, *b = "a", "b" | change(b) | use(b[0])', "?"),
        ('use(next(c for c in [{"p": ""}, {"p": "a"}] if c["p"])["p"])', "a"),
        ('use(next((c for c in [""] if c), "b"))', "b"),
        ('a = [{"p": "a"}] | change(next(c for c in a)) | use(a[0]["p"])', "?"),
        ("def f(n): return f(n) | use(f(1))", "?"),
        ('def f(): yield "a" | g = f() | use(list(g))', "?"),
        (
            'def f(): |  for a in "a", "b", "": |   if a: yield {"p": a} | for c in f(): use(c["p"])',
            "a b",
        ),
        ('def f(): |  c = {"p": "a"} |  yield c |  c["p"] = "b" | use(list(f())[0]["p"])', "?"),
        ('async def f(): return "a" | use(f())', "?"),
        ('def f(): |  try: return "a" |  finally: return "b" | use(f())', "?"),
        ('@retry | def f(): return "a" | use(f())', "?"),
        ('from functools import cache | @cache | def f(): return "a" | use(f())', "a"),
    ],
)
def test_results(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(p): use(p)", "?"),
        ('def f(): |  c = {"p": "a"} |  if x: return c.pop("p") |  use(c["p"])', "a"),
        ('def f(p="c"): use(p) | f("a") | f(p="b") | f()', "a b c"),
        ('def f(p): use(p) | def g(q): f(q + "1") | for x in "a", "b": g(x)', "a1 b1"),
        ('def f(p): |  def g(q): use(p + q) |  g("1") | f("a")', "a1"),
        ('def f(p): use(p) | f("a") | pool.each(f, ["b"])', "? a"),
        ('def f(p): use(p) | f("a") | pool.map(f, ["b", "c"], 10)', "a b c"),
        ('def f(p): |  use(p) |  return p | s = ["a"] | print(*pool.map(f, s))', "a"),
        ('def f(p): use(p) | f("a") | pool.map(f, listed())', "? a"),
        ('def f(n, p): use(p) | [pool.submit(f, n, p) for n, p in {1: "a"}.items()]', "a"),
        ('def f(c): use(c["p"]) | for c in [{"p": "a"}]: pool.submit(f, c)', "a"),
        ('def f(r, p): use(r + p) | pool.map(partial(f, "a"), ["b"])', "ab"),
        ('def f(r, p): use(r + p) | pool.starmap(f, [("a", "b")])', "ab"),
        ('def f(p): use(p) | pool.map(lambda t: f(t + "1"), ["a", "b"])', "a1 b1"),
        ('def f(p, q): use(p + q) | Thread(target=f, args=("a",), kwargs={"q": "b"})', "ab"),
        ('def again(g, *a, n=3, **k): return g(*a, **k) | def f(p): use(p) | again(f, "a")', "a"),
        ('def again(g, *a): return g("b", *a) | def f(p): use(p) | again(f)', "b"),
        (
            'def f(p): use(p) | def g(p): pass | T = {"f": f, "g": g} | T["f"]("a") | T["g"]("b")',
            "a",
        ),
        ('def f(p): use(p) | T = {"f": f} | h = T.get(x) | h("a")', "a"),
        ('def f(p): use(p) | T = {"f": f} | T[x]("a") | start(T)', "?"),
        ('def f(p): use(p) | for g in [f]: g("a") | sorted(x, key=f)', "? a"),
        ('class C: |  def m(self, p): use(p) | def f(c): c.m("a") | f(C())', "a"),
        ('class C: |  def m(self, p): use(p) | def f(c): c.m("a") | f(C()) | f(x)', "? a"),
        ('def f(p): use(p) | f("a") | globals()[x]("b")', "? a"),
        ('def f(p): |  use(p) |  f(p + "1") | f("a")', "? a"),
        ('@retry | def f(p): use(p) | f("a")', "? a"),
        (
            'def timed(g): |  def inner(*a): return g(*a) |  return inner | @timed | def f(p): use(p) | f("a")',
            "a",
        ),
        ('class C: |  def m(self, p): use(p) | C().m("a")', "a"),
        ('class C: |  def m(self, p): use(p) | C().m("a") | x.m("b")', "? a"),
    ],
)
def test_callers(values, code, expected):
    assert values(code) == expected


def test_a_path_keeps_the_calls_that_it_chose(paths):
    code = "class C: |  def __init__(self, p): self.p = p |  def m(self): use(self.p) | def f(p): run(C(p)) | f('a')"
    [(trial, _, _)] = paths(code + " | def run(c): pass")
    assert [site.statement.text for site in trial.via] == ["run(C(p))", "f('a')"]


def test_a_closure_keeps_the_caller_of_its_outer_function(paths):
    [(trial, _, _)] = paths("def f(p): |  def g(): use(p) |  g() | f('a')")
    assert [site.statement.text for site in trial.via] == ["f('a')"]

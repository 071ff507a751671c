"""The ways in which jobs merge, wrap and look into their configs."""

import pytest

IMPORTS = "import copy, json, operator | from functools import reduce | from types import SimpleNamespace | "
FILES = {
    "base.json": '{"name": "n", "in": {"path": "a", "sep": ";"}}',
    "over.json": '{"in": {"path": "b"}}',
}
LOAD = IMPORTS + 'base = json.load(open("base.json")) | over = json.load(open("over.json")) | '

MERGES = [
    "def merge(a, b): |  out = dict(a) |  for k, v in b.items(): |   out[k] = merge(out[k], v) if isinstance(v, dict) and k in out else v |  return out",
    "def merge(a, b): |  out = copy.deepcopy(a) |  for k in b: |   if isinstance(out.get(k), dict): out[k] = merge(out[k], b[k]) |   else: out[k] = b[k] |  return out",
    "from typing import Mapping | def merge(a, b): |  if not isinstance(a, (list, Mapping)): return b |  return {**a, **{k: merge(a.get(k), v) for k, v in b.items()}}",
]
GETTERS = [
    'def get(d, key, default): |  for k in key.split("."): |   if k not in d: return default |   d = d[k] |  return d',
    'def get(d, key, default): |  for k in key.split("."): |   d = d.get(k) |   if d is None: break |  return d or default',
    'def get(d, key, default): |  try: |   for k in key.split("."): d = d[k] |   return d |  except (KeyError, TypeError): return default',
    'def get(d, key, default): |  *ks, last = key.split(".") |  return reduce(operator.getitem, ks, d).get(last, default)',
    'def get(d, key, default): return reduce(lambda a, k: a.get(k, default), key.split("."), d)',
]


@pytest.mark.parametrize("merge", MERGES)
@pytest.mark.parametrize("call", ["merge(base, over)", "reduce(merge, [base, over])"])
def test_a_recursive_merge(values, merge, call):
    code = f'{LOAD}{merge} | c = {call} | start(c["name"]) | '
    assert values(code + 'use(c["in"]["path"] + c["in"]["sep"])', files=FILES) == "b;"
    assert values(code + 'start(c["in"]) | use(c["in"]["path"])', files=FILES) == "?"


@pytest.mark.parametrize("getter", GETTERS)
def test_a_dotted_key(values, getter):
    code = f'{LOAD}{getter} | start(get(base, "name", "")) | '
    both = 'use(get(base, "in.path", "x") + get(base, "in.quote", "y"))'
    assert values(code + both, files=FILES) == "ay"
    assert "?" in values(code + 'start(get(base, "in", "")) | ' + both, files=FILES)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            'def hook(d): return SimpleNamespace(**d) | c = json.load(open("base.json"), object_hook=hook) | use(getattr(c, "x", "y") + c.name)',
            "yn",
        ),
        (
            'def hook(d): return SimpleNamespace(name="x") | c = json.load(open("base.json"), object_hook=hook) | use(c.name)',
            "?",
        ),
        (
            'def ns(d): return SimpleNamespace(**{k: ns(v) for k, v in d.items()}) if isinstance(d, dict) else d | use(getattr(ns(base), "in").path)',
            "a",
        ),
        ("use(isinstance(SimpleNamespace(a=1), dict))", "False"),
        ("use(isinstance(vars(SimpleNamespace(a=1)), dict))", "True"),
    ],
)
def test_namespaces(values, code, expected):
    assert values(LOAD + code, files=FILES) == expected


def test_a_merged_value_is_from_a_file(paths):
    [(trial, _, _)] = paths(f'{LOAD}{MERGES[0]} | use(merge(base, over)["name"])', files=FILES)
    assert trial.has_read_file


PARSER = 'import argparse | p = argparse.ArgumentParser() | p.add_argument("--src") | p.add_argument("--out") | a = p.parse_args() | c = {"src": "s", "out": "o", "sep": ";"} | '
OVERRIDE = "c.update({k: v for k, v in vars(a).items() if v is not None}) | "


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (PARSER + OVERRIDE + 'use(c["src"] + c["sep"])', "x;"),
        (PARSER + OVERRIDE + 'use(c["out"])', "?"),
        (PARSER + 'a.sep = "," | ' + OVERRIDE + 'use(c["sep"])', "?"),
        (PARSER.replace(" | a = ", " | extend(p) | a = ") + OVERRIDE + 'use(c["sep"])', "?"),
        ('import sys | def f(a, b="b"): use(a) | f(*sys.argv[1:])', "one"),
        ('import sys | def f(a, b="b"): use(b) | f(*sys.argv[1:])', "?"),
        ('import sys | def f(a, b="b"): use(b) | f(*sys.argv[0:1])', "?"),
    ],
)
def test_overrides_from_the_command_line(values, code, expected):
    assert values(code, define={"src": "x", "sys.argv[1]": "one"}) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('rows = [r for r in csv.DictReader(f, delimiter=";") if r["on"] == "Y"]', "a c"),
        ('found = csv.DictReader(f, delimiter=";") |  rows = list(found)', "a b c"),
        ('found = csv.DictReader(f, delimiter=";") |  next(found) |  rows = list(found)', "?"),
        ('f.readline() |  rows = list(csv.DictReader(f, delimiter=";"))', "?"),
        ("rows = list(csv.DictReader(f, dialect=x))", "?"),
    ],
)
def test_a_control_table(paths, body, expected):
    code = f'import csv | with open("t.csv") as f: |  {body} | for r in rows: use(r["p"])'
    found = paths(code, files={"t.csv": "p;on | a;Y | b;N | c;Y"})
    assert " ".join(shown for _, _, shown in found) == expected
    assert expected == "?" or all(trial.has_read_file for trial, _, _ in found)


EACH = 'for n in os.listdir("feeds"): '
FEED = 'json.load(open("feeds/" + n))'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f'd = {{}} | {EACH}d[n] = {FEED} | for n, c in d.items(): use(c["p"])', "a b"),
        (f'd = {{}} | {EACH}d[n] = {FEED} | for n in d: use(d[n]["p"])', "a b"),
        (f'd = {{}} | {EACH}d["k"] = {FEED} | use(d["k"]["p"])', "a b"),
        (f'd = {{}} | {EACH}d[n] = {FEED} | d.clear() | for c in d.values(): use(c["p"])', "?"),
        (f'd = [] | {EACH}d.append({FEED}) | for c in d: use(c["p"])', "a b"),
        (f'd = [] | {EACH}d.append({FEED}) | use(d[0]["p"])', "?"),
        (f'd = {{n: {FEED} {EACH[:-2]}}} | for c in d.values(): use(c["p"])', "a b"),
        (f'd = [{FEED} {EACH[:-2]}] | for c in d: change(c) | for c in d: use(c["p"])', "?"),
    ],
)
def test_a_config_for_each_feed(values, code, expected):
    files = {"feeds/a.json": '{"p": "a"}', "feeds/b.json": '{"p": "b"}'}
    assert values("import json, os | " + code, files=files) == expected


WRAPPER = "class C: |  def __init__(self, d): self._d = d |  def __getitem__(self, k): return self._d[k] |  def __getattr__(self, k): |   v = self._d[k] |   return C(v) if isinstance(v, dict) else v | c = C({'n': 'n', 'a': {'p': 'a'}}) | "
MODELS = "from pydantic import BaseModel | class S(BaseModel): |  p: str |  sep: str = ';' | class C(BaseModel): |  one: S |  more: list[S] | c = C.model_validate({'one': {'p': 'a'}, 'more': [{'p': 'b'}]}) | "
TIMED = "def timed(f): |  @wraps(f) |  def run(*a, **k): |   print(f.__name__) |   return f(*a, **k) |  return run | @timed | def step(c): print(c) | c = {'p': 'a'} | step(c) | use(c['p'])"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (WRAPPER + 'start(c.n) | use(c.a.p + c["a"]["p"])', "aa"),
        (WRAPPER + 'c["a"]["p"] = "b" | use(c.a.p + "")', "?"),
        (WRAPPER + "change(c.a) | use(c.a.p)", "?"),
        (MODELS + "use(c.one.model_dump())", "{'p': 'a', 'sep': ';'}"),
        (MODELS + "for s in c.more: use(s.p + s.sep)", "b;"),
        (MODELS + "change(c.one) | use(c.one.sep)", "?"),
        (MODELS + "change(c.more[0]) | use(c.more[0].p)", "?"),
        (TIMED, "a"),
        (TIMED.replace("print(f.__name__)", "a[0].clear()"), "?"),
        (TIMED.replace("print(c)", "c.clear()"), "?"),
    ],
)
def test_objects_around_a_config(values, code, expected):
    assert values(code) == expected

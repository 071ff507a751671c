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

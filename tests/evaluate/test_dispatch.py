"""Functions and classes that a job picks from a dict, a registry or a package."""

import pytest

TASK = "T = {} | def task(name): |  def add(f): |   T[name] = f |   return f |  return add | "
TWO = '@task("f") | def f(c): use(c["p"]) | @task("g") | def g(c): pass | '
JOBS = {"jobs/__init__.py": "", "jobs/a.py": 'P = "a" | C = {"p": "a"}', "jobs/b.py": 'P = "b"'}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (TASK + TWO + 'for k, p in ("f", "a"), ("g", "b"): T[k]({"p": p})', "a"),
        (TASK + TWO + 'c = {"p": "a"} | for k, h in T.items(): h(c)', "a"),
        (TASK + TWO + 'c = {"p": "a"} | h = T.get(x) | h(c)', "a"),
        (TASK + TWO + '@task("h") | def h(c): c.clear() | c = {"p": "a"} | T[x](c)', "?"),
        (TASK + TWO + 'start(T) | T["f"]({"p": "a"})', "?"),
        (TASK.replace("return f", "return wrap(f)") + TWO + 'T["f"]({"p": "a"})', "?"),
        (
            TASK
            + '@task("c") | class C: |  def __init__(self, p): self.p = p |  def m(self): use(self.p) | T[x]("a").m()',
            "a",
        ),
        (
            'T = [] | def step(f): |  T.append(f) |  return f | @step | def f(p): use(p) | for g in T: g("a")',
            "a",
        ),
        (
            'T = {} | def step(f): |  T[f.__name__] = f |  return f | @step | def f(): return "a" | use(T["f"]())',
            "a",
        ),
        ('def f(): return "a" | def g(): return "b" | use({"f": f, "g": g}[x]())', "a b"),
        ('use({"f": "a", "g": "b"}[x])', "?"),
        ('class C: p = "a" | T = {"c": C} | use(getattr(T[x](), y, T[x].p) and T[x].p)', "? a"),
    ],
)
def test_tables(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('use(import_module("jobs.a").P)', "a"),
        ('use(import_module(".b", "jobs").P)', "b"),
        ('use(import_module(f"jobs.{x}").P)', "a b"),
        ("use(import_module(x).P)", "?"),
        (
            'm = import_module("jobs." + "a") | m.C["p"] = "b" | use(import_module("jobs.a").C["p"])',
            "?",
        ),
    ],
)
def test_a_module_by_its_name(values, code, expected):
    assert values("from importlib import import_module | " + code, files=JOBS) == expected


def test_a_job_gets_the_arguments_of_the_script_that_imports_it_by_name(values):
    runner = 'import importlib | c = {"p": "a"} | importlib.import_module("main").run(c)'
    assert values('def run(c): use(c["p"])', files={"start.py": runner}) == "a"


def test_a_module_that_a_helper_imports_can_be_changed_from_any_file(values):
    files = {
        **JOBS,
        "helper.py": "import importlib | def load(n): return importlib.import_module(n)",
    }
    code = 'from helper import load | use(load("jobs.a").C["p"])'
    assert values(code, files=files) == "a"
    assert values(code.replace(" | ", ' | load("jobs.a").C.clear() | '), files=files) == "?"

"""Which rewrite a read gets."""

import pytest
from fix.records import OPTIONS, endings

READ = f"spark.read.csv(path, {OPTIONS})"
PEOPLE, SALES = "data/people.csv", "data/sales.csv"
HELPER = f"def load(path):\n    return {READ}\n"
NOTEBOOK, CELL = "# Databricks notebook source\n", "\n\n# COMMAND ----------\n\n"

DIRECT = {
    "literal": 'path = "data/people.csv"',
    "f-string": 'name = "people"\npath = f"data/{name}.csv"',
    "percent": 'path = "%s/%s.csv" % ("data", "people")',
    "format": 'path = "{}/{n}.csv".format("data", n="people")',
    "os.path": 'import os\npath = os.path.join(os.path.dirname(os.path.abspath(__file__)), "data", "people.csv")',
    "pathlib": 'from pathlib import Path\npath = str(Path(__file__).resolve().parents[0] / "data" / "people.csv")',
    "working directory": 'import os\npath = "file://" + os.getcwd() + "/data/people.csv"',
    "bound again": 'path = "data/sales.csv"\npath = "data"\npath = f"{path}/people.csv"',
    "imported": "from settings import PEOPLE as path",
    "module attribute": "import settings\npath = settings.PEOPLE",
    "star import": "from settings import *\npath = PEOPLE",
    "environment": 'import os\nROOT = os.environ.get("ROOT", "x")\npath = f"{ROOT}/people.csv"',
    "environment inline": 'import os\npath = os.environ["ROOT"] + "/people.csv"',
    "widget": 'base = dbutils.widgets.get("ROOT")\npath = base + "/people.csv"',
    "list": 'path = ["data/people.csv", "data/staff.csv"]',
    "comment": "path = find()\n# sparklint: data=data/people.csv",
}
LOOKUP = {
    "whole input": 'import os\npath = os.environ["SOURCE"]',
    "name of the data": 'import os\ntable = os.environ["TABLE"]\npath = f"data/{table}.csv"',
    "folder of the data": 'import os\nTABLE_DIR = os.environ["ROOT"]\npath = f"{TABLE_DIR}/people.csv"',
    "job argument": 'args = parser.parse_args()\npath = args.ROOT + "/people.csv"',
    "class attribute": 'class Paths:\n    PEOPLE = "data/people.csv"\npath = Paths.PEOPLE',
    "dict entry": 'config = {"people": "data/people.csv"}\npath = config["people"]',
    "config file": 'import json\npath = json.load(open("paths.json"))["people"]',
    "function": 'def at(name):\n    return "/".join(["data", name])\npath = at("people.csv")',
    "branch": 'LOCAL = True\nif LOCAL:\n    path = "data/people.csv"\nelse:\n    path = "s3://b/x"',
    "a setting that names no data": "from settings import INPUT_PATH as path",
    "a root from another module's dict": "from settings import root\npath = f'{root}/people.csv'",
    "changed in place": 'path = "data"\npath += "/people.csv"',
}
DEFINES = {"ROOT": "data", "SOURCE": PEOPLE, "TABLE": "people"}
AROUND = {
    "settings.py": f'PEOPLE = INPUT_PATH = "{PEOPLE}"\nroot = dict(a="data")["a"]',
    "paths.json": f'{{"people": "{PEOPLE}"}}',
}


@pytest.mark.parametrize("name", DIRECT)
def test_a_read_whose_source_names_its_data_is_direct(fix, name):
    assert endings(fix({"job.py": f"{DIRECT[name]}\n{READ}", **AROUND}, define=DEFINES)) == [
        "direct"
    ]


@pytest.mark.parametrize("name", LOOKUP)
def test_any_other_read_gets_a_lookup(fix, name):
    assert endings(fix({"job.py": f"{LOOKUP[name]}\n{READ}", **AROUND}, define=DEFINES)) == [PEOPLE]


SEVERAL = {
    "helper": f'{HELPER}load("{PEOPLE}")\nload("{SALES}")',
    "one line": f'def load(path): return {READ}\na, b = load("{PEOPLE}"), load("{SALES}")',
    "loop": f'for path in ["{PEOPLE}", "{SALES}"]:\n    {READ}',
    "loop variable bound again": f'for path in ["people", "sales"]:\n    path = f"data/{{path}}.csv"\n    {READ}',
    "comprehension": f'[{READ} for path in ("{PEOPLE}", "{SALES}")]',
    "instances": f"class Job:\n    def __init__(self, path):\n        self.path = path\n    def read(self):\n"
    f'        return spark.read.csv(self.path, {OPTIONS})\nJob("{PEOPLE}").read()\nJob("{SALES}").read()',
    "wrappers": "def read(kind, path, **options):\n    return spark.read.format(kind).options(**options).load(path)\n"
    f'def table(name):\n    return read("csv", f"data/{{name}}.csv", {OPTIONS})\ntable("people")\ntable("sales")',
    "path as a keyword": f'def load(p):\n    return spark.read.load(format="csv", path=p, {OPTIONS})\nload("{PEOPLE}")\nload("{SALES}")',
    "reader of its own": f"def load(path):\n    reader = spark.read.options({OPTIONS})\n    if path.endswith('csv'):\n"
    f'        return reader.csv(path)\n    return reader.text(path)\nload("{PEOPLE}")\nload("{SALES}")',
}


@pytest.mark.parametrize("name", SEVERAL)
def test_each_path_of_a_read_is_listed(data, fix, name):
    assert endings(fix({"job.py": SEVERAL[name]})) == [PEOPLE, SALES]
    assert data.check().json == []


def test_a_direct_read_stays_direct_inside_a_function(fix):
    code = f'def people(spark):\n    path = "{PEOPLE}"\n    return {READ}\npeople(spark)'
    assert endings(fix({"job.py": code})) == ["direct"]


def test_callers_that_choose_an_option_make_it_a_lookup(data, fix):
    code = f'def people(header):\n    return spark.read.csv("{PEOPLE}", header=header, inferSchema=True)\npeople(True)'
    assert endings(fix({"job.py": code})) == [PEOPLE]
    assert '"when": {"header": "true", "inferschema": "true"},' in data.read("job.py")


TESTS = {
    "patch": 'with mock.patch("job.PATH", "x.csv"):\n    job.run()',
    "monkeypatch": 'def test(monkeypatch):\n    monkeypatch.setattr(job, "PATH", "x.csv")',
    "assignment": 'job.PATH = "x.csv"',
    "mock": "job.run(spark := MagicMock())\nspark.read.csv.assert_called()",
    "computed name": "def test(monkeypatch, key):\n    monkeypatch.setattr(job, key, 1)",
}


@pytest.mark.parametrize("name", TESTS)
def test_what_a_test_replaces_is_looked_up(fix, name):
    job = f'PATH = "{PEOPLE}"\ndef run(spark):\n    return spark.read.csv(PATH, {OPTIONS})'
    assert endings(fix({"job.py": job, "tests/test_job.py": f"import job\n{TESTS[name]}"})) == [
        PEOPLE
    ]


def test_data_that_only_tests_read_is_never_listed(data, fix):
    test = f'from job import load\nload("{SALES}")'
    assert endings(fix({"job.py": HELPER, "tests/test_job.py": test})) == ["test-data"]
    assert endings(fix({"main.py": f'from job import load\nload("{PEOPLE}")'})) == [PEOPLE]
    assert "sales" not in data.read("job.py") and data.check().json == []


ASSERTS = f'spark = Mock()\nspark.read.csv.assert_called_with("{PEOPLE}", {OPTIONS})'
RUN = f'def run(spark):\n    return spark.read.csv("{PEOPLE}", {OPTIONS})'
FAKE = "class Memory:\n    def csv(self, path, header, inferSchema): ...\nspark.read = Memory()\n"
MOCKED = {
    "asserted call": {"test_job.py": f"import job\n{ASSERTS}"},
    "a mock from a shared kit": {
        "kit.py": f"from unittest.mock import Mock\n{ASSERTS}",
        "test_job.py": "import job, kit\njob.run(kit.spark)",
    },
    "a mock from conftest": {"conftest.py": ASSERTS, "tests/test_job.py": "import job"},
    "a test of the caller": {"top.py": "import job", "test_top.py": f"import top\n{ASSERTS}"},
    "a test of the package": {
        "etl/__init__.py": "from job import run",
        "test_etl.py": f"from etl import run\n{ASSERTS}",
    },
    "a fake": {"test_job.py": f"import job\n{FAKE}job.run(spark)"},
    "a spec": {"spec/job_spec.py": f"import job\nfrom unittest.mock import Mock\n{ASSERTS}"},
    "a fake from the package": {
        "kit.py": "class Memory:\n    def load(self, path): ...\nclass Session:\n    def __init__(self):\n        self.read = Memory()",
        "test_job.py": "import job, kit\njob.run(kit.Session())",
    },
    "a fake that only the options of pytest load": {"kit.py": FAKE, "test_job.py": "import job"},
    "a session for dry runs": {"top.py": "import job", "main.py": f"import top\n{FAKE}"},
    "a test of a registry": {
        "registry.py": "def get(name):\n    return importlib.import_module(name)",
        "test_all.py": f"import registry\n{ASSERTS}",
    },
    "a mock from a plugin": {
        "kit/fixtures.py": ASSERTS,
        "conftest.py": 'pytest_plugins = [\n    "kit.fixtures",\n]',
        "test_job.py": "import job",
    },
}


@pytest.mark.parametrize("name", MOCKED)
def test_a_read_that_may_meet_a_mock_is_looked_up(fix, name):
    assert endings(fix({"job.py": RUN, **MOCKED[name]})) == [PEOPLE]


@pytest.mark.parametrize(
    "other",
    [
        {"conf/prod.py": f'PEOPLE = "{SALES}"'},
        {
            "boot.py": "def apply(name):\n    module = import_module(name)\n    exec(site, module.__dict__)"
        },
        {"bin/backfill": f'#!/usr/bin/env python\nimport settings\nsettings.PEOPLE = "{SALES}"'},
    ],
)
def test_a_constant_that_a_deployment_or_a_launcher_may_replace_is_looked_up(fix, other):
    job = {"job.py": f"import settings\npath = settings.PEOPLE\n{READ}"}
    assert endings(fix(AROUND | job | other)) == [PEOPLE]


@pytest.mark.parametrize(("given", "ending"), [("CSV", PEOPLE), ("options()", "unsafe")])
def test_options_that_a_test_patches_are_not_fixed(fix, given, ending):
    job = f"""CSV = dict({OPTIONS})
def options():
    return dict(CSV)
def run():
    return spark.read.options(**{given}).csv("{PEOPLE}")
"""
    test = "from job import *\nwith patch.dict('job.CSV', inferSchema=False):\n    run()"
    assert endings(fix({"job.py": job, "test_job.py": test})) == [ending]


@pytest.mark.parametrize(
    ("override", "listed"),
    [(f'path = "{SALES}"', [PEOPLE, SALES]), ("path = ask()", [PEOPLE, "unknown-path"])],
)
def test_a_global_that_a_parent_notebook_sets_again_is_looked_up(fix, override, listed):
    parent = f"{NOTEBOOK}# MAGIC %run ./common{CELL}"
    files = {
        "common.py": f'{NOTEBOOK}path = "{PEOPLE}"\ndef load():\n    return {READ}',
        "a.py": f"{parent}load()",
        "b.py": f"{parent}{override}\nload()",
    }
    assert endings(fix(files)) == listed


DEFAULTS = {
    "caught": f'try:\n    path\nexcept NameError:\n    path = "{PEOPLE}"',
    "asked": f'if "path" not in globals():\n    path = "{PEOPLE}"',
}


@pytest.mark.parametrize("name", DEFAULTS)
def test_a_default_for_what_a_parent_notebook_may_set_is_looked_up(fix, name):
    outcomes = fix({"child.py": f"{NOTEBOOK}{DEFAULTS[name]}\n{READ}"})
    assert endings(outcomes) == [PEOPLE, "runtime-value"]


def test_a_variable_that_store_may_replace_is_not_known(fix):
    outcomes = fix({"job.py": f'{NOTEBOOK}path = "{PEOPLE}"\n%store -r\n{READ}'})
    assert [each.status for each in outcomes] == ["skipped"]


def test_a_root_that_a_parent_notebook_passes_is_looked_up(fix):
    files = {
        "job.py": f'{NOTEBOOK}base = dbutils.widgets.get("ROOT")\npath = base + "/people.csv"\n{READ}',
        "all.py": 'dbutils.notebook.run("./job", 0, {"ROOT": each})',
    }
    assert endings(fix(files, define=DEFINES)) == [PEOPLE]


def test_a_root_that_a_driver_sets_is_looked_up(fix):
    job = f"import os\nBASE = os.path.join('.', os.environ['ROOT'])\npath = BASE + '/people.csv'\n{READ}"
    files = {"job.py": job, "main.py": "os.environ.update({'ROOT': each})"}
    assert endings(fix(files, define=DEFINES)) == [f"./{PEOPLE}"]


def test_a_tail_that_names_no_data_is_looked_up(data, fix):
    job = f"import os\npath = os.environ['ROOT'] + '/incoming/'\n{READ}"
    mapped = {"data/incoming": f"{data.root}/{PEOPLE}"}
    assert endings(fix({"job.py": job}, define=DEFINES, path_map=mapped)) == ["data/incoming"]


BY_HELPERS = {
    "swaps the file": ("def use(to):\n    shutil.copy(case, to)", f"helpers.use('{PEOPLE}')"),
    "changes folder": ("def use():\n    os.chdir(RESOURCES)", "helpers.use()"),
}


@pytest.mark.parametrize("name", BY_HELPERS)
def test_data_that_a_tests_helper_brings_is_seen(fix, name):
    helper, use = BY_HELPERS[name]
    files = {
        "job.py": f"import os\ndef run():\n    path = os.path.abspath('{PEOPLE}')\n    {READ}",
        "tests/helpers.py": f"import os, shutil\n{helper}",
        "tests/test_job.py": f"import helpers, job\n{use}\njob.run()",
        f"tests/resources/{PEOPLE}": "x",
    }
    assert endings(fix(files)) == ["test-data"]


def test_a_test_that_runs_a_copy_of_the_job_is_seen(fix):
    job = f"import os\npath = os.path.dirname(__file__) + '/{PEOPLE}'\n{READ}"
    test = "import runpy, shutil\nrunpy.run_path(shutil.copy('job.py', tmp_path))"
    assert endings(fix({"job.py": job, "test_job.py": test})) == ["test-data"]


def test_a_mock_of_something_else_changes_nothing(fix):
    test = "import job\nrequests.get = Mock()\njob.run(spark)"
    assert endings(fix({"job.py": RUN, "test_job.py": test})) == ["direct"]


@pytest.mark.parametrize("use", ["import job", "for each in pkgutil.iter_modules(): load(each)"])
def test_a_job_whose_tests_stub_pyspark_gets_no_new_import(data, fix, use):
    test = f'sys.modules["pyspark.sql"] = stub\n{use}'
    fix({"job.py": f"from pyspark.sql import Row\n{RUN}", "test_job.py": test})
    assert "`id` INT" in data.read("job.py") and "sql.types" not in data.read("job.py")


LOADS = "module = importlib.import_module(name)\n"
OTHER_ROOTS = {
    "any test": {"test_job.py": "import job"},
    "the job itself": {"main.py": 'os.environ["ROOT"] = "archive"\nimport job'},
    "a loader": {"main.py": f"{LOADS}vars(module).update(settings)"},
}


@pytest.mark.parametrize("name", OTHER_ROOTS)
def test_a_root_that_other_code_may_change_is_looked_up(fix, name):
    files = {"job.py": f"{DIRECT['environment']}\n{READ}", **OTHER_ROOTS[name]}
    assert endings(fix(files, define=DEFINES)) == [PEOPLE]


@pytest.mark.parametrize(
    "use",
    [
        'if "spark" in globals(): pass',
        "show(globals()[f'df_{name}'])",
        'print("{path}".format(**locals()))',
        "def report():\n    print(locals())",
    ],
)
def test_asking_for_one_name_is_no_obstacle(fix, use):
    assert endings(fix({"job.py": f'path = "{PEOPLE}"\n{READ}\n{use}'})) == ["direct"]


REFUSED = {
    "a mock that looks like Spark": {
        "job.py": f'{HELPER}def run():\n    load("{PEOPLE}")',
        "top.py": "import job\ndef main():\n    job.run()",
        "conftest.py": "patch('pyspark.sql.DataFrameReader.csv', autospec=True)",
        "test_top.py": "import top\ntop.main()",
    },
    "a mock, and a comment": {
        "job.py": f"def run():\n    {READ}  # sparklint: data={PEOPLE}",
        "test_job.py": f"import job\n{ASSERTS}\njob.run()",
    },
    "all variables": f'path = "{PEOPLE}"\n{READ}\nlog(dict(vars()))',
    "all upper-case names": f'path = "{PEOPLE}"\n{READ}\nlog({{k: eval(k) for k in dir()}})',
    "a schema by its name": f'path = "{PEOPLE}"\n{READ}\nglobals().get(f"{{name}}_SCHEMA")',
    "a plugin's functions": {"job.py": RUN, "main.py": f"{LOADS}inspect.getmembers(module)"},
    "a task that another file ships": {
        "job.py": RUN,
        "dag.py": "import job\nPythonVirtualenvOperator(python_callable=job.run)",
    },
    "run without globals": {
        "job.py": f'path = "{PEOPLE}"\n{READ}',
        "main.py": "def run(step):\n    exec(open(step).read())",
    },
    "a `read` with defaults": {
        "job.py": RUN,
        "house.py": "class Session:\n    @property\n    def read(self):\n        return self.spark.read.option('sep', ';')",
    },
    "path in an option": f'def load(p):\n    return spark.read.format("csv").option("path", p).load({OPTIONS})\nload("{PEOPLE}")',
    "positional schema": f'def load(p):\n    return spark.read.csv(p, None, {OPTIONS})\nload("{PEOPLE}")',
    "list of paths": f'{HELPER}load(["{PEOPLE}"])',
    "a list that grows": f'path = ["{PEOPLE}"]\nif False:\n    path.append(more)\n{READ}',
    "a schema by its ending": {
        "job.py": RUN,
        "main.py": 'import job\ngetattr(job, f"{name}_SCHEMA", None)',
    },
    "comment on a helper": f"def load(path):\n    # sparklint: data={PEOPLE}\n    return {READ}\nload(a)\nload(b)",
    "comment in a loop": f"for path in listed():\n    {READ}  # sparklint: data={PEOPLE}",
    "reader outside the loop": f'r = spark.read.options({OPTIONS})\nfor p in ["{PEOPLE}"]:\n    r.csv(p)',
    "reader outlives the call": f'r = spark.read.options({OPTIONS})\ndef load(p):\n    return r.csv(p)\nload("{PEOPLE}")',
    "reader kept as `read`": f'class A:\n    def __init__(self):\n        self.read = spark.read\n    def load(self, p):\n        return self.read.csv(p, {OPTIONS})\nA().load("{PEOPLE}")',
    "reader used again": f'def load(p):\n    r = spark.read.options({OPTIONS})\n    a = r.csv(p)\n    return a, r.text(p)\nload("{PEOPLE}")',
    "reader passed on": f'r = spark.read.options({OPTIONS})\nr.csv("{PEOPLE}")\nmap(r.csv, paths)',
    "reader of another format": f'r = spark.read\nr.csv("{PEOPLE}", {OPTIONS})\nr.parquet("other")',
    "unseen callers set a stored reader": f'def load(p, h):\n    r = spark.read.option("header", h)\n    h = None\n    return r.csv(p, inferSchema=True)\nload("{PEOPLE}", True)\npool.starmap(load, jobs)',
    "a test sets a stored reader": {
        "job.py": f'def load(p, h=True):\n    r = spark.read.option("header", h)\n    h = None\n    return r.csv(p, inferSchema=True)\nload("{PEOPLE}")',
        "test_job.py": f'import job\njob.load("{PEOPLE}", False)',
    },
    "printed code": f"print(f'{{spark.read.csv(\"{PEOPLE}\", {OPTIONS}).count()=}}')",
    "wrapped reader": {
        "job.py": f'path = "{PEOPLE}"\n{READ}',
        "site_defaults.py": "DataFrameReader.csv = ours",
    },
    "a reader that conftest wraps": {
        "job.py": RUN,
        "conftest.py": 'monkeypatch.setattr(DataFrameReader, "csv", ours)',
        "test_job.py": "import job",
    },
    "a reader that a test wraps by its type": {
        "job.py": RUN,
        "test_job.py": 'import job\nmonkeypatch.setattr(type(spark.read), "csv", ours)',
    },
    "a reader that a test wraps by an alias": {
        "job.py": RUN,
        "test_job.py": 'import job\ncls = type(spark.read)\nmonkeypatch.setattr(cls, "csv", ours)',
    },
    "functions lifted from their file": {
        "job.py": RUN,
        "conftest.py": "def lift(path):\n    exec(compile(only_defs(ast.parse(path.read_text()))), {})",
        "test_job.py": 'lift("job")',
    },
    "a source that is a template": {
        "job.py": f'path = "{PEOPLE}"\n{READ}',
        "submit.py": 'exec(open("job.py").read().format(day=day), {})',
    },
    "a module as settings": {"job.py": RUN, "app.py": "import job\napp.config.from_object(job)"},
    "listed functions": {
        "steps.py": f'def people():\n    spark.read.csv("{PEOPLE}", {OPTIONS})',
        "main.py": "import inspect, steps\ninspect.getmembers(steps)",
    },
    "listed after a star import": {"job.py": RUN, "main.py": "from job import *\nprint(dir())"},
    "starred arguments": f'def load(p, *more):\n    return spark.read.csv(p, *more, {OPTIONS})\nload("{PEOPLE}")',
    "listed by a parent notebook": {
        "job.py": f'{NOTEBOOK}path = "{PEOPLE}"\n{READ}',
        "all.py": f"{NOTEBOOK}# MAGIC %run ./job{CELL}log(globals().items())",
    },
    "listed constants": f'path = "{PEOPLE}"\n{READ}\nlog(globals().items())',
    "secret in the path": f'{HELPER}load("s3a://key:hunter2@bucket/people.csv")',
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_read_that_no_edit_is_sure_of_is_left_alone(data, fix, name):
    files = REFUSED[name]
    data.write(files if isinstance(files, dict) else {"job.py": files})
    before = data.snapshot()
    assert set(endings(fix())) == {"code-shape"} and data.snapshot() == before


TOLD_APART = {
    "options that differ for one path": f'def load(p, h):\n    return spark.read.csv(p, header=h, inferSchema=True)\nload("{PEOPLE}", True)\nload("{PEOPLE}", False)',
    "infers for one caller": f'def load(p, i):\n    return spark.read.csv(p, inferSchema=i)\nload("{PEOPLE}", True)\nload("{PEOPLE}", False)',
    "infers on one branch": f'spark.read.csv("{PEOPLE}", inferSchema=True if flip() else False)',
}


@pytest.mark.parametrize("name", TOLD_APART)
def test_a_path_is_listed_for_one_set_of_options_that_the_lookup_sees(data, fix, name):
    left = ["code-shape"] if "differ" in name else []
    assert endings(fix({"job.py": TOLD_APART[name]})) == [PEOPLE, *left]
    assert '"inferschema": "true"' in data.read("job.py") and endings(fix()) == left


def test_reads_through_one_reader_are_fixed_together_or_not_at_all(fix):
    code = f'r = spark.read.options({OPTIONS})\na = r.csv("{SALES}")\nb = r.csv("data/%s.csv")\n'
    assert endings(fix({"job.py": code % "ragged"})) == ["code-shape", "unsafe"]
    assert endings(fix({"job.py": code % "people"})) == ["direct", "direct"]


def test_a_reader_from_a_factory_is_the_reads_own(fix):
    code = f'def reader():\n    made = spark.read.options({OPTIONS})\n    return made\na = reader().csv("{PEOPLE}")\nb = reader().csv("data/ragged.csv")'
    assert endings(fix({"job.py": code})) == ["direct", "unsafe"]


@pytest.mark.parametrize(
    "staging", ["monkeypatch.chdir(tmp_path)", f'Path("{PEOPLE}").write_text("id")']
)
def test_a_path_that_a_test_fills_with_its_own_data_is_left_alone(fix, staging):
    job = f'def run():\n    spark.read.csv("{PEOPLE}", {OPTIONS})'
    files = {"job.py": job, "tests/test_job.py": f"import job\n{staging}\njob.run()"}
    assert endings(fix(files)) == ["test-data"]


@pytest.mark.parametrize(
    "options",
    [
        'header=os.environ["H"], inferSchema=True',
        'header=json.load(open("c.json"))["h"], inferSchema=True',
        "header=True, inferSchema=(typed := True)",
    ],
)
def test_options_that_are_not_fixed_by_the_code_make_it_a_lookup(fix, options):
    job = f'import json, os\nspark.read.csv("{PEOPLE}", {options})'
    assert endings(fix({"job.py": job, "c.json": '{"h": true}'}, define={"H": "true"})) == [PEOPLE]


def test_a_read_in_an_f_string_keeps_to_the_other_quote(data, fix):
    fix({"job.py": f"print(f\"{{spark.read.csv('{PEOPLE}', {OPTIONS}).count()}}\")"})
    assert "mode='FAILFAST'" in data.read("job.py")


def test_a_test_that_runs_the_job_beside_its_own_copy_is_seen(fix):
    test = 'subprocess.run(["python", "job.py"], cwd=HERE / "case")'
    files = {"job.py": f'path = "{PEOPLE}"\n{READ}', f"tests/case/{PEOPLE}": "other\n"}
    assert endings(fix({**files, "tests/test_job.py": test})) == ["test-data"]


def test_a_test_that_copies_to_the_jobs_constant_is_seen(fix):
    job = f'path = "{PEOPLE}"\ndef run():\n    return {READ}'
    test = "import shutil, job\nshutil.copy(case, job.path)\njob.run()"
    assert endings(fix({"job.py": job, "test_job.py": test})) == ["test-data"]


LAUNCHERS = {
    "main.py": 'run(["python", "job.py"], cwd=to)',
    "run.sh": "cd $TO && python job.py",
    "Makefile": "all:\n\t$(MAKE) -C $(TO) one\none:\n\tpython $(ROOT)job.py",
    "steps.yml": "- run: python /app/job.py\n  working-directory: ${{ matrix.client }}",
}


@pytest.mark.parametrize("path", [f'"{PEOPLE}"', f'os.path.abspath("{PEOPLE}")'])
@pytest.mark.parametrize("name", LAUNCHERS)
def test_a_script_that_is_started_in_many_folders_is_skipped(data, fix, name, path):
    data.write({f"clients/b/{PEOPLE}": "other\n1\n"})
    outcomes = fix({"job.py": f"import os\npath = {path}\n{READ}", name: LAUNCHERS[name]})
    assert endings(outcomes) == ["ambiguous-path"]


@pytest.mark.parametrize("write", ["csv('out')", "mode('append').json('out')"])
def test_a_chain_that_ends_in_a_write_is_fixed(fix, write):
    job = f"def copy(path):\n    {READ}.dropna().write.{write}\ncopy('{PEOPLE}')"
    assert endings(fix({"job.py": job})) == [PEOPLE]
    assert endings(fix({"job.py": f"path = '{PEOPLE}'\n{READ}.write.{write}"})) == ["direct"]


@pytest.mark.parametrize(("use", "ending"), [("cache", PEOPLE), ("count", "direct")])
def test_reads_that_share_a_cache_get_the_same_rewrite(fix, use, ending):
    job = f'{HELPER}spark.read.csv("{PEOPLE}", {OPTIONS}).{use}()\nload("{PEOPLE}")'
    assert endings(fix({"job.py": job})) == [PEOPLE, ending]


def test_a_read_in_the_guard_of_a_case_is_fixed(fix):
    code = f'path = "{PEOPLE}"\nmatch kind:\n    case "a" if {READ}.count():\n        pass'
    assert endings(fix({"job.py": code})) == ["direct"]


def test_a_mock_above_the_jobs_own_project_counts(fix):
    test = f"from unittest.mock import Mock\nfrom job import run\n{ASSERTS}"
    files = {"sales/pyproject.toml": "", "sales/job.py": RUN, "tests/test_job.py": test}
    assert endings(fix(files)) == [PEOPLE]


def test_a_linked_script_that_reads_beside_itself_is_skipped(data, fix):
    code = f'import os\npath = os.path.dirname(__file__) + "/{PEOPLE}"\n{READ}'
    data.write({"job.py": code, "us/data/people.csv": "other\n1\n"})
    (data.root / "us/job.py").symlink_to("../job.py")
    assert endings(fix()) == ["ambiguous-path"]


@pytest.mark.parametrize(
    ("head", "switch", "ending"),
    [
        ("import conf", "conf.INFER", PEOPLE),
        ("from conf import INFER", "INFER", PEOPLE),
        ("INFER = True", "INFER", "direct"),
    ],
)
def test_a_switch_in_a_settings_module_keeps_working(fix, head, switch, ending):
    code = f'{head}\nspark.read.csv("{PEOPLE}", header=True, inferSchema={switch})'
    assert endings(fix({"job.py": code, "conf.py": "INFER = True"})) == [ending]

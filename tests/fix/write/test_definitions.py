"""Names, imports and the schemas module."""

import json
import subprocess
import sys

import pytest
from fix.records import OPTIONS, endings
from support import SALES

READ = f'df = spark.read.csv("data/people.csv", {OPTIONS})\n'
NOTEBOOK = "# Databricks notebook source\n"
NEXT_CELL = "\n# COMMAND ----------\n\n"


def names(outcomes):
    return [each.name for each in outcomes]


def test_a_name_collides_with_nothing(data, fix):
    code = f"from decimal import Decimal as StringType\nPEOPLE_SCHEMA = 1\n{READ}{READ}"
    assert names(fix({"job.py": code})) == ["PEOPLE_2_SCHEMA"] * 2
    assert "T.StringType()" in data.read("job.py")


def test_data_whose_name_says_nothing_still_gets_one_schema(data, fix):
    reads = [f'{name} = spark.read.csv("x/data.csv", {OPTIONS})' for name in ("clients", "again")]
    outcomes = fix(
        {"job.py": "\n".join(reads)}, path_map={"x/data.csv": f"{data.root}/data/people.csv"}
    )
    assert names(outcomes) == ["CLIENTS_SCHEMA"] * 2


def test_a_later_run_uses_the_definitions_of_an_earlier_one(data, fix):
    fix({"job.py": f"{READ}df.write.save('t')\n"})
    fix({"job.py": data.read("job.py") + READ})
    job = data.read("job.py")
    assert (job.count("StructType("), job.count("def "), job.count("=PEOPLE_SCHEMA")) == (1, 1, 2)


def test_a_schema_keeps_its_kind_when_the_style_changes(data, fix):
    fix({"job.py": READ})
    fix({"job.py": f"{data.read('job.py')}check(schema=PEOPLE_SCHEMA)\n{READ}"}, style="ddl")
    assert data.check().json == [] and "`id` INT" not in data.read("job.py")


def test_scripts_that_run_in_one_namespace_share_only_equal_names(data, fix):
    runner = 'for step in ("a.py", "b.py"):\n    exec(open(step).read())\n'
    other = READ.replace("header=True", "header=False")
    outcomes = fix({"a.py": READ, "b.py": other, "main.py": runner})
    assert names(outcomes) == ["PEOPLE_SCHEMA", "PEOPLE_2_SCHEMA"]


@pytest.mark.parametrize("use", ["PEOPLE_SCHEMA.add('x', 'int')", "with_audit(PEOPLE_SCHEMA)"])
def test_a_schema_that_may_be_changed_in_place_is_not_used_again(data, fix, use):
    fix({"job.py": READ})
    assert names(fix({"job.py": f"{data.read('job.py')}{use}\n{READ}"})) == ["PEOPLE_2_SCHEMA"]


def test_a_name_does_not_replace_one_that_another_star_import_brings(fix):
    files = {"job.py": READ, "names.py": "PEOPLE_SCHEMA = 'hr'"}
    outcomes = fix({**files, "main.py": "from names import *\nfrom job import *"})
    assert names(outcomes) == ["PEOPLE_2_SCHEMA"]


def test_notebooks_that_a_computed_run_may_mean_share_only_equal_names(fix):
    other = READ.replace("header=True", "header=False")
    files = {"a.py": NOTEBOOK + READ, "b.py": NOTEBOOK + other}
    outcomes = fix({**files, "main.py": f"{NOTEBOOK}# MAGIC %run $step\n"})
    assert names(outcomes) == ["PEOPLE_SCHEMA", "PEOPLE_2_SCHEMA"]


def test_what_a_reset_forgets_is_defined_again(data, fix):
    fix({"job.py": f"{NOTEBOOK}{READ}%reset -f\n{READ}"})
    for part in data.read("job.py").split("%reset"):
        assert "PEOPLE_SCHEMA = " in part and "import" in part


def test_a_helper_imports_for_itself_where_the_name_is_taken(data, fix):
    fix({"job.py": f"from html_tools import unquote\n{READ}df.write.save('t')"})
    assert '"""\n    from urllib.parse import unquote\n' in data.read("job.py")


def test_notebooks_that_a_driver_runs_in_one_namespace_share_only_equal_names(data, fix):
    files = {"a.py": f"{NOTEBOOK}PEOPLE_SCHEMA = 1", "b.py": NOTEBOOK + READ}
    fix({**files, "all.py": "for each in steps:\n    exec(open(each).read())"})
    assert "PEOPLE_2_SCHEMA = " in data.read("b.py")


def test_files_that_a_build_joins_share_only_equal_names(data, fix):
    files = {"a.py": "PEOPLE_SCHEMA = 1", "b.py": READ, "build.sh": "cat *.py > dist/job.py"}
    assert endings(fix(files)) == ["direct"] and "\nPEOPLE_SCHEMA" not in data.read("b.py")


def test_a_cells_directives_stay_first(data, fix):
    fix({"job.py": f"{NOTEBOOK}#| export\n{READ}"})
    assert data.read("job.py").startswith(f"{NOTEBOOK}#| export\n")


def test_a_task_that_runs_from_its_own_source_holds_its_schema(data, fix):
    task = f"@task.virtualenv\ndef load():\n    kind = StringType\n    import os\n    {READ}"
    head = "from pyspark.sql.types import StringType\n"
    assert endings(fix({"job.py": head + task})) == ["direct"]
    job = data.read("job.py")
    assert job.startswith(f"{head}@task") and "T.StringType()" in job


def test_notebooks_that_share_globals_share_only_equal_names(data, fix):
    other = READ.replace("header=True", "header=False")
    child = f"{NOTEBOOK}# MAGIC %run ./a\n{NEXT_CELL}{READ}{NEXT_CELL}{other}"
    outcomes = fix({"a.py": f"{NOTEBOOK}def f():\n    {READ}", "b.py": child})
    assert names(outcomes) == ["PEOPLE_SCHEMA", "PEOPLE_SCHEMA", "PEOPLE_2_SCHEMA"]


def test_every_notebook_format_gets_its_schema_in_the_reads_cell(data, fix):
    cells = [
        {"cell_type": "code", "source": [text]}
        for text in ("import os\r\n", f"x = 1\r\n{READ.strip()}")
    ]
    heads = {
        "a.py": f"{NOTEBOOK}from pyspark.sql.types import *\n{NEXT_CELL}",
        "b.sql": "-- Databricks notebook source\n-- MAGIC %python\n-- MAGIC ",
        "c.py": "# Fabric notebook source\n\n# CELL ********************\n\n# MAGIC %%pyspark\n# MAGIC ",
    }
    data.write({name: head + READ for name, head in heads.items()})
    data.write({"d.json": json.dumps({"properties": {"nbformat": 4, "cells": cells}}, indent="\t")})
    assert endings(fix()) == ["direct"] * 4 and data.check().json == []
    for name, head in heads.items():
        assert data.read(name).startswith(f"{head}from urllib.parse import unquote")
    assert all(line.startswith("--") for line in data.read("b.sql").splitlines())
    first, second = json.loads(data.read("d.json"))["properties"]["cells"]
    assert first == cells[0] and all(line.endswith("\r\n") for line in second["source"][:-1])


SORTED = {
    "between pyspark modules": "from pyspark.sql import SparkSession\nfrom pyspark.sql.window import Window\n",
    "after the standard library": "import os\n",
    "before a later library": "import os\n\nimport yaml\nfrom requests import get\n",
    "before the project": "import os\n\nfrom settings import x\n",
    "only the project": "from settings import x\n",
    "after the future": "from __future__ import annotations\n",
    "extended": "from typing import Optional\n\nfrom pyspark.sql.types import LongType, StructType\n",
    "around another": "from os import sep\n\nimport yaml\n",
    "none": '"""Doc."""\n',
}


@pytest.mark.parametrize("name", SORTED)
def test_sorted_imports_stay_sorted(data, fix, name):
    body = f"    df = spark.read.csv(path, {OPTIONS})\n    df.write.save('t')\n"
    code = f"{SORTED[name]}\n\ndef main(path) -> None:\n{body}\n\nmain('data/people.csv')\n"
    assert endings(fix({"job.py": code, "settings.py": "x = 1"})) == ["data/people.csv"]
    command = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--no-cache",
        "--select=I,E402,F811,PLC0415",
        "job.py",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "import Any" in data.read("job.py"), done.stdout


def test_an_import_stays_below_what_sets_it_up(data, fix):
    fix({"job.py": f"import findspark\nfindspark.init()\n{READ}"})
    assert data.read("job.py").index("init()") < data.read("job.py").index("from pyspark")


@pytest.mark.parametrize(
    "imports",
    [
        "",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import pyspark\n",
        "def other():\n    import pyspark\n",
    ],
)
def test_a_module_that_loads_without_pyspark_still_does(data, fix, imports):
    assert endings(fix({"job.py": f"{imports}def load(spark):\n    {READ}"})) == ["direct"]
    subprocess.run([sys.executable, "-S", "-B", "-c", "import job"], check=True)


def test_a_path_stays_text_in_the_comment(data, fix):
    name = "coding=a\nimport os/people.csv"
    code = f"spark.read.csv({name!r}, {OPTIONS})"
    assert endings(fix({name: "x", "job.py": code}, style="ddl")) == ["direct"]
    assert data.read("job.py").startswith("# Inferred from coding_a_import_os/people.csv. ")


IN_FUNCTION = f"import pyspark\ndef load():\n    {READ}"
REACHES = {
    "beside it": ("schemas.py", {"job.py": READ}, "schemas"),
    "package beside it": ("app/schemas.py", {"app/__init__.py": "", "job.py": READ}, "app.schemas"),
    "same package": (
        "src/app/schemas.py",
        {"src/app/__init__.py": "", "src/app/job.py": IN_FUNCTION},
        "app.schemas",
    ),
    "imports from there": (
        "src/app/schemas.py",
        {"src/app/__init__.py": "", "jobs/job.py": f"import app\n{READ}"},
        "app.schemas",
    ),
    "script in another folder": ("schemas.py", {"jobs/job.py": READ}, None),
    "script in a package": ("app/schemas.py", {"app/__init__.py": "", "app/job.py": READ}, None),
    "shipped alone": ("schemas.py", {"job.py": f"import awsglue\n{READ}"}, None),
    "imported by its folder": (
        "jobs/schemas.py",
        {"jobs/job.py": READ, "main.py": "import jobs.job"},
        None,
    ),
    "circle": ("schemas.py", {"job.py": READ, "schemas.py": "import job"}, None),
    "does more": ("schemas.py", {"job.py": READ, "schemas.py": "A = os.environ['A']"}, None),
    "searched by name": (
        "schemas.py",
        {"job.py": f"import schemas\n{READ}getattr(schemas, name)", "schemas.py": "A = 1"},
        None,
    ),
    "used without Spark": (
        "schemas.py",
        {"job.py": READ, "schemas.py": "A = 1", "docs.py": "import schemas"},
        None,
    ),
    "namesake": (
        "schemas.py",
        {"job.py": READ, "vendor/schemas.py": "", "main.py": "sys.path.insert(0, 'vendor')"},
        None,
    ),
    "run by its path": (
        "jobs/schemas.py",
        {"jobs/job.py": READ, "main.py": "import runpy\nrunpy.run_path('jobs/job.py')"},
        None,
    ),
    "taken for a plugin": (
        "schemas.py",
        {"job.py": READ, "main.py": "import pkgutil\nsteps = pkgutil.iter_modules(['.'])"},
        None,
    ),
    "package that does more": (
        "app/schemas.py",
        {"app/__init__.py": "connect()", "job.py": READ},
        None,
    ),
    "imports what does more": (
        "schemas.py",
        {"job.py": READ, "schemas.py": "import env", "env.py": "A = os.environ['A']"},
        None,
    ),
    "needs another library": ("schemas.py", {"job.py": READ, "schemas.py": "import pandera"}, None),
    "listed for the build": (
        "schemas.py",
        {"job.py": READ, "pyproject.toml": '[tool.setuptools]\npy-modules = ["job"]'},
        None,
    ),
    "listed in setup.cfg": (
        "schemas.py",
        {"job.py": READ, "setup.cfg": "py_modules =\n  job"},
        None,
    ),
    "copied by name": ("schemas.py", {"job.py": READ, "Dockerfile": "COPY job.py /app"}, None),
    "copied with it": (
        "schemas.py",
        {"job.py": READ, "Dockerfile": "COPY job.py schemas.py /app/"},
        "schemas",
    ),
    "relative imports": (
        "src/app/schemas.py",
        {
            "src/__init__.py": "",
            "src/app/__init__.py": "",
            "src/app/job.py": f"from . import util\n{IN_FUNCTION}",
        },
        ".schemas",
    ),
    "imported only later": (
        "lib/common/schemas.py",
        {
            "lib/common/__init__.py": "",
            "jobs/job.py": f"{READ}sys.path.append('lib')\nimport common",
        },
        None,
    ),
    "a star that leaves it out": (
        "schemas.py",
        {"job.py": f"from schemas import *\n{READ}", "schemas.py": "__all__ = []"},
        "schemas",
    ),
    "beside the job's package": (
        "schemas.py",
        {"app/__init__.py": "", "app/util.py": "", "app/job.py": f"import app.util\n{IN_FUNCTION}"},
        None,
    ),
    "a name of its package": (
        "app/schemas.py",
        {"app/__init__.py": "schemas = {}", "app/job.py": IN_FUNCTION},
        None,
    ),
    "name of a library": ("types.py", {"job.py": READ}, None),
}


@pytest.mark.parametrize("name", REACHES)
def test_the_schemas_module_is_imported_only_where_that_works(data, fix, name):
    module, files, source = REACHES[name]
    [outcome] = fix(files, schemas_module=data.root / module)
    job = data.read(next(each for each in files if each.endswith("job.py")))
    assert outcome.status == "fixed" and ("StructType" in job) == (source is None)
    assert (
        f"from {source} import PEOPLE_SCHEMA\n" in job
        if source
        else "stays beside" in outcome.notes[0]
    )


def test_the_schemas_module_grows_and_holds_each_schema_once(data, fix):
    module = data.root / "schemas.py"
    fix({"a.py": READ, "data/sales.csv": SALES}, schemas_module=module)
    fix({"b.py": READ + READ.replace("people", "sales")}, schemas_module=module)
    assert data.read("b.py").startswith("from schemas import PEOPLE_SCHEMA, SALES_SCHEMA\n")
    assert module.read_text().count("= StructType(") == 2


def test_a_shared_dict_keeps_the_option_for_the_read_that_needs_it(data, fix):
    reads = "".join(
        f'spark.read.options(**options).csv("data/{name}.csv")\n' for name in ("people", "ragged")
    )
    assert endings(fix({"job.py": f"options = dict({OPTIONS})\n{reads}"})) == ["direct", "unsafe"]
    assert data.check().column("code") == ["SL001"]
    fix(unsafe=True)
    assert "options = dict(header=True)\n" in data.read("job.py")


def test_a_lookup_keeps_the_option_that_other_paths_need(data, fix):
    code = f'o = dict({OPTIONS})\nspark.read.csv("data/people.csv", **o)\nfor p in ["data/sales.csv"]:\n    spark.read.csv(p, **o)'
    assert endings(fix({"job.py": code})) == ["direct", "data/sales.csv"]
    assert f"dict({OPTIONS})" in data.read("job.py") and data.check().json == []

"""What makes a fix unsafe, and which guard it gets against empty input."""

import re

import pytest
from fix.records import OPTIONS, endings

READ = f'spark.read.csv("data/people.csv", {OPTIONS})'
MERGE = '.write.option("mergeSchema", "true").saveAsTable("t")'
HELPER = f'def load(name):\n    return spark.read.csv(f"data/{{name}}.csv", {OPTIONS})\n'

MERGED = {
    "at once": f"{READ}{MERGE}",
    "through variables": f"a = {READ}\nb = a.filter('id > 1')\nb{MERGE}",
    "changed in place": f"a = {READ}\na = a.limit(1)\na{MERGE}",
    "returned": f"def load():\n    return {READ}\nload(){MERGE}",
    "by a function": f"def save(frame):\n    frame{MERGE}\ndf = {READ}\nsave(df)",
    "option in a dict": f"how = {{'mergeSchema': True}}\ndf = {READ}\ndf.write.options(**how).save('t')",
    "keyword": f"df = {READ}\ndf.write.save('t', mergeSchema=True)",
    "for the session": f"spark.conf.set('spark.databricks.delta.schema.autoMerge.enabled', True)\n{READ}.write.save('t')",
}
NOT_MERGED = {
    "another frame": f"a = {READ}\nother{MERGE}",
    "name used again": f"a = {READ}\na.show()\na = spark.table('x')\na{MERGE}",
    "turned off": f"{READ}.write.option('mergeSchema', 'false').save('t')",
    "overwriteSchema": f"{READ}.write.option('overwriteSchema', 'true').save('t')",
}


@pytest.mark.parametrize("name", MERGED)
def test_a_frame_that_is_written_with_merge_schema_is_unsafe(fix, name):
    [outcome] = fix({"job.py": MERGED[name]})
    assert outcome.status == "unsafe" and "mergeSchema" in outcome.reason


@pytest.mark.parametrize("name", NOT_MERGED)
def test_merge_schema_elsewhere_changes_nothing(fix, name):
    assert endings(fix({"job.py": NOT_MERGED[name]})) == ["direct"]


def test_only_the_caller_that_merges_is_held_back(fix):
    code = f'{HELPER}a = load("people")\nb = load("sales")\nb{MERGE}'
    assert endings(fix({"job.py": code})) == ["data/people.csv", "unsafe"]


CHANGES = {
    "another name": 'from shutil import copyfile as stage\nstage(new, "data/people.csv")',
    "in a pool": 'pool.submit(shutil.copy, new, "data")',
    "in place": 'fileinput.input("data/people.csv", inplace=True)',
    "moved away": 'import glob, shutil\nfor file in glob.glob("data/p*"):\n    shutil.move(file, "old")',
    "deleted": 'from pathlib import Path\nfor file in Path("data").iterdir():\n    file.unlink()',
    "by a helper": 'def refresh(to):\n    client.fetch(url, to)\nrefresh("data/people.csv")',
    "Hadoop": 'at = spark._jvm.Path("data/people.csv")\nfs.create(at)',
    "SQL": """spark.sql("CREATE TABLE t USING csv LOCATION 'data'")\nspark.sql("INSERT INTO t TABLE u")""",
}
LEAVES_ALONE = {
    "looks": 'import os\nprint(os.path.getsize("data/people.csv"), pd.read_csv("data/people.csv"))',
    "a backup": 'import shutil\nshutil.copy("data/people.csv", "old")',
    "another file": 'client.fetch(url, "data/sales.csv")',
    "a column": 'df.explode("data")',
    "own function": 'def note(path):\n    print(path)\nnote("data/people.csv")',
}


@pytest.mark.parametrize("name", CHANGES)
def test_data_that_the_job_may_change_first_is_unsafe(fix, name):
    [outcome] = fix({"job.py": f"{CHANGES[name]}\n{READ}"})
    assert outcome.status == "unsafe" and "may change what is there" in outcome.reason


@pytest.mark.parametrize(
    ("path", "comment", "ending"),
    [
        ("staging/current.csv", "", "unsafe"),
        ("/mnt/lake/tmp/export.csv", "", "unsafe"),
        ("scratch.csv", "", "unsafe"),
        ("staging/current.csv", "# sparklint: data=data/people.csv", "direct"),
        ("staging/people.csv", "", "direct"),
        ("people/out", "", "direct"),
        ("people/staging/*.csv", "", "direct"),
    ],
)
def test_a_scratch_file_that_names_no_data_is_unsafe(data, fix, path, comment, ending):
    code = READ.replace("data/people.csv", path).strip() + comment
    outcomes = fix({"job.py": code}, path_map={path: f"{data.root}/data/people.csv"})
    assert endings(outcomes) == [ending]


@pytest.mark.parametrize(("name", "ending"), [("extract", "unsafe"), ("people", "direct")])
def test_a_nameless_file_that_another_script_copies_to_is_unsafe(data, fix, name, ending):
    path = f"exchange/{name}.csv"
    files = {
        "job.py": READ.replace("data/people.csv", path),
        "stage.py": f'import shutil\nshutil.copy(new, "{path}")',
    }
    assert endings(fix(files, path_map={path: f"{data.root}/data/people.csv"})) == [ending]


def test_a_nameless_file_that_a_pipeline_copies_to_is_unsafe(data, fix):
    files = {
        "job.py": READ.replace("people", "table"),
        "pipeline.yaml": "steps:\n  - cp exports/{item}.csv data/table.csv",
    }
    outcomes = fix(files, path_map={"data/table.csv": f"{data.root}/data/people.csv"})
    assert endings(outcomes) == ["unsafe"]


def test_the_steps_in_a_drivers_list_are_one_job(fix):
    files = {
        "job.py": READ,
        "stage.py": 'import shutil\nshutil.copy(new, "data/people.csv")',
        "main.py": 'import job\nSTEPS = ["stage.py"]\nfor step in STEPS:\n    subprocess.run([step])',
    }
    assert endings(fix(files)) == ["written-by-program"]


def test_steps_that_a_loop_imports_by_name_are_one_job(fix):
    files = {
        "steps/report.py": READ,
        "steps/stage.py": 'import shutil\nshutil.copy(new, "data/people.csv")',
        "main.py": 'for name in names:\n    importlib.import_module(f"steps.{name}")',
    }
    assert endings(fix(files)) == ["written-by-program"]


@pytest.mark.parametrize(
    ("job", "ending"),
    [
        (f"subprocess.run(source['hook'], shell=True)\n{READ}", "unsafe"),
        (f"import shutil\nfor row in manifest():\n    shutil.copy(row.a, row.b)\n{READ}", "unsafe"),
        (f"import shutil\ndef keep(to):\n    shutil.copy(log, to)\nkeep('old')\n{READ}", "direct"),
        (f"subprocess.run(['gunzip', '-f', newest()])\n{READ}", "unsafe"),
        (f"{READ}\nsubprocess.run(source['hook'], shell=True)", "direct"),
        (f"def sh(line):\n    subprocess.run(line)\nsh(['kinit', user])\n{READ}", "direct"),
    ],
)
def test_a_step_that_is_not_known_may_bring_other_data(fix, job, ending):
    assert endings(fix({"job.py": f"import subprocess\n{job}"})) == [ending]


DRIVERS = {
    "run.sh": "for v in a b; do\n  cp in/$v.csv data/people.csv\n  python job.py\ndone",
    "run.py": 'for each in tables:\n    run(["python", "stage.py", each])\n    run(["python", "job.py"])',
}


@pytest.mark.parametrize("name", DRIVERS)
def test_a_driver_that_starts_the_job_in_a_loop_is_part_of_it(fix, name):
    files = {"job.py": READ, "stage.py": 'import shutil\nshutil.copy(new, "data/people.csv")'}
    assert endings(fix({**files, name: DRIVERS[name]})) == ["written-by-program"]


NOTEBOOK = "# Databricks notebook source\n"
ORCHESTRATORS = {
    "a copy": 'for each in regions:\n    dbutils.fs.cp(each, "data/people.csv")\n    dbutils.notebook.run("./job", 0)',
    "an earlier activity": 'for each in regions:\n    dag = [{"path": "fill"}, {"path": "job"}]\n    notebookutils.notebook.runMultiple(dag)',
}


@pytest.mark.parametrize("name", ORCHESTRATORS)
def test_a_notebook_that_starts_the_job_in_a_loop_is_part_of_it(fix, name):
    files = {
        "job.py": NOTEBOOK + READ,
        "fill.py": f"{NOTEBOOK}# MAGIC %sql\n# MAGIC INSERT OVERWRITE DIRECTORY 'data' TABLE t",
        "all.py": NOTEBOOK + ORCHESTRATORS[name],
    }
    assert endings(fix(files)) == ["written-by-program"]


BACKFILLS = {
    "run.sh": "for d in 1 2; do\n  spark-submit job.py \\\n    data/people.csv $d\ndone",
    "run.py": 'import subprocess\nfor d in days:\n    subprocess.run(["python", "job.py", "data/people.csv", d])',
}


@pytest.mark.parametrize("name", BACKFILLS)
def test_a_driver_that_only_passes_the_path_changes_nothing(fix, name):
    assert endings(fix({"job.py": READ, name: BACKFILLS[name]})) == ["direct"]


@pytest.mark.parametrize("name", LEAVES_ALONE)
def test_a_harmless_use_of_the_path_changes_nothing(fix, name):
    assert endings(fix({"job.py": f"{LEAVES_ALONE[name]}\n{READ}"})) == ["direct"]


@pytest.mark.parametrize(
    ("steps", "ending"), [("load archive", "direct"), ("archive load", "unsafe")]
)
def test_only_what_runs_before_the_read_counts(fix, steps, ending):
    files = {
        "job.py": f"def load():\n    return {READ}",
        "files.py": 'def archive():\n    dbutils.fs.mv("data/people.csv", "old")',
        "main.py": "from files import archive\nfrom job import load\n"
        + "()\n".join([*steps.split(), ""]),
    }
    assert endings(fix(files)) == [ending]


GUARDS = {
    "only shows": (f"import os\nfrom pyspark.sql import functions\n{READ}.show()", None),
    "own function": (f"def main():\n    {READ}.show()\nmain()", None),
    "writes": (f"{READ}.write.parquet('t')", "require_input"),
    "pandas writes": (f"{READ}.toPandas().to_csv('t')", "require_input"),
    "SQL": (f"{READ}.createTempView('v')\nspark.sql(query)", "require_input"),
    "try": (f"try:\n    {READ}\nexcept Exception:\n    pass", "require_input"),
    "another library": (f"import requests\nrequests.post(url, {READ}.count())", "require_input"),
    "library function": (f"def load():\n    return {READ}", "require_input"),
    "notebook": (f"# Databricks notebook source\n{READ}", "require_input"),
    "JSON": ('spark.read.json("data/events.json").write.parquet("t")', "require_rows"),
    "DLT": (f"import dlt\n@dlt.table\ndef t():\n    return {READ}", "require_files"),
    "declarative": (
        f"from pyspark import pipelines as dp\n@dp.materialized_view\ndef t():\n    return {READ}",
        "require_files",
    ),
}


@pytest.mark.parametrize("name", GUARDS)
def test_empty_input_is_guarded_wherever_something_can_be_lost(data, fix, name):
    code, guard = GUARDS[name]
    assert endings(fix({"job.py": code}, unsafe=True)) == ["direct"]
    assert re.findall(r"transform\((\w+)\)", data.read("job.py")) == ([guard] if guard else [])


USERS = {
    "an import": {"top.py": "import job"},
    "an import by name": {"top.py": "importlib.import_module(args.job)"},
    "a shared namespace": {"top.py": "exec(open(step).read())"},
    "a shell script": {"run.sh": "python - <<PY\nfrom job import df\nPY"},
}


@pytest.mark.parametrize("name", USERS)
def test_a_script_that_another_uses_is_guarded(data, fix, name):
    fix({"job.py": f"df = {READ}", **USERS[name]})
    assert "transform(require_input)" in data.read("job.py")


def test_a_helper_that_a_pipeline_calls_runs_no_action(data, fix):
    pipeline = 'import dlt\nfrom job import load\n@dlt.table\ndef t():\n    return load("people")'
    fix({"job.py": HELPER, "pipeline.py": pipeline})
    assert "require_files" in data.read("job.py") and ".take(" not in data.read("job.py")


def test_no_guards_writes_the_bare_schema_for_every_proven_read(data, fix):
    code = f'spark.read.csv("data/ragged.csv", {OPTIONS}).write.parquet("t")'
    assert endings(fix({"job.py": code})) == ["unsafe"]
    assert endings(fix(guards=False)) == ["direct"]
    assert not re.search("enforceSchema|FAILFAST|require_", data.read("job.py"))

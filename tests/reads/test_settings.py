import json

import pytest
from resolve.jobs import READ, dataset_in

from sparklint.errors import Skip, SkipKind

KEY = "spark.sql.legacy.timeParserPolicy"
SET = f'spark.conf.set("{KEY}", "LEGACY")\n'
OTHER = SET.replace("LEGACY", "CORRECTED")
ON_CONF = SET.replace("spark.conf", "conf")
START = "spark = SparkSession.builder.config(conf=conf).getOrCreate()\n"
EVERY = ["CORRECTED", "EXCEPTION", "LEGACY"]
FABRIC = "# Fabric notebook source\n\n# CELL ********************\n\n"
CONFIGURE = f'{FABRIC}# MAGIC %%configure\n# MAGIC {{"conf": {{"{KEY}": "LEGACY"}}}}\n\n# CELL ********************\n\n'
DATABRICKS = "# Databricks notebook source\n{}\n\n# COMMAND ----------\n\n"


def jupyter(*sources, kind="code"):
    return json.dumps({"cells": [{"cell_type": kind, "source": each} for each in sources]})


def policy(box, files, job="job.py"):
    dataset = dataset_in(box, files, job)
    return dict(dataset.conf).get(KEY), [
        value for key, value in dataset.possible_conf if key == KEY
    ]


# fmt: off
SURE = {
    "above": {"job.py": OTHER + SET + READ},
    "in any case": {"job.py": SET.replace("LEGACY", "legacy") + READ},
    "in the function": {"job.py": f"def run(spark):\n    {SET}    {READ}", "main.py": OTHER},
    "from a dict": {"job.py": f'CONF = {{"{KEY}": "LEGACY"}}\nspark = SparkSession.builder.config(map=CONF).getOrCreate()\n{READ}'},
    "through a SparkConf": {"job.py": f"conf = SparkConf()\n{ON_CONF}{START}{READ}"},
    "stopped afterwards": {"job.py": f"{SET}try:\n    {READ}finally:\n    spark.stop()"},
    "sql": {"job.py": f'spark.sql("SET {KEY}=LEGACY")\n{READ}'},
    "imported": {"job.py": f"from session import spark\n{READ}", "session.py": SET},
    "called": {"job.py": f"from session import start\nspark = start()\n{READ}", "session.py": f"def start():\n    {SET}    return spark\n"},
    "run": {"job.py": DATABRICKS.format("# MAGIC %run ./setup") + READ, "setup.py": SET},
    "sql cell": {"job.py": DATABRICKS.format(f"# MAGIC %sql\n# MAGIC SET {KEY} = LEGACY") + READ},
    "configure": {"job.py": CONFIGURE + READ, "other.py": OTHER},
    "config decides": {"main.py": OTHER, "sparklint.toml": f'[spark-conf]\n"{KEY}" = "LEGACY"'},
    "code beats config": {"job.py": SET + READ, "sparklint.toml": f'[spark-conf]\n"{KEY}" = "CORRECTED"'},
}
POSSIBLE = {
    "before the rows are read": {"job.py": READ + SET},
    "a SparkConf for one branch": {"job.py": f"conf = SparkConf()\n{ON_CONF}if cluster:\n    {START}{READ}"},
    "on a SparkConf in a branch": {"job.py": f"conf = SparkConf()\nif old:\n    {ON_CONF}{START}{READ}"},
    "on a SparkConf too late": {"job.py": f"conf = SparkConf()\n{START}{ON_CONF}{READ}"},
    "other session": {"job.py": "other = spark.newSession()\n" + SET.replace("spark.conf", "other.conf") + READ},
    "stopped session": {"job.py": f"{SET}spark.stop()\nspark = start()\n{READ}"},
    "stopped by a helper": {"job.py": f"from session import restart\n{SET}spark = restart()\n{READ}", "session.py": "def restart():\n    spark.stop()"},
    "reset by a query's file": {"job.py": SET + READ, "steps/a.sql": "SELECT 1;\nRESET;"},
    "a builder that is thrown away": {"job.py": SET.replace("spark.conf.set", "SparkSession.builder.config") + READ},
    "a loop of queries": {"job.py": f'for row in rows():\n    spark.sql(f"SET {{row.key}}={{row.value}}")\n{READ}'},
    "a table of sources": {"meta/sources.csv": f"name,pre_sql\norders,SET {KEY}=LEGACY\n"},
    "all reset": {"job.py": f'{SET}spark.sql("RESET")\n{READ}'},
    "branch": {"job.py": f"if old:\n    {SET}{READ}"},
    "next round": {"job.py": f"for _ in range(2):\n    {READ}    {SET}"},
    "not called": {"job.py": f"import session\n{READ}", "session.py": f"def start():\n    {SET}"},
    "early return": {"job.py": f"def start():\n    if new:\n        return\n    {SET}start()\n{READ}"},
    "entry point": {"main.py": f"import job\n{SET}"},
    "parent notebook": {"parent.ipynb": jupyter(SET, "%run ./job")},
    "run by a parent": {"job.py": CONFIGURE + READ, "parent.ipynb": jupyter("%run ./job")},
    "scala cell": {"parent.ipynb": jupyter(f"%scala\n{SET}")},
    "conf": {"spark-defaults.conf": f"{KEY}   LEGACY\r\n"},
    "ini": {"conf/job.ini": f"[spark]\n{KEY} = LEGACY\n"},
    "yaml": {"databricks.yml": f"spark_conf:\n  {KEY}: LEGACY # for old feeds\n"},
    "nested yaml": {"job.yaml": "spark:\n  sql:\n    legacy:\n      timeParserPolicy: legacy\n"},
    "json": {"job.json": json.dumps({"spark_conf": {KEY: "LEGACY"}})},
    "xml": {"site.xml": f"<name>{KEY}</name>\n<value>LEGACY</value>"},
    "terraform": {"main.tf": f'"--conf" = "a=s3://b/* --conf {KEY}=LEGACY"\n'},
    "shell": {"run.sh": f"spark-submit \\\n  --conf {KEY}=LEGACY job.py\n"},
    "dag": {"dags/a.py": f'ARGS = ["--conf", "{KEY}=LEGACY"]\n'},
    "whatever it is given": {"job.py": f"for pair in args.conf:\n    spark.conf.set(*pair.split('='))\n{READ}"},
    "a control table": {"main.py": "import job\nfor row in table.collect():\n    builder.config(row.key, row.value)\nspark = 1"},
    "all at once": {"job.py": f"conf = SparkConf().setAll(pairs())\n{READ}"},
    "ignored by git": {".gitignore": "*.conf", "local.conf": f"{KEY}=LEGACY"},
}
UNKNOWN = {
    "unknown key": {"job.py": f"for k, v in load(timeParserPolicy=old):\n    spark.conf.set(PREFIX + k, v)\n{READ}"},
    "computed key": {"main.py": 'import job\ndef tune(**all):\n    for k, v in all.items():\n        spark.conf.set("spark.sql.legacy." + k, v)\ntune(timeParserPolicy=old)\n'},
    "variable": {"main.py": f'spark.conf.set("{KEY}", LEGACY)\n'},
    "expression": {"main.py": f'spark.conf.set("{KEY}", "LEGACY" if old else new)\n'},
    "above": {"job.py": f'spark.conf.set("{KEY}", choose())\n{READ}'},
    "named key": {"main.py": f'KEY = "{KEY}"\n'},
    "template": {"run.sh": f"spark-submit --conf {KEY}=$POLICY job.py\n"},
    "sql variable": {"setup.sql": f"SET {KEY} = ${{policy}};"},
}
NOT_SET = {
    "one computed key": {"job.py": f"spark.conf.set(account_key, secret)\n{READ}"},
    "a table that is known": {"job.py": f'for k, v in {{"spark.app.name": name}}.items():\n    spark.conf.set(k, v)\n{READ}'},
    "a word, and no computed key": {"main.py": "import job\ntune(timeParserPolicy=old)\n"},
    "comment": {"job.py": f"# {SET}{READ}", "a.yml": f"a: 1 # {KEY}: LEGACY", "a.ini": f"; {KEY}=LEGACY"},
    "block comment": {"a.tf": f'/*\n"{KEY}" = "LEGACY"\n*/', "a.xml": f"<!-- {KEY} -->"},
    "sql comment": {"job.py": DATABRICKS.format(f"# MAGIC %sql\n# MAGIC -- SET {KEY} = LEGACY") + READ},
    "sql comment in python": {"job.py": f'spark.sql("""\n-- SET {KEY} = LEGACY\nSELECT 1""")\n{READ}'},
    "prose": {"README.md": SET, "a.ipynb": jupyter(SET, kind="markdown"), "b.py": DATABRICKS.format(f"# MAGIC %md\n# MAGIC {SET}")},
    "only looked at": {"main.py": f'print(spark.conf.get("{KEY}"))\n'},
    "environment": {"env/pyvenv.cfg": "", "env/lib/a.py": SET},
}
# fmt: on


@pytest.mark.parametrize("name", SURE)
def test_a_setting_that_surely_applies(box, name):
    assert policy(box, SURE[name]) == ("LEGACY", [])


@pytest.mark.parametrize("name", POSSIBLE)
def test_a_setting_that_may_apply(box, name):
    assert policy(box, POSSIBLE[name]) == (None, ["LEGACY"])


@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unknown_value_may_be_any(box, name):
    assert policy(box, UNKNOWN[name]) == (None, EVERY)


@pytest.mark.parametrize("name", NOT_SET)
def test_what_sets_nothing(box, name):
    assert policy(box, NOT_SET[name]) == (None, [])


def test_a_caller_may_replace_what_the_module_set(box):
    files = {"job.py": f"{SET}def run(spark):\n    {READ}", "main.py": f"import job\n{OTHER}"}
    assert policy(box, files) == ("LEGACY", ["CORRECTED"])


def test_a_builder_that_runs_again_may_put_its_setting_back(box):
    job = f"from session import start, audit\nstart()\n{SET}audit()\n{READ}"
    session = f"def start():\n    {OTHER}def audit():\n    log(start().version if on else '')"
    assert policy(box, {"job.py": job, "session.py": session}) == ("LEGACY", ["CORRECTED"])


def test_a_later_setting_counts_whatever_the_config_says(box):
    config = f'[spark-conf]\n"{KEY}" = "CORRECTED"'
    assert policy(box, {"job.py": READ + SET, "sparklint.toml": config}) == (
        "CORRECTED",
        ["LEGACY"],
    )


def test_a_later_setting_that_only_inference_uses_does_not_count(box):
    job = READ + 'spark.conf.set("spark.sql.timestampType", "TIMESTAMP_NTZ")'
    assert dataset_in(box, {"job.py": job}).possible_conf == ()


def test_settings_from_a_file_may_replace_the_one_above(box):
    job = f"{SET}for key, value in load():\n    spark.conf.set(key, value)\n{READ}"
    assert policy(box, {"job.py": job, "a.conf": f"{KEY} CORRECTED"}) == ("LEGACY", ["CORRECTED"])


def test_the_time_zone_counts_only_where_it_picks_files(box):
    zones = {
        "a.conf": "spark.sql.session.timeZone UTC",
        "main.py": 'spark.conf.set("spark.sql.session.timeZone", zone)',
    }
    assert dataset_in(box, zones).possible_conf == ()
    with pytest.raises(Skip, match=r"main\.py sets it at run time") as caught:
        dataset_in(
            box, {"job.py": READ.replace("header=True", 'modifiedAfter="2020-01-01T00:00:00"')}
        )
    assert caught.value.kind is SkipKind.UNKNOWN_OPTION


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({}, "SL004"),
        ({"job.yml": "spark.sql.sources.default: delta"}, "SL004"),
        ({"main.py": '# spark.conf.set("spark.sql.sources.default", "csv")'}, "SL004"),
        ({"main.py": 'builder.config("spark.sql.sources.default", "csv")'}, "SL001"),
        ({"run.sh": "spark-submit --conf spark.sql.sources.default=$FORMAT"}, "SL001"),
        ({"sparklint.toml": '[spark-conf]\n"spark.sql.sources.default" = "csv"'}, "SL001"),
    ],
)
def test_the_default_format_decides_whether_the_option_is_idle(box, files, code):
    box.write({"job.py": 'spark.read.option("inferSchema", True).load("a")', **files})
    assert box.check().column("code") == [code]

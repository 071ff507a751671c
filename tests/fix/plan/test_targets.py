"""Why a read is skipped, and what its key is."""

import json
from datetime import date, timedelta

import pytest
from fix.records import OPTIONS, endings
from support import PEOPLE, SALES

READ = f"spark.read.csv(path, {OPTIONS})"
HELPER = f"def load(path):\n    return {READ}\n"
SKIPS = {
    "unknown-path": f"spark.read.csv(latest(), {OPTIONS})",
    "unknown-option": f'spark.read.csv("data/people.csv", sep=sniff(), {OPTIONS})',
    "runtime-value": f'import os\nspark.read.csv(os.getenv("IN", "data/people.csv"), {OPTIONS})',
    "missing-data": f'spark.read.csv("data/gone.csv", {OPTIONS})',
    "unreachable-data": f'spark.read.csv("s3a://bucket/people.csv", {OPTIONS})',
    "ambiguous-path": f'spark.read.csv("twice.csv", {OPTIONS})',
    "written-by-program": f'df.write.mode("overwrite").csv("data")\nspark.read.csv("data/people.csv", {OPTIONS})',
    "other-spark": f'hadoop.set("mapreduce.input.pathFilter.class", "A")\nspark.read.csv("data/people.csv", {OPTIONS})',
    "by-hand": 'spark.read.format("excel").option("inferSchema", True).load(somewhere())',
}


@pytest.mark.parametrize("kind", SKIPS)
def test_a_skip_names_its_kind_and_stops_no_other_fix(data, fix, kind):
    data.write({"twice.csv": PEOPLE, "src/twice.csv": SALES, "src/a.py": SKIPS[kind]})
    outcomes = fix({"src/b.py": f'path = "data/sales.csv"\n{READ}'}, offline=True)
    assert endings(outcomes) == [kind, "direct"] and data.read("src/a.py") == SKIPS[kind]


@pytest.mark.parametrize(
    ("metadata", "ending"),
    [
        ({}, "direct"),
        ({"tags": ["skip-execution"]}, "unknown-path"),
        ({"tags": ["remove-cell"]}, "unknown-path"),
        ({"tags": ["injected-parameters"]}, "runtime-value"),
        ({"tags": ["devices"]}, "direct"),
        ({"run_control": {"frozen": True}}, "unknown-path"),
    ],
)
def test_a_cell_that_may_not_run_decides_no_path(fix, metadata, ending):
    code = ['path = "data/people.csv"', 'path = "data/sales.csv"', READ]
    cells = [{"cell_type": "code", "source": [each], "metadata": {}} for each in code]
    cells[1]["metadata"] = metadata
    assert endings(fix({"job.ipynb": json.dumps({"nbformat": 4, "cells": cells})})) == [ending]


@pytest.mark.parametrize(("enabled", "ending"), [(True, "direct"), (False, "unknown-path")])
def test_a_disabled_zeppelin_paragraph_decides_no_path(fix, enabled, ending):
    code = ['path = "data/people.csv"', 'path = "data/sales.csv"', READ]
    paragraphs = [{"text": f"%pyspark\n{each}"} for each in code]
    paragraphs[1]["config"] = {"enabled": enabled}
    assert endings(fix({"job.zpln": json.dumps({"paragraphs": paragraphs})})) == [ending]


@pytest.mark.parametrize(("frozen", "ending"), [("false", "direct"), ("true", "unknown-path")])
def test_a_frozen_fabric_cell_decides_no_path(fix, frozen, ending):
    parts = [
        ("CELL", 'path = "data/people.csv"'),
        ("CELL", 'path = "data/sales.csv"'),
        ("METADATA", f'# META {{\n# META   "frozen": {frozen}\n# META }}'),
        ("CELL", READ),
    ]
    text = "".join(f"\n# {label} {'*' * 20}\n\n{code}\n" for label, code in parts)
    assert endings(fix({"job.py": f"# Fabric notebook source\n{text}"})) == [ending]


INPUTS = {
    "DIR": 'import os\nbase = os.environ.get("DIR", "data")',
    "widget": 'dbutils.widgets.text("widget", "data")\nbase = dbutils.widgets.get("widget")',
    "in_dir": 'p.add_argument("--in-dir", default="data")\nbase = p.parse_args().in_dir',
    "sys.argv[1]": "import sys\nbase = sys.argv[1]",
    "SOURCE": 'base = getResolvedOptions(sys.argv, ["SOURCE"])["SOURCE"]',
    "ROOT": 'import json, os\nbase = json.loads(os.path.expandvars(\'{"a": "${ROOT}"}\'))["a"]',
    "in.base": 'import json\nbase = json.load(open("absent.json"))["in"]["base"]',
}


@pytest.mark.parametrize("name", INPUTS)
def test_a_run_time_value_comes_from_a_define_and_never_from_a_guess(fix, name):
    [outcome] = fix({"job.py": f'{INPUTS[name]}\npath = base + "/people.csv"\n{READ}'})
    assert outcome.skip.kind == "runtime-value" and f"`{name}` in the config" in outcome.reason
    assert [each.status for each in fix(define={name: "data"})] == ["fixed"]


def test_a_later_run_lists_what_the_first_held_back(data, fix):
    calls = "".join(f'load("data/{name}.csv")\n' for name in ("people", "sales", "ragged"))
    data.change({"job.py": f"{HELPER}{calls}load(unknown())", "data/sales.csv": None})
    assert endings(fix()) == ["data/people.csv", "missing-data", "unsafe", "unknown-path"]
    assert data.check().column("code") == ["SL001"]
    data.write({"data/sales.csv": SALES})
    assert endings(fix(unsafe=True)) == ["data/sales.csv", "data/ragged.csv"]
    assert data.check().json == [] and data.read("job.py").count("def read_known") == 1


def test_a_helper_is_fixed_without_touching_its_callers(data, fix):
    caller = 'from helper import load\nload("data/people.csv")'
    assert endings(fix({"helper.py": HELPER, "job.py": caller}, ["helper.py"])) == [
        "data/people.csv"
    ]
    assert data.read("job.py") == caller


def test_a_key_is_the_path_in_the_code_and_not_its_copy(data, fix):
    outcomes = fix(
        {"job.py": f'{HELPER}load("dbfs:/raw/people.csv/")'},
        path_map={"dbfs:/raw": f"{data.root}/data"},
    )
    assert endings(outcomes) == ["dbfs:/raw/people.csv"]


def test_a_key_holds_no_folder_of_this_checkout(data, fix):
    code = f'import os\n{HELPER}load(os.path.join(os.path.dirname(__file__), "data", "people.csv"))'
    assert endings(fix({"job.py": code})) == ["*/data/people.csv"]
    assert data.check().json == []
    assert endings(fix({"job.py": code, "tests/data/people.csv": SALES})) == ["code-shape"]


def test_a_glob_is_listed_as_itself_and_matches_no_other_path(data, fix):
    data.write({"job.py": f'{HELPER}load("d*/people.csv")'})
    assert endings(fix()) == ["d[*]/people.csv"]
    data.write({"job.py": data.read("job.py") + '\nload("data/people.csv")'})
    assert data.check().column("code") == ["SL001"]


def test_silenced_reads_are_left_alone(fix):
    assert fix({"job.py": f'path = "data/people.csv"\n{READ}  # noqa: SL001'}) == []


def test_a_credential_does_not_block_a_fix(fix):
    key = 'option("fs.azure.account.key.a", dbutils.secrets.get("s", "k"))'
    assert endings(fix({"a.py": f'spark.read.{key}.csv("data/people.csv", {OPTIONS})'})) == [
        "direct"
    ]


def test_a_listing_is_listed_as_the_job_spells_it(data, fix):
    loop = 'for f in dbutils.fs.ls("/mnt/raw/"):\n  if f.name.startswith("peo"):\n    load(f.path)'
    outcomes = fix({"job.py": HELPER + loop}, path_map={"/mnt/raw": f"{data.root}/data"})
    assert endings(outcomes) == ["dbfs:/mnt/raw/people.csv"]


def test_a_key_with_a_star_never_catches_what_tests_read(fix):
    job = f'{HELPER}load(f"{{find()}}/x")\nroot = find()\nload(f"{{root}}/people.csv")'
    outcomes = fix({"job.py": job, "tests/people.csv": SALES}, path_map={"{root}": "data"})
    assert sorted(endings(outcomes)) == ["code-shape", "unknown-path"]
    assert {each.pattern for each in outcomes} == {"{?}/x", "{root}/people.csv"}


FEED = "import os\nday, hour = os.environ['DAY'], os.environ['HOUR']\n" + HELPER


@pytest.mark.parametrize(
    ("folder", "deliveries", "ending"),
    [
        ("{day}", ["2024-01-31", "2024-02-01"], "data/20??-??-??/people.csv"),
        ("{day}", ["31012024", "latest"], "data/[0-9]???????/people.csv"),
        ("{day}", ["2024-1-5"], "data/[0-9]*[0-9]/people.csv"),
        ("{day}", ["20240131", "20240131_2"], "data/[0-9]*/people.csv"),
        ("dt={day}/{hour}", ["2024-01-31/09"], "data/dt=*/[0-9]?/people.csv"),
        ("{day}", ["returned"], "unknown-path"),
    ],
)
def test_a_feeds_key_has_the_shape_of_its_dates(data, fix, folder, deliveries, ending):
    files = {f"data/{'dt=' * ('=' in folder)}{each}/people.csv": PEOPLE for each in deliveries}
    files["job.py"] = FEED + f'load(f"data/{folder}/people.csv")'
    parts = tuple(tuple(each.split("/")) for each in deliveries)
    assert endings(fix(files, deliveries=parts)) == [ending]
    assert fix(deliveries=parts) == [] or ending == "unknown-path"


@pytest.mark.parametrize(
    ("key", "ending"), [("dt", "data/dt=*/people.csv"), ("vendor", "runtime-value")]
)
def test_a_partition_that_picks_a_source_is_no_feed(fix, key, ending):
    code = f"import os\n{HELPER}load(f\"data/{key}={{os.environ['K']}}/people.csv\")"
    assert endings(fix({f"data/{key}=1/people.csv": PEOPLE, "job.py": code})) == [ending]


def test_an_abstract_base_is_no_caller_of_its_own_read(fix):
    code = """from abc import ABC, abstractmethod
class Job(ABC):
    def extract(self):
        return spark.read.csv(self.source, header=True, inferSchema=True)
    @abstractmethod
    def transform(self): ...
class People(Job):
    source = "data/people.csv"
    def transform(self): ...
"""
    assert endings(fix({"job.py": code})) == ["data/people.csv"]


def test_a_remedy_holds_the_reads_own_command(fix):
    options = '.option("cloudFiles.format", "csv").option("sep", ";").option("inferSchema", True)'
    [outcome] = fix(
        {"job.py": f'spark.readStream.format("cloudFiles"){options}.load("s3://b/a b")'}
    )
    command = (
        "sparklint schema 's3://b/a b' --input-format csv --option 'sep=;' --option header=true"
    )
    assert command in outcome.skip.remedy


def test_a_define_that_matches_nothing_is_reported(box):
    box.write({"job.py": "spark.read.csv(somewhere(), inferSchema=True)"})
    assert "the define `ROOOT` matches nothing" in box.fix("--define", "ROOOT=x").err


ORDINARY = {
    "a retry decorator": {"job.py": f'@retry\n{HELPER}load("data/people.csv")'},
    "the sections of an INI file": {
        "job.py": 'import configparser\nini = configparser.ConfigParser()\nini.read("a.ini")\n'
        f'for name in ini.sections():\n    path = ini[name]["path"]\n    {READ}',
        "a.ini": "[people]\npath = data/people.csv",
    },
    "a factory with a dict of classes": {
        "job.py": 'from readers import Factory\nFactory.make("csv").read("data/people.csv")',
        "readers.py": f"class Csv:\n    def read(self, path):\n        return {READ}\n"
        'class Factory:\n    kinds = {"csv": Csv}\n    @classmethod\n'
        "    def make(cls, kind):\n        return cls.kinds[kind]()",
    },
    "a factory that hands on the config": {
        "job.py": "class Csv:\n    def __init__(self, conf):\n        self.conf = conf\n"
        f'    def read(self):\n        path = self.conf["path"]\n        return {READ}\n'
        'KINDS = {"csv": Csv}\ndef make(conf):\n    return KINDS[conf["kind"]](conf)\n'
        'make({"kind": "csv", "path": "data/people.csv"}).read()'
    },
    "named tuples": {
        "job.py": 'from collections import namedtuple\nView = namedtuple("View", "name path")\n'
        f'for name, path in [View(path="data/people.csv", name="a")]:\n    {READ}'
    },
    "JSON as attributes": {
        "job.py": "import json\nconf = json.load(open('a.json'), object_hook=lambda d: "
        f"SimpleNamespace(**d))\npath = conf.source.path\n{READ}",
        "a.json": '{"source": {"path": "data/people.csv"}}',
    },
    "a config that is matched on": {
        "job.py": 'source = {"kind": "a", "path": "data/people.csv"}\nmatch source["kind"]:\n'
        f'    case "a":\n        pass\npath = source["path"]\n{READ}'
    },
    "files that are archived in the loop": {
        "job.py": 'import glob, shutil\nfor path in glob.glob("data/p*"):\n'
        f'    {READ}\n    shutil.move(path, "old")'
    },
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_shape_is_fixed_with_nothing_left(fix, name):
    [outcome] = fix(ORDINARY[name])
    assert outcome.listed_as == "data/people.csv" and outcome.status == "fixed"
    assert any("a new name will infer" in each for each in outcome.notes) == ("archived" in name)


def test_the_items_of_a_section_that_an_argument_picks_ask_for_that_argument(fix):
    code = "import configparser, sys\nini = configparser.ConfigParser()\nini.read('a.ini')\n"
    code += f"path = dict(ini.items(sys.argv[1]))['path']\n{READ}"
    assert endings(fix({"job.py": code, "a.ini": "[dev]\npath = a.csv"})) == ["runtime-value"]


@pytest.mark.parametrize(
    ("values", "ending"),
    [
        (["dhl"], "unsafe"),
        (["7"], "data/by=*/people.csv"),
        (["dhl", "ups"], "data/by=*/people.csv"),
    ],
)
def test_one_value_of_a_partition_says_nothing_of_the_next(fix, values, ending):
    files = {f"data/by={each}/people.csv": PEOPLE for each in values}
    files["job.py"] = f'{HELPER}carrier = ask()\nload(f"data/by={{carrier}}/people.csv")'
    assert endings(fix(files, deliveries=tuple((each,) for each in values))) == [ending]


def test_an_overlay_that_is_not_there_hides_no_read(data, fix):
    code = "import configparser\nc = configparser.ConfigParser()\nc.read(['a.ini', 'site.ini'])\n"
    code += "spark.read.csv('data/people.csv', inferSchema=c['in']['infer'])"
    [outcome] = fix({"job.py": code, "a.ini": "[in]\ninfer = true"})
    assert outcome.status == "skipped" and len(data.check().json) == 1


NEWEST = {
    "sorted": 'path = sorted(glob.glob("data/*/people.csv"))[-1]',
    "by its time": 'path = max(Path("data").glob("*/*.csv"), key=os.path.getmtime)',
    "a folder": 'day = max(each for each in os.listdir("data") if each[0] == "2")\npath = f"data/{day}/people.csv"',
}


@pytest.mark.parametrize("days", [2, 250])
@pytest.mark.parametrize("name", NEWEST)
def test_the_newest_of_a_listing_is_a_feed(data, fix, name, days):
    dates = [str(date(2024, 1, 1) + timedelta(each)) for each in range(days)]
    files = {f"data/{each}/people.csv": PEOPLE for each in dates}
    files["job.py"] = f"import glob, os\nfrom pathlib import Path\n{NEWEST[name]}\n{READ}"
    outcomes = fix(files, deliveries=((dates[0],),))
    assert endings(outcomes)[0] == "data/20??-??-??/people.csv"
    assert data.check().json == []


def test_the_newest_of_a_platforms_listing_is_a_feed(data, fix):
    code = f'path = max(dbutils.fs.ls("/in"), key=stamp).path + "people.csv"\n{READ}'
    files = {"job.py": code, "in/2024-01-01/people.csv": PEOPLE}
    outcomes = fix(
        files,
        deliveries=(("2024-01-01",),),
        path_map={"dbfs:/in": f"{data.root}/in", "/in": f"{data.root}/in"},
    )
    assert endings(outcomes) == ["dbfs:/in/20??-??-??/people.csv"]


def test_a_date_that_argparse_parses_names_a_feed(data, fix):
    code = (
        'from datetime import date\np.add_argument("--day", type=date.fromisoformat)\n'
        f'path = f"data/{{p.parse_args().day:%Y-%m-%d}}/people.csv"\n{READ}'
    )
    files = {"job.py": code, "data/2024-01-31/people.csv": PEOPLE}
    assert endings(fix(files, define={"day": "2024-01-31"})) == ["data/[0-9]*/people.csv"]


def test_options_from_nested_pydantic_models_are_found(fix):
    code = """class Csv(BaseModel):
    inferSchema: bool = True
class Job(BaseModel):
    csv: Csv
job = Job.model_validate({"csv": {}})
spark.read.options(**job.csv.model_dump()).csv("data/people.csv")
"""
    assert endings(fix({"job.py": code})) == ["unknown-option"]


@pytest.mark.parametrize("marker", ["%%", "+"])
def test_a_jupytext_parameter_is_a_run_time_value(fix, marker):
    code = f'# {marker} tags=["parameters"]\npath = "data/people.csv"\n\n# {marker}\n{{}}{READ}'
    assert endings(fix({"job.py": code.format("")})) == ["runtime-value"]
    assert endings(fix({"job.py": code.format('path = "data/sales.csv"\n')})) == ["direct"]

"""A written lookup, run: which calls get the schema."""

import json
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from fix.records import endings

PEOPLE = "data/people.csv"
READS = {
    "keyword": "spark.read.csv(path, header=header, inferSchema=True)",
    "link": 'spark.read.option("header", header).option("inferSchema", True).csv(path)',
    "options": "spark.read.options(header=header, inferSchema=True).csv(path)",
    "unpacked": 'spark.read.option("inferSchema", True).csv(path, **{"header": header})',
    "unpacked link": 'spark.read.options(**{"header": header, "sep": "|"}).option("sep", ",").csv(path, inferSchema=True)',
    "format": 'spark.read.format(kind).option("header", header).load(path, inferSchema=True)',
    "positional format": "spark.read.load(path, kind, header=header, inferSchema=True)",
    "unpacked format": 'spark.read.load(path, **{"format": kind, "header": header, "inferSchema": True})',
    "lines": '(\n        spark.read\n        .option("header", header)  # why\n        .csv(\n            path,\n            inferSchema=True,  # slow\n        )\n    )',
    "stored": 'reader.options(**{"header": header}).csv(path)',
    "stored right above": "reader.load(path)",
    "in a branch": "reader.csv(path, inferSchema=True)",
    "in a loop": "reader.csv(path)",
    "in a loop in a branch": "reader.csv(path)",
    "in the other branch": "reader.csv(path, inferSchema=True)",
    "in a nested branch": "reader.csv(path, inferSchema=True)",
    "by a conditional expression": "reader.csv(path, inferSchema=True)",
    "further above": "reader.csv(path)",
    "in a loop where dict is taken": "reader.csv(path)",
}
ABOVE = {
    "stored": 'reader = spark.read.option("inferSchema", True)\n    str(path)',
    "in a branch": 'reader = spark.read.option("header", False)\n    if header:\n        reader = reader.option("header", True)\n    print(path)',
    "in a loop": 'given = {"header": header, "inferSchema": True}\n    reader = spark.read\n    for key, value in given.items():\n        reader = reader.option(key, value)',
    "in a loop in a branch": 'given = {"header": header}\n    reader = spark.read.option("inferSchema", True)\n    if given:\n        for key, value in given.items():\n            reader.option(key, value)',
    "in the other branch": 'reader = spark.read\n    if path is None or not header:\n        reader = reader.option("header", False)\n    elif not path:\n        reader = reader.option("sep", ";")\n    else:\n        reader = reader.option("header", True)',
    "in a nested branch": 'reader = spark.read\n    if path:\n        if header or not path:\n            reader = reader.option("header", True)',
    "in a loop where dict is taken": 'dict = {"header": header, "inferSchema": True}\n    reader = spark.read\n    for key, value in dict.items():\n        reader = reader.option(key, value)',
    "by a conditional expression": 'reader = spark.read\n    reader = reader.option("header", True) if header else reader',
    "further above": "reader = spark.read.options(header=header, inferSchema=True)\n    path = str(path)\n    if not path:\n        raise ValueError",
    "stored right above": "reader = spark.read.format(kind)\n    reader = reader.options(**dict(header=header, inferSchema=True))",
}


class Reader:
    """Its frame has the keywords of the last call."""

    def option(self, *_, **__):
        return self

    def load(self, *_, **options):
        return Mock(options=options)

    load.__module__ = "pyspark.sql.readwriter"
    options = format = schema = option
    csv = load


@pytest.mark.parametrize("name", READS)
def test_only_a_call_with_the_proven_options_gets_the_schema(data, fix, name):
    stored = f"    {ABOVE[name]}\n" if name in ABOVE else ""
    code = f'def load(path, header, kind="csv"):\n{stored}    return {READS[name]}\n'
    assert endings(fix({"job.py": f'{code}load("{PEOPLE}", True)\n'})) == [PEOPLE]
    assert data.check().json == [] and fix() == []

    def gets_schema(*arguments):
        return "schema" in job["load"](*arguments).options

    exec(data.read("job.py"), job := {"spark": SimpleNamespace(read=Reader())})
    assert gets_schema(PEOPLE, True) and gets_schema(PEOPLE, "true")
    assert not gets_schema(PEOPLE, False) and not gets_schema("other.csv", True)
    assert gets_schema(PEOPLE, True, "text") == ("kind" not in stored + READS[name])
    more = data.read("job.py") + 'load("data/sales.csv", True)\n'
    assert endings(fix({"job.py": more})) == ["data/sales.csv"]


HELPER = (
    'def load(path):\n    return spark.read.option("header", True).csv(path, inferSchema=True)\n'
)
ADDED = 'sales = load("data/sales.csv")\n'


def test_a_second_fix_adds_the_guard_that_a_script_has_come_to_need(data, fix):
    fix({"job.py": f'{HELPER}load("{PEOPLE}")\n'})
    assert "require_input" not in data.read("job.py")
    outcomes = fix({"job.py": f"{data.read('job.py')}{ADDED}sales.write.save('t')\n"})
    assert endings(outcomes) == ["data/sales.csv"]
    job = data.read("job.py")
    assert job.count("def read_known") == job.count("return require_input(_load(") == 1


def test_that_guard_uses_the_names_of_the_helper_that_is_there(data, fix):
    fix({"job.py": f'{HELPER}load("{PEOPLE}")\n'})
    earlier = data.read("job.py").replace("_load, path", "_load, /, path").replace("_load", "call")
    fix({"job.py": f"{earlier}{ADDED}sales.write.save('t')\n"})
    assert "return require_input(call(path" in data.read("job.py")


def test_a_lookup_that_misses_a_new_parameter_gets_no_entry(data, fix):
    fix({"job.py": f'{HELPER}load("{PEOPLE}")\n'})
    edited = data.read("job.py").replace('"header", True', '"header", header')
    edited = edited.replace("def load(path", "def load(path, header=True")
    assert endings(fix({"job.py": edited + ADDED})) == ["code-shape"]


def test_a_table_that_two_reads_share_gets_no_entry(data, fix):
    fix({"job.py": f'{HELPER}load("{PEOPLE}")\n'})
    copy = "def raw(path):\n    return read_known(LOAD_SCHEMAS, spark.read.csv, path)\n"
    assert endings(fix({"job.py": data.read("job.py") + copy + ADDED})) == ["code-shape"]


@pytest.mark.parametrize(
    ("read", "ending"),
    [
        ("spark.read.options(**conf['options']).csv(conf['path'])", PEOPLE),
        ("spark.read.options(**options()).csv(conf['path'])", "unsafe"),
        ("reader(conf['options']).csv(conf['path'])", "unsafe"),
        ("reader(dict(header=True, inferSchema=True)).csv(conf['path'])", PEOPLE),
    ],
)
def test_options_from_a_config_must_be_in_the_lookups_sight(fix, read, ending):
    conf = {"path": PEOPLE, "options": {"header": True, "inferSchema": True}}
    code = f"""import json
conf = json.load(open("conf.json"))
def options():
    return conf["options"]
def reader(given):
    return spark.read.options(**given)
df = {read}
"""
    assert endings(fix({"job.py": code, "conf.json": json.dumps(conf)})) == [ending]


@pytest.mark.parametrize(("step", "uses"), [("print('a comma')", 1), ('"""A comma."""', 2)])
def test_a_property_with_an_effect_runs_once(data, fix, step, uses):
    code = f"""class Feed:
    @property
    def sep(self):
        {step}
        return ","
    def load(self, path):
        return spark.read.option("sep", self.sep).csv(path, inferSchema=True)
Feed().load("{PEOPLE}")
"""
    assert endings(fix({"job.py": code})) == [PEOPLE]
    assert data.read("job.py").count("self.sep") == uses


def test_a_path_is_not_listed_twice(data, fix):
    code = f'def load(path, header):\n    return {READS["keyword"]}\nload("{PEOPLE}", True)\n'
    fix({"job.py": code})
    edited = data.read("job.py").replace(f'load("{PEOPLE}", True)', f'load("{PEOPLE}", False)')
    assert endings(fix({"job.py": edited})) == ["code-shape"]


@pytest.mark.parametrize(
    "other", ["", "else:\n        reader = reader.option('inferSchema', True)"]
)
def test_a_schema_that_a_branch_sets_is_kept(data, fix, other):
    code = f"""def load(path, schema=None):
    reader = spark.read.options(header=True, inferSchema=True)
    if schema is not None:
        reader = reader.schema(schema)
    {other}
    return reader.csv(path)
listed, own = load("{PEOPLE}"), load("{PEOPLE}", "id STRING")
"""
    assert endings(fix({"job.py": code})) == [PEOPLE]
    exec(data.read("job.py"), job := {"spark": SimpleNamespace(read=Reader())})
    assert "schema" in job["listed"].options and "schema" not in job["own"].options


@pytest.mark.parametrize(("method", "ending"), [("other", PEOPLE), ("reader", "unsafe")])
def test_a_reader_that_a_subclass_builds_otherwise_is_out_of_sight(fix, method, ending):
    code = f"""import json
class Source:
    def reader(self):
        return spark.read.options(header=True, inferSchema=True)
    def read(self, path):
        return self.reader().csv(path)
class Raw(Source):
    def {method}(self):
        return spark.read
Source().read(json.load(open("conf.json"))["path"])
"""
    assert ending in endings(fix({"job.py": code, "conf.json": json.dumps({"path": PEOPLE})}))

"""The functions that are written into jobs."""

import ast
from types import MethodType
from unittest.mock import Mock

import pytest
from support import PEOPLE

from sparklint.fix.plan.empty_input import InputGuard
from sparklint.fix.write.templates import guard_template, lookup_template
from sparklint.reads.patterns import is_matched
from sparklint.storage.dataset import DataSet

TEMPLATES = [*(guard_template(each, None) for each in InputGuard), lookup_template("guard")]
WHEN = {"sep": ";", "header": "true", "basepath": None}
KNOWN = {"s3://b/orders/dt=*": {"when": WHEN, "schema": "id INT"}}
PROVEN = {"sep": ";", "header": True, "basePath": "s3://b"}


def method(load, module="pyspark.sql.readwriter"):
    def csv(_, *args, **options):
        return load(*args, **options)

    csv.__module__ = module
    return MethodType(csv, "reader")


def defined(template):
    names = {"guard": lambda df: ("guarded", df)}
    exec(template.with_own_import().text("function"), names)
    return names["function"]


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda each: each.name)
def test_a_template_is_python_3_7_with_short_lines(template):
    for text in template.text("f"), template.text("f", "Any", "DataFrame"):
        assert ast.parse(text, feature_version=(3, 7)) and max(map(len, text.split("\n"))) <= 88


@pytest.mark.parametrize(
    ("chain", "options"),
    [
        (None, PROVEN),
        (PROVEN, {}),
        (PROVEN, {"sep": None}),
        ({"SEP": ";"}, {"header": "true", "basepath": "/mnt", "schema": None}),
        ({**PROVEN, "sep": ",", "fs.s3a.secret.key": "x"}, {"sep": ";"}),
    ],
)
def test_a_listed_path_gets_its_entry_and_the_guard(chain, options):
    load, path = Mock(), "s3://b/orders/dt=1/"
    frame = defined(lookup_template("guard"))(KNOWN, method(load), path, chain=chain, **options)
    load.assert_called_once_with(path, **{**options, "schema": "id INT"})
    assert frame == ("guarded", load.return_value)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("s3://b/other", PROVEN),
        ("s3://b/other", {"load": "full", "schemas": "a"}),
        (["s3://b/orders/dt=1"], PROVEN),
        (None, PROVEN),
        ("s3://b/orders/dt=1/rejects", PROVEN),
        ("s3://b/orders/dt=1", {**PROVEN, "sep": ","}),
        ("s3://b/orders/dt=1", {**PROVEN, "header": None}),
        ("s3://b/orders/dt=1", {**PROVEN, "nullValue": "NA"}),
        ("s3://b/orders/dt=1", {**PROVEN, "schema": "id STRING"}),
    ],
)
def test_any_other_call_is_passed_on_as_it_is(path, options):
    load = Mock()
    lookup = defined(lookup_template("guard"))
    assert lookup(KNOWN, method(load), path, **options) is load.return_value
    load.assert_called_once_with(path, **options)


@pytest.mark.parametrize(
    ("key", "path", "is_listed"),
    [
        ("in/dt=*/a.csv", "in/dt=1/a.csv", True),
        ("in/dt=*/a.csv", "in/dt=1/returns/a.csv", False),
        ("*/in/dt=*/a.csv", "s3://b/c/in/dt=1/a.csv", True),
        ("*/in/dt=*/a.csv", "s3://b/c/in/dt=1/returns/a.csv", False),
        ("s3://*/in/a.csv", "s3://b/c/in/a.csv", True),
        ("*a.csv", "b/c/a.csv", True),
        ("a_*.csv", "a_1/b.csv", False),
    ],
)
def test_only_the_star_of_a_root_spans_folders(key, path, is_listed):
    load = Mock()
    defined(lookup_template(None))({key: {"when": {}, "schema": "id INT"}}, method(load), path)
    assert ("schema" in load.call_args.kwargs) == is_matched(path, key) == is_listed


@pytest.mark.parametrize("is_method", [False, True])
def test_a_mock_or_a_fake_is_called_as_before(is_method):
    load, lookup = Mock(), defined(lookup_template("guard"))
    stand_in = method(load, "test_pyspark") if is_method else load
    assert lookup(KNOWN, stand_in, "s3://b/orders/dt=1", **PROVEN) is load.return_value
    load.assert_called_once_with("s3://b/orders/dt=1", **PROVEN)


def ending(read):
    try:
        frame = read()
        return frame.columns, frame.count()
    except Exception as error:
        return type(error), error.getCondition() if hasattr(error, "getCondition") else None


INPUTS = {
    "rows": {"a.csv": PEOPLE},
    "no file": {"_SUCCESS": ""},
    "zero bytes": {"a.csv": "", "b c.csv": ""},
    "blank lines": {"a.csv": "\n\n"},
    "zero bytes in partitions": {"the day=1/a.csv": ""},
    "zero bytes below a dotted key": {"geo.country=DE/a.csv": ""},
    "header only, in brackets": {"a[1]{x}*é\u3000.csv": "id,name\n"},
    "header only": {"day=1/a b%.csv": "id,name\n", "day=2/a.csv": ""},
    "a row in a late file": {"a.csv": "id,name" + "\n" * 99, "b.csv": "id,name\n1,x\n"},
}


@pytest.mark.parametrize("name", INPUTS)
def test_a_guarded_read_ends_as_an_inferring_one(box, spark, name):
    box.write({f"in/{file}": text.encode() for file, text in INPUTS[name].items()})
    path, guard = str(box.root / "in"), defined(guard_template(InputGuard.HEADER, None))
    guarded = ending(lambda: guard(spark.read.csv(path, "id INT, name STRING", header=True)))
    assert guarded == ending(lambda: spark.read.csv(path, header=True, inferSchema=True))


@pytest.mark.parametrize(("text", "header"), [("id,name,new\n1,a,b\n", True), ("7,1,a\n", False)])
def test_a_new_column_stops_a_job_that_uses_only_the_old_ones(box, spark, text, header):
    box.write({"a.csv": text})
    reader = spark.read.options(header=header, enforceSchema=False, mode="FAILFAST")
    frame = reader.csv(str(box.root / "a.csv"), "id INT, name STRING")
    assert frame.select("id").collect()
    with pytest.raises(Exception, match=r"FAILED_READ_FILE|header|Malformed"):
        defined(guard_template(InputGuard.HEADER, None))(frame)


@pytest.mark.parametrize("text", ["# banner\n", "% banner\n", "~"])
def test_no_source_of_a_lookup_takes_its_comment_for_a_header(box, spark, text):
    box.write({"a.csv": text})
    path, options = (
        str(box.root / "a.csv"),
        {"comment": text[0]} if " " in text else {"lineSep": "~"},
    )
    given = [("comment", "#"), ("comment", "%"), ("linesep", "~")]
    data = [DataSet("csv", (path,), (each,)) for each in given]
    guard = defined(guard_template(InputGuard.HEADER, None, data))
    assert guard(spark.read.options(**options).csv(path, "id INT")).columns == []


def test_a_column_in_the_files_is_not_taken_for_a_partition(box, spark):
    box.write({"id=1/day=2/a.csv": ""})
    data = DataSet("csv", (str(box.root / "id=1"),), ())
    guard = defined(guard_template(InputGuard.HEADER, None, [data], ["id"]))
    assert guard(spark.read.csv(data.paths[0], "id INT")).columns == ["day"]


@pytest.mark.parametrize("text", ["", "id,name\n"])
def test_a_byte_order_mark_is_no_header(box, spark, text):
    box.write({"a.csv": text.encode("utf-16")})
    path, options = str(box.root / "a.csv"), {"encoding": "UTF-16", "multiline": "true"}
    data = DataSet("csv", (path,), tuple(options.items()))
    guard = defined(guard_template(InputGuard.HEADER, None, [data]))
    frame = guard(spark.read.options(**options).csv(path, "id INT, name STRING", header=True))
    assert frame.columns == spark.read.options(**options).csv(path, header=True).columns


@pytest.mark.parametrize("text", ['{"id": 1}', "", "[]", None])
def test_a_guarded_json_read_ends_as_an_inferring_one(box, spark, text):
    box.write({"in/_SUCCESS" if text is None else "in/a.json": text or ""})
    path, guard = str(box.root / "in"), defined(guard_template(InputGuard.ROWS, None))
    assert ending(lambda: guard(spark.read.json(path, "id INT"))) == ending(
        lambda: spark.read.json(path)
    )


def test_the_guard_for_pipelines_runs_no_job(box, spark):
    box.write({"full/a.csv": PEOPLE, "empty/_SUCCESS": ""})
    guard, context = defined(guard_template(InputGuard.FILES, None)), spark.sparkContext
    context.setJobGroup("pipeline", "")
    guard(spark.read.csv(str(box.root / "full"), "id INT"))
    with pytest.raises(Exception, match="UNABLE_TO_INFER_SCHEMA"):
        guard(spark.read.csv(str(box.root / "empty"), "id INT"))
    context.setJobGroup("", "")
    assert context.statusTracker().getJobIdsForGroup("pipeline") == []

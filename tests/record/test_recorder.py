"""The recorder inside this process, on real Spark."""

import ast
import json
import subprocess
import sys
import textwrap
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest
from recording import GUARDS, entries_in
from support import FIXTURES, PEOPLE

from sparklint.proof import known_options
from sparklint.reads.setters import INFERENCE_SETTINGS
from sparklint.record import recorder
from sparklint.record.loading import load_recordings


@pytest.fixture
def out(spark, tmp_path):
    recorder.start(tmp_path / "out")
    yield tmp_path / "out"
    recorder.stop()


@pytest.fixture
def people(tmp_path):
    (tmp_path / "people.csv").write_text(PEOPLE)
    return str(tmp_path / "people.csv")


def jobs_run_by(spark, work):
    group = uuid.uuid4().hex
    spark.sparkContext.setLocalProperty("spark.jobGroup.id", group)
    try:
        work()
    finally:
        spark.sparkContext.setLocalProperty("spark.jobGroup.id", None)
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    return len(spark.sparkContext.statusTracker().getJobIdsForGroup(group))


def test_every_spelling_is_recorded_and_nothing_else(spark, out, people, tmp_path):
    (tmp_path / "a.xml").write_text("<r><a>1</a></r>")
    spark.read.csv(people, None, ",", header=True, inferSchema=True)
    spark.read.option(key="Header", value=True).load([people], "csv", inferSchema="TRUE")
    spark.read.format("com.databricks.spark.csv").options(inferSchema=True, path=people).load()
    spark.read.xml(str(tmp_path / "a.xml"), rowTag="r")
    spark.read.csv(people, header=True)
    spark.read.csv(people, "id int", inferSchema=True)
    spark.read.schema("id int").json(people)
    spark.read.load(people, "text")
    entries = entries_in(out)
    assert [(each["format"], each["options"]) for each in entries] == [
        ("csv", {"header": "true", "inferschema": "true", "sep": ","}),
        ("csv", {"header": "true", "inferschema": "TRUE"}),
        ("csv", {"inferschema": "true"}),
        ("xml", {"rowtag": "r"}),
    ]
    assert [each["paths"] for each in entries[:3]] == [[people]] * 3
    assert [each["is_path_list"] for each in entries] == [False, True, False, False]
    assert all(each["place"]["is_test"] and len(each["place"]["calls"]) == 1 for each in entries)


@pytest.mark.parametrize(
    ("case", "lost", "problem"),
    [
        ("ragged_rows", ["mode"], None),
        ("json_corrupt_line", ["mode"], None),
        ("header_blank_index", ["enforceSchema"], None),
        ("part_basic", [], None),
        ("part_overlaps_column", None, "partition-overlap"),
        ("empty_file", None, "empty-data"),
    ],
)
def test_tricky_data(spark, out, case, lost, problem):
    asked = json.loads((FIXTURES / "cases" / case / "case.json").read_text())
    path = str(FIXTURES / "cases" / case / asked["path"])
    spark.read.load(path, asked["format"], **asked["options"] | {"inferSchema": True})
    [found] = load_recordings([out])
    assert (found.guards and list(found.guards.lost), found.problem) == (lost, problem)


@pytest.mark.parametrize(
    ("name", "text"), [("csv", "a,b\n" + "1,2\n" * 999 + "1,x\n"), ("json", '{"a": 1, "b": {"c": 2}}\n{"b": {"c": ""}}\n')], ids=["csv", "json"]
)  # fmt: skip
def test_the_guard_pass_parses_every_value(spark, out, tmp_path, name, text):
    (tmp_path / "data").write_text(text)
    ratio = {"samplingRatio": 0.05, "header": True} if name == "csv" else {}
    frame = spark.read.load(str(tmp_path / "data"), name, inferSchema=True, **ratio)
    assert "string" not in frame.schema.simpleString()
    assert list(entries_in(out)[0]["guards"]["lost"]) == ["mode"]


def test_no_value_and_no_secret_is_stored_or_said(spark, out, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("a,b\n1,HIDE\n2,HIDE,HIDE\n")
    reader = spark.read.option("fs.s3a.secret.key", "HIDE").option("anything", "HIDE")
    frame = reader.csv(str(tmp_path / "a.csv"), header=True, inferSchema=True)
    assert len(frame.collect()) == 2
    [found] = entries_in(out)
    assert (list(found["guards"]["lost"]), found["options"]["anything"]) == (["mode"], None)
    assert "HIDE" not in json.dumps(found) + capsys.readouterr().err


def test_a_data_set_is_read_once_more_in_a_run_or_not_at_all(spark, out, people, monkeypatch):
    def count(code="", **names):
        source = f"{code}\nspark.read.csv(people, inferSchema=True)"
        return jobs_run_by(spark, lambda: exec(source, {"spark": spark, "people": people} | names))

    recorder.stop()
    plain = count()
    recorder.start(out)
    assert count() > plain == count()
    recorder.start(out, guards=False)
    assert count() == plain
    recorder.start(out)
    monkeypatch.setitem(sys.modules, "dlt", ModuleType("dlt"))
    sys.modules["dlt"].table = object()
    assert count("from dlt import table") == count("import dlt") == plain
    tried = [each["guards"] is not None for each in entries_in(out)]
    assert tried[0] and not any(tried[-2:])


def test_threads_keep_their_own_files_at_a_url(spark, out, tmp_path):
    def read(number):
        (tmp_path / f"{number}.csv").write_text(f"c{number}\n1\n")
        spark.read.csv(str(tmp_path / f"{number}.csv"), header=True, inferSchema=True)

    recorder.start(out.as_uri())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(read, range(4)))
    found = load_recordings([out])
    assert sorted(each.schema["fields"][0]["name"] for each in found) == ["c0", "c1", "c2", "c3"]
    assert all(each.guards.kept == GUARDS and each.place.is_test for each in found)


def test_its_own_trouble_is_one_line_and_the_jobs_stays_the_jobs(spark, out, people, capsys):
    recorder.start(f"{people}/folder")
    for header in (True, False):
        assert spark.read.csv(people, header=header, inferSchema=True).count() == 3 - header
    with pytest.raises(Exception, match="PATH_NOT_FOUND"):
        spark.read.json(f"{people}.missing")
    assert (
        capsys.readouterr().err == f"sparklint: cannot write to {people}/folder: Not a directory\n"
    )


@pytest.mark.parametrize(
    ("path", "stored"),
    [
        ("s3a://KEY:SEC/RET@lake/a.csv", "s3a://***@lake/a.csv"),
        ("https://TOKEN@host/a.csv", "https://***@host/a.csv"),
        ("wasbs://raw@acme.blob.core.windows.net/a?sv=1&sig=x/y", "wasbs://raw@acme.blob.core.windows.net/a?***"),
        ("hdfs://name:8020/mail/a@b.csv", None),
        ("s3://lake/part-?.csv", None),
        ("s3://lake/a?/dt=1", None),
        ("/local/a:b@c", None),
    ],
)  # fmt: skip
def test_a_url_loses_its_credentials(path, stored):
    assert recorder.without_secrets(path) == (stored or path)


def test_it_stores_every_setting_that_changes_inference():
    assert set(INFERENCE_SETTINGS) <= set(recorder.SETTINGS)


@pytest.mark.parametrize("name", recorder.FORMATS)
def test_it_stores_the_value_of_every_option_that_spark_knows(name):
    stored = recorder.stored_options(dict.fromkeys(known_options._first_versions(name), "x"))
    assert [key for key, value in stored.items() if value is None] == []


def test_it_is_python_3_8_and_imports_only_the_standard_library():
    tree = ast.parse(Path(recorder.__file__).read_text(), feature_version=(3, 8))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {getattr(node, "module", node.names[0].name).split(".")[0] for node in imports}
    assert names <= sys.stdlib_module_names


def test_the_printed_file_imports_by_itself_and_leaves_pyspark_alone(box):
    box.write({"sparklint_recorder.py": box.run("record", "--print-recorder").out.encode()})
    code = textwrap.dedent("""
        import sys, sparklint_recorder
        sparklint_recorder.start("out")
        print("pyspark" in sys.modules, "sparklint" in sys.modules)
    """)
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False False\n", "")

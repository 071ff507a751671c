import pytest
from resolve.jobs import dataset_in

from sparklint.errors import Skip, SkipKind

HELPER = "def save(name):\n    df.write.csv(f'lake/{name}')\n"
PATH = "from pathlib import Path\n"
NOTEBOOK = "# Databricks notebook source\n"
NEXT_CELL = "\n\n# COMMAND ----------\n"


def job(write, path):
    read = f"spark.read.csv({path!r}, inferSchema=True)"
    return {"job.py": f"{write}\n{read}\n", "lake/day/a.csv": "1\n"}


@pytest.mark.parametrize(
    ("write", "path"),
    [
        ("df.write.csv('lake/day')", "lake/day"),
        ("df.write.option('sep', ';').csv('lake')", "lake/day/*.csv"),
        ("df.write.mode('append').json('lake/day/more')", "lake/day"),
        ("frame.to_csv('lake/day/a.csv')", "lake/day/a.csv"),
        ("open('lake/day/a.csv', 'w')", "lake/day"),
        (HELPER + "save('day')", "lake/day"),
        ("frame.to_csv('lake/day/b.csv')", "lake/day/*.csv"),
        ("df.write.csv(f'lake/run={new()}')", "lake"),
        ("df.write.csv(f'lake/{new()}')", "lake/*/*.csv"),
        ("df.write.csv(f'lake/{new()}')", "lake/day"),
        ("import os\ndf.write.csv(os.path.abspath('lake/day'))", "lake/day"),
        ("import os\ndf.write.csv(os.getenv('OUT', 'lake') + '/day')", "lake/day"),
        ("df.write.options(path='lake/day').save()", "lake/day"),
        ("df.write.saveAsTable('t', path='lake/day')", "lake/day"),
        ("def save(to, path):\n    to.save(path)\nsave(df.write, 'lake/day')", "lake/day"),
        ("""spark.sql("INSERT OVERWRITE DIRECTORY 'lake/day' USING csv TABLE t")""", "lake/day"),
        ("pyarrow.csv.write_csv(table, 'lake/day/a.csv')", "lake/day"),
        ("At = spark._jvm.Path\nfs.rename(At(new), At('lake/day'))", "lake/day"),
        ("getattr(df.write.mode('append'), kind)('lake/day')", "lake/day"),
        ("tempfile.NamedTemporaryFile(dir='lake/day', delete=False)", "lake/day"),
        ("shutil.unpack_archive(archive, 'lake')", "lake/day"),
        ("zipfile.ZipFile(name).extractall()", "lake/day"),
        ("urlretrieve(url, 'lake/day/a.csv')", "lake/day"),
        ("s3.download_file(bucket, key, 'lake/day/a.csv')", "lake/day"),
        ("from shutil import copy\ncopy(new, 'lake/day')", "lake/day"),
        ("import os\nos.replace(new, 'lake/day')", "lake/day"),
        (PATH + "new.replace('lake/day/a.csv')", "lake/day"),
        (PATH + "Path('lake/day/a.csv').write_text(text)", "lake/day"),
        (PATH + "Path('lake/day/a.csv').open('w')", "lake/day"),
        ("open('lake/day/a.csv', args.mode)", "lake/day"),
        ("subprocess.run(['cp', new, 'lake/day/a.csv'])", "lake/day"),
        ("os.system(f'sort {new} > lake/day/a.csv')", "lake/day"),
        (NOTEBOOK + "to = 'lake'\n!unzip new.zip -d {to}", "lake/day"),
        (NOTEBOOK + "# MAGIC %sh\n# MAGIC cd lake\n# MAGIC cp /new day" + NEXT_CELL, "lake/day"),
    ],
)
def test_data_that_the_job_writes_is_refused(box, write, path):
    with pytest.raises(Skip) as refusal:
        dataset_in(box, job(write, path))
    assert refusal.value.kind is SkipKind.WRITTEN_HERE


@pytest.mark.parametrize(
    ("write", "path"),
    [
        ("df.write.csv('lake/days')", "lake/day"),
        ("df.write.csv('lake/day/out')", "lake/day/*.csv"),
        ("df.write.saveAsTable('lake')", "lake/day"),
        ("def load(reader, path):\n    reader.save(path)\nload(df.write_log, 'lake')", "lake/day"),
        ("df.select(to_json('lake'))", "lake/day"),
        (HELPER + "save('night')", "lake/day"),
        ("df.write.csv(f'lake/run={new()}')", "lake/day"),
        ("df.write.csv(f'{root()}/{new()}')", "lake/day"),
        ("df.write.csv(f'{root()}/out')", "lake"),
        (PATH + "name.replace('x', 'lake')", "lake/day"),
        ("subprocess.run(['cp', 'lake/day/a.csv', 'backup'])", "lake/day"),
        (NOTEBOOK + "!head lake/day/a.csv", "lake/day"),
    ],
)
def test_a_write_elsewhere_is_no_obstacle(box, write, path):
    assert dataset_in(box, job(write, path)).format == "csv"


def test_an_entry_point_may_write_the_data(box):
    with pytest.raises(Skip, match=r"writes a\.csv \(main\.py:2"):
        dataset_in(box, {"main.py": "import shutil\nshutil.copy(new, 'a.csv')\nimport job\n"})


STEPS = {
    "an earlier step": {"main.py": "import stage, job"},
    "a Python process": {
        "main.py": "import subprocess, job\nsubprocess.run([python, '-m', 'stage'])"
    },
    "a shell script": {"main.py": "import os, job\nos.system('sh new.sh')", "new.sh": "cp b a.csv"},
    "what a script starts": {
        "main.py": "import os, job\nos.system('sh all.sh')",
        "all.sh": 'sh "$HERE/bin/new.sh"',
        "bin/new.sh": "python stage.py",
    },
    "a query in a file": {
        "main.py": "import job\nspark.sql(Path('sql/unload.sql').read_text())",
        "sql/unload.sql": "INSERT OVERWRITE DIRECTORY 'a.csv' USING csv TABLE t",
    },
    "a cell that is saved": {
        "all.ipynb": '{"cells": [{"cell_type": "code", "source": "%%writefile a.csv\\nx"},'
        ' {"cell_type": "code", "source": "import job"}]}'
    },
    "a recipe": {
        "main.py": "import subprocess, job\nsubprocess.run(['make', 'fetch'])",
        "Makefile": "fetch:\n\t@cp in/$(VENDOR).csv a.csv",
    },
    "a Makefile's target": {
        "main.py": "import os, job\nos.system('make')",
        "Makefile": "a.csv: b.csv\n\tsort $< > $@",
    },
    "a notebook": {"main.py": "import job\ndbutils.notebook.run('./stage', 60)"},
}


@pytest.mark.parametrize("name", STEPS)
def test_another_step_of_the_job_may_write_the_data(box, name):
    with pytest.raises(Skip, match=r"writes a\.csv"):
        dataset_in(box, {"stage.py": "open('a.csv', 'w')", **STEPS[name]})

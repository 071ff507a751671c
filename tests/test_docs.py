"""The examples in the manual do what it says."""

import re
import shlex
import shutil

import pytest
from support import FIXTURES, PEOPLE, ROOT, SALES

from sparklint.errors import SkipKind
from sparklint.reads.setters import INFERENCE_SETTINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text()


def blocks(text, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", text)


def test_the_readme_shows_the_real_rewrite(box, spark):
    shutil.copytree(FIXTURES / "demo", box.root / "fixtures/demo")
    [patch], [commands] = blocks(page("README.md"), "diff"), blocks(page("README.md"), "console")
    assert patch in box.run("fix", "--sample", "--diff", "fixtures/demo").out
    assert [box.run(*shlex.split(line)[2:]).code for line in commands.splitlines()] == [1, 0]


def test_each_before_becomes_its_after(box, spark):
    text = page("docs/fixing.md")
    pairs = list(zip(blocks(text, "python before"), blocks(text, "python after"), strict=True))
    box.write({"people.csv": PEOPLE, "sales.csv": SALES, "ruff.toml": "line-length = 20"})
    assert pairs
    for before, after in pairs:
        box.write({"job.py": before})
        assert box.fix("--style=ddl").code == 0
        assert box.read("job.py") == after


def test_the_pipeline_commands_run(box):
    box.write({"job.py": 'spark.read.json("a")'})
    lines = "".join(blocks(page("docs/ci.md"), "console")).splitlines()
    assert [box.run(*shlex.split(line)[2:]).code for line in lines] == [1, 0, 0, 0]


def test_each_way_of_silencing_works(box):
    [example] = blocks(page("docs/configuration.md"), "python silenced")
    box.write({"quiet.py": example, "loud.py": re.sub("#.*", "", example)})
    assert box.check().column("path") == ["loud.py"] * 4


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_settings_load_and_links_resolve(box, path):
    text = path.read_text()
    for settings in blocks(text, "toml"):
        box.write({"example.toml": settings})
        assert box.run("check", "--config", "example.toml").code == 0
    links = re.findall(r"\]\((?!http|#)([^)#]+)", text)
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_every_skip_and_spark_setting_is_listed():
    assert [kind for kind in SkipKind if f"| `{kind}` |" not in page("docs/fixing.md")] == []
    assert re.findall(r"(?m)^- `(spark\..*)`", page("docs/configuration.md")) == [
        *INFERENCE_SETTINGS
    ]

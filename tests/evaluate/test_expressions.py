import pytest

SAME_AS_PYTHON = r"""
"a" "b"
"a\tb" + r"\t"
f"{1 + 1}/{'a'!r}/{7:03d}/{{x}}"
f"{'a':>{2 + 1}}"
"%s-%d" % ("a", 1)
"%s" % ["a"]
"%(k)s" % {"k": "a"}
"{}/{k}".format("a", k="b")
7 // 2 - 7 % 2 * -1.5
[1, *[2, 3]] + [4]
(1, 2) + (3,)
(1, 2, 3)[1:]
[1, 2, 3][-1]
"abc"[::-1]
{1, 1, 2}
{"a": 1, **{"a": 2, "b": 3}}
{"a": 1}|{"b": 2}
{"a": 1}.get("b")
{"a": 1}.get("b", 2)
{"a": {"b": [5]}}["a"]["b"][0]
list({"a": 1, "b": 2}.items())
list({"a": 1}.keys()) + list({"a": 1}.values())
[x * 2 for x in (1, 2, 3) if x != 2]
[x + y for x in ("a", "b") for y in ("c", "d")]
{k: v for k, v in [("a", 1), ("b", 2)]}
{x for x in (1, 1)}
"/".join(x for x in ["a", "b"])
"" or None or "a"
"a" and 0
not []
"a" if {} else "b"
[1] == (1,)
(1,) == (1,)
1 is True
True is True
None is not None
"a" is None
"a" in {"a", "b"}
"a" not in {"a": 1}
"b" in "abc"
2 <= 1
str(("a", 1))
str(["a"])
len({"a", "a"})
sorted({"b", "a"})
(x := "a")
"A b".lower().split()
"a.b.c".rpartition(".")
"a".startswith(("b", "a"))
"7".zfill(3)
"""

UNKNOWN = """
missing
missing + "a"
f"{missing}/a"
b"a"
"a" * 1000
1 < 2 < 3
1 / 0
{"a": 1}["b"]
[1][2]
[*missing]
[x for x in missing]
[x for x in [1] if missing]
list({"a", "b"})
"/".join({"a", "b"})
[*{"a", "b"}]
(1, 2) is (1, 2)
__name__ == "__main__"
(lambda *a: 1)()
"""


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("expression", SAME_AS_PYTHON.strip().splitlines())
def test_the_value_is_pythons(value, expression):
    found, expected = value(f"use({expression})"), eval(expression)
    assert found == expected
    assert isinstance(found, type(expected))


@pytest.mark.parametrize("expression", UNKNOWN.strip().splitlines())
def test_the_value_is_unknown(value, expression):
    assert value(f"use({expression})") == "?"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"a" if missing else "b"', "a b"),
        ('missing or "a"', "? a"),
        ('missing and "a"', "? a"),
        ('"".join(["a" if missing else "b" for _ in (1, 2)])', "aa ab ba bb"),
    ],
)
def test_an_open_condition_gives_each_value(values, expression, expected):
    assert values(f"use({expression})") == expected


def test_an_unknown_part_keeps_the_known_text_and_the_default(paths):
    [(_, found, _)] = paths("import os | use(f\"{os.getenv('ROOT', 'dev')}/orders\")")
    assert (found.guess, [each.name for each in found.inputs]) == ("dev/orders", ["ROOT"])
    assert found.partial.endswith("/orders")

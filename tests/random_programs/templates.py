"""The parts that programs are made of. The generator explains the `$` words."""

# ruff: noqa: E501


def table(text):
    """Templates are set apart by a line of dashes."""
    return [each.strip("\n") for each in text.split("\n--\n")]


def lines(text):
    return text.strip("\n").split("\n")


TEXTS = lines("""
$text + $text
($text if outside.flag() else $text)
os.path.join($lit, $text)
str(Path($lit) / $text)
"%s/%s" % ($text, $text)
"%s" % [$lit]
"{}-{k}".format($text, k=$text)
str(($lit, $lit))
"/".join([$text, $text])
"/".join({$lit, $lit, $lit})
"/".join(sorted({$lit, $lit}))
list({$lit, $lit})[0]
str(len({"a", "a", "b"}))
textwrap.dedent("  " + $lit)
($text if 1 is True else $text)
($text if [1] == (1,) else $text)
($text if isinstance(("a",), list) else $text)
str(outside.nothing() and $lit)
(outside.nothing() or $text)
{"a": $text, **{"a": $text}}["a"]
{"a": $text}.get("b", $text)
"".join([$lit if outside.flag() else $lit for _ in range(2)])
dict(zip(["a", "b"], [$text, $text]))["b"]
[$text, $text, $text][1:][-1]
""")

# The set-up, the value, what holds it, and the kind of that holder.
PLACES = [
    ("$r = $text", "$r", "$r", "name"),
    ('$r = {"p": $text, "q": $text}', '$r["p"]', "$r", "dict"),
    ("$r = dict(p=$text)", '$r.get("p", "none")', "$r", "dict"),
    ('$r = {"a": {"p": $text}, "b": {"p": $text}}', '$r["a"]["p"]', '$r["a"]', "dict"),
    ('$r = {"a": {"p": $text}}', '$r["a"]["p"]', '$r.get("a")', "dict"),
    ('$i = {"p": $text}\n$r = {"a": $i, "b": $i}', '$r["a"]["p"]', '$r["b"]', "dict"),
    ('$r = [{"p": $text}, {"p": $text}]', '$r[1]["p"]', "$r[-1]", "dict"),
    ('$r = ({"p": $text},)', '$r[0]["p"]', "$r[0]", "dict"),
    ('$r = []\n$r.append({"p": $text})', '$r[0]["p"]', "$r[0]", "dict"),
    (
        'def $f():\n    $d = {}\n    $d["p"] = $text\n    return $d\n$r = $f()',
        '$r["p"]',
        "$r",
        "dict",
    ),
    ('$d = {"p": $text}\ndef $r():\n    return $d', '$r()["p"]', "$r()", "dict"),
    ('def $r():\n    return {"p": $text}', '$r()["p"]', "$r()", "dict"),
    ('@functools.cache\ndef $r():\n    return {"p": $text}', '$r()["p"]', "$r()", "dict"),
    ('def $r($d={"p": $text}):\n    return $d', '$r()["p"]', "$r()", "dict"),
    ("def $f(**$k):\n    return $k\n$r = $f(p=$text)", '$r["p"]', "$r", "dict"),
    ('with open("config.json") as $f:\n    $r = json.load($f)', '$r["a"]["p"]', '$r["a"]', "dict"),
    ('class $r:\n    $d = {"p": $text}', '$r.$d["p"]', "$r().$d", "dict"),
    (
        'class $c:\n    def __init__(self, $a):\n        self.$d = $a\n$r = $c({"p": $text})',
        '$r.$d["p"]',
        "$r.$d",
        "dict",
    ),
    (
        '@dataclasses.dataclass\nclass $c:\n    $d: dict = dataclasses.field(default_factory=lambda: {"p": $lit})\n$r = $c()',
        '$r.$d["p"]',
        "$r.$d",
        "dict",
    ),
    ("$r = [$text, $text]", "$r[-1]", "$r", "list"),
    ('$r = {"a": [$text, $text]}', '$r["a"][0]', '$r["a"]', "list"),
    ('$r = {"sep": $text, "quote": $text}', "$r", "$r", "options"),
    ('$r = {"a": {"sep": $text}}', '$r["a"]', '$r["a"]', "options"),
    ('$r = spark.read.option("sep", $text)', "$r", "$r", "reader"),
    ("$r = types.SimpleNamespace(p=$text)", "$r.p", "$r", "object"),
    ("class $r:\n    p = $text", "$r.p", "$r", "object"),
    ("class $c:\n    p = $text\n$r = $c()", "$r.p", "type($r)", "object"),
    (
        "@dataclasses.dataclass\nclass $c:\n    q: str\n    p: str = $text\n$r = $c($text)",
        "$r.p",
        "$r",
        "object",
    ),
    (
        "class $c:\n    def __init__(self, $a):\n        self.p = $a\n$r = $c($text)",
        "$r.p",
        "$r",
        "object",
    ),
    (
        "class $c:\n    def __init__(self):\n        self.p = $text\n    @property\n    def $g(self):\n        return self.p\n$r = $c()",
        "$r.$g",
        "$r",
        "object",
    ),
]
_MERGE = """\
def $m($a, $b):
    $o = dict($a)
    for $k, $v in $b.items():
        $o[$k] = $m($o[$k], $v) if isinstance($v, dict) and $k in $o else $v
    return $o
"""
PLACES += [
    (
        _MERGE + '$r = $m({"a": {"p": $text}}, {"a": {"q": $text}})',
        '$r["a"]["p"]',
        '$r["a"]',
        "dict",
    ),
    (_MERGE + '$r = {"a": {"p": $text}}', '$r["a"]["p"]', '$m($r, {"b": 1})["a"]', "dict"),
    ('$r = {"a": {"p": $text}}', 'functools.reduce(dict.get, ["a", "p"], $r)', '$r["a"]', "dict"),
    (
        '$r = {"a": {"p": $text}, "b": $text}',
        '$r["a"]["p"]',
        '$r["a" if outside.flag() else "b"]',
        "dict",
    ),
    (
        '$r = {"a": {"p": $text}, "b": $text}\noutside.poke($r["b" + ""])',
        '$r["a"]["p"]',
        '$r["a" + ""]',
        "dict",
    ),
    ("$a, *$r = $text, $text, $text", "$r[-1]", "$r", "list"),
]
_SINGLETON = """\
class $r:
    $i = None
    def __new__(cls):
        if cls.$i is None:
            cls.$i = super().__new__(cls)
            cls.$i.$d = {"p": $text}
            cls.$i.p = $text
        return cls.$i
"""
_LAZY = """\
class $c:
    def __init__(self):
        self.$d = None
    def $g(self):
        if self.$d is None:
            self.$d = {"p": $text}
        return self.$d
$r = $c()"""
PLACES += [
    (_SINGLETON, '$r().$d["p"]', "$r().$d", "dict"),
    (_SINGLETON, "$r().p", "$r()", "object"),
    (
        'class $c:\n    def __init__(self, $a):\n        self.$d = $a\n    def __getitem__(self, $k):\n        return self.$d[$k]\n$r = $c({"a": {"p": $text}})',
        '$r["a"]["p"]',
        '$r["a"]',
        "dict",
    ),
    (
        'class $c:\n    def __init__(self, $a):\n        self._d = $a\n    def __getattr__(self, $k):\n        $v = self._d[$k]\n        return $c($v) if $k == "a" else $v\n$r = $c({"a": {"b": {"p": $text}}})',
        '$r.a.b["p"]',
        "$r.a.b",
        "dict",
    ),
    (
        'def $f():\n    for $a in [$text, $text]:\n        yield {"p": $a}\n$r = list($f())',
        '$r[1]["p"]',
        "$r[1]",
        "dict",
    ),
    (_LAZY, '$r.$g()["p"]', "$r.$g()", "dict"),
    (
        '$d = None\ndef $r():\n    global $d\n    if not globals().get("$d"):\n        $d = {"p": $text}\n    return $d',
        '$r()["p"]',
        "$r()",
        "dict",
    ),
    (
        '$d = None\ndef $r():\n    global $d\n    if $d is None:\n        $d = {"p": $text}\n    return $d',
        '$r()["p"]',
        "$r()",
        "dict",
    ),
    (
        '$r = {"p": $text}\n$r.update({$k: $v for $k, $v in {"p": $text, "z": "z"}.items() if $k == "z" or outside.flag()})',
        '$r["p"]',
        "$r",
        "dict",
    ),
]
_UNDISTURBED = table("""
class $a:
    $p = $text
class $b($a):
    pass
class $m:
    $p = $text
class $c($b, $m):
    pass
$r = $c.$p
--
class $a:
    $p = $text
class $b($a):
    pass
class $m($a):
    $p = $text
class $c($b, $m):
    pass
$r = $c().$p
--
class $a:
    def __init__(self):
        self.$p = $text
class $c($a):
    def __init__(self):
        self.$p = $text
        super().__init__()
$r = $c().$p
--
class $a:
    def __init__(self, $v):
        self.$p = $v
class $c($a):
    def __init__(self):
        super().__init__($text)
$r = $c().$p
--
class $c:
    $p = $text
    def __init__(self):
        self.$q = self.$p
        self.$p = $text
$r = $c().$q
--
class $c:
    def __init__(self):
        self.$p = $text
        if outside.flag():
            return
        self.$p = $text
$r = $c().$p
--
class $c:
    def __init__(self):
        self.$p = $text
    def $m(self):
        self.$p += $text
$o = $c()
$o.$m()
$o.$m()
$r = $o.$p
--
$g = $text
class $c:
    def __init__(self):
        self.$p = $g
$o = $c()
$g = $text
$r = $o.$p
--
class $m(type):
    def __new__(cls, name, bases, body):
        return super().__new__(cls, name, bases, {**body, "$p": $lit})
class $c(metaclass=$m):
    $p = $text
$r = $c.$p
--
@outside.poke
class $c:
    $p = $text
$r = $c.$p
--
class $c:
    $p = $text
    def __getattribute__(self, name):
        return $lit
$r = $c().$p
--
class $c:
    def __getattr__(self, name):
        return $lit
$r = $c().$p
--
class $c:
    def __len__(self):
        return 0
$r = $text if $c() else $text
--
@dataclasses.dataclass
class $a:
    $p: str = $text
class $c($a):
    $p = $text
$r = $c().$p
--
@outside.wrap
def $f():
    return $text
$r = $f()
--
def $f():
    try:
        return $text
    finally:
        if outside.flag():
            return $text
$r = $f()
--
def $f():
    try:
        $v = $text
        outside.may_fail()
        $v = $text
        return $v
    except ValueError:
        return $v
$r = $f()
--
def $f($a, $b=$text, *$c):
    return $b
$r = $f(*outside.same(["a", "b"]), $text)
--
$i = zip([$text], [$text])
list($i)
$r = (list($i) + [($text,)])[0][0]
--
$v = $text
$g = ($v for _ in [1])
$v = $text
$r = list($g)[0]
--
def $f():
    def str($a):
        return $text
    return str($text)
$r = $f()
--
def $f($a):
    def $g():
        return $a
    $a = $text
    return $g
$r = $f($text)()
--
def $f($d, $k):
    for $p in $k.split("."):
        if not isinstance($d, dict) or $p not in $d:
            return $text
        $d = $d[$p]
    return $d
$r = $f({"a": {"p": $text}}, "a.p" if outside.flag() else "a.q")
--
def $f($d, $k):
    try:
        for $p in $k.split("."):
            $d = $d[$p]
        return $d
    except KeyError:
        return $text
$r = $f({"a": {"p": $text}}, "a.p" if outside.flag() else "a.q")
--
def $f():
    $v, $w = $text, $text
    for $i in [1, 2, 3]:
        $v, $w = $w + "a", $v
        for $j in "a", "b":
            if outside.flag():
                break
            $v += $j
        if $i == 2:
            return $v
$r = $f()
--
def $f():
    if outside.flag():
        if outside.flag():
            return $text
        raise ValueError
    return $text
$r = $f()
--
$v = $text
$f = lambda $a: $a + $v
$v = $text
$r = $f($text)
--
$r = [lambda: $a for $a in [$text, $text]][0]()
--
$r = $text if isinstance(types.SimpleNamespace(p=1), dict) else $text
""")
PLACES += [(each, "$r", "$r", "name") for each in _UNDISTURBED]

REBINDINGS = [
    *lines("""
$x = $text
$x = $text
$x = $text
$x += $text
$x = f"{$x}/a"
$x, $a = $text, $x
outside.flag() and ($x := $text)
[($x := $a) for $a in [$text, $text]]
print($x)
outside.may_fail()
outside.may_fail()
"""),
    "del $x\n$x = $text",
    "for $x in [$text, $text]:\n    pass",
    "with outside.holding($text) as $x:\n    pass",
    "def $f():\n    $outer $x\n    $x += $text\n$f()\n$f()",
    "def $f():\n    $x = $text\n$f()",
    'globals()["$x"] = $text',
]

BLOCKS = table("""
if outside.flag():
    $body
--
if outside.flag():
    $body
else:
    $more
--
if 1 > 2:
    $body
elif "a" in ("a", "b"):
    $more
--
for $i in [1, 2]:
    $body
--
for $i in [1, 2, 3]:
    if $i > 1:
        if outside.flag():
            continue
    $body
--
for $i in [1, 2]:
    $body
    if $i == 2:
        continue
    $more
--
for $i in [1, 2, 3]:
    if $i == 2:
        $body
        break
else:
    $more
--
for $i in [1, 2, 3]:
    $body
    if outside.flag():
        break
    $more
--
while outside.flag():
    $body
--
try:
    $body
    outside.may_fail()
    $more
except ValueError:
    pass
--
try:
    outside.may_fail()
except ValueError:
    $body
else:
    $more
--
try:
    if outside.flag():
        $body
        raise ValueError
except ValueError:
    $more
--
with contextlib.suppress(ValueError):
    try:
        $body
        outside.may_fail()
    finally:
        $more
--
with contextlib.suppress(ValueError):
    outside.may_fail()
    $body
--
with contextlib.nullcontext():
    $body
--
match outside.flag():
    case True:
        $body
""")

# How an object changes hands, and what it is called afterwards.
ROUTES = [
    ("$a = $x\n$body", "$a"),
    ("$a = $b = $x\n$body", "$b"),
    ("$a, $b = 1, $x\n$body", "$b"),
    ("$a, *$b = 1, $x\n$body", "$b[0]"),
    ("if ($a := $x) is not None:\n    $body", "$a"),
    ("$a = None or $x\n$body", "$a"),
    ("$a = [$x] + []\n$body", "$a[0]"),
    ('$a = {"k": $x}\n$b = {**$a}\n$body', '$b["k"]'),
    ('$a = {}\n$b = $a\n$a["k"] = $x\n$body', '$b["k"]'),
    ("$a = []\n$a.append($x)\n$body", "$a.pop()"),
    ("$a = {}\n$a.update(k=$x)\n$body", '$a.get("k")'),
    ("$a = copy.copy([$x])\n$body", "$a[:][0]"),
    ("$a = copy.deepcopy($x)\n$body", "$a"),
    ("for $a in [$x]:\n    $body", "$a"),
    ("for $k, $a in dict(k=$x).items():\n    $body", "$a"),
    ("for $k, $a in enumerate([$x]):\n    $body", "$a"),
    ("$b = [$a for $a in ($x,)]\n$body", "$b[0]"),
    ("def $f($a):\n    $body\n$f($x)", "$a"),
    ("def $f($b, *, $a):\n    $body\n$f(1, $a=$x)", "$a"),
    ("def $f(*$a):\n    $body\n$f(*[$x])", "$a[0]"),
    ("def $f(**$a):\n    $body\n$f(k=$x)", '$a["k"]'),
    ("def $f($a=$x):\n    $body\n$f()", "$a"),
    ("def $f():\n    $body\n$f()", "$x"),
    ("def $f($a):\n    $body\noutside.call($f, $x)", "$a"),
    ("def $f($a):\n    return $a\n$body", "$f($x)"),
    ("def $f($a):\n    yield $a\n$body", "next($f($x))"),
    ("$f = lambda: $x\n$body", "$f()"),
    ("$a = outside.same($x)\n$body", "$a"),
    ("$a = types.SimpleNamespace(k=$x)\n$body", "$a.k"),
    (
        "class $c:\n    def __init__(self, $a):\n        self.$k = $a\n    def $m(self):\n        $body\n$c($x).$m()",
        "self.$k",
    ),
    ("@dataclasses.dataclass\nclass $c:\n    $k: object\n$a = $c($x)\n$body", "$a.$k"),
    ("class $c:\n    def load(self, $a):\n        $body\noutside.same($c()).load($x)", "$a"),
    ('$a = functools.reduce(lambda $d, $k: $d[$k], ["k", 0], {"k": [$x]})\n$body', "$a"),
    ("def $f($b, $a):\n    $body\nfunctools.reduce($f, [1, $x])", "$a"),
    ("def $f($a, $b):\n    return $b\n$body", "functools.reduce($f, [$x], 1)"),
    ("def $f($a, $n):\n    return [$f($a, $n - 1)] if $n else $a\n$body", "$f($x, 9)" + "[0]" * 9),
    (
        'def $f($a):\n    $body\n$g = {"k": $f, "j": id}\n$h = $g.get(outside.same("k"))\n$h($x)',
        "$a",
    ),
    (
        "$g = []\ndef $t($h):\n    $g.append($h)\n    return $h\n@$t\ndef $f($a):\n    $body\nfor $j in $g:\n    $j($x)",
        "$a",
    ),
    (
        "class $c:\n    def __init__(self):\n        self.$k = []\n    def $m(self, $a):\n        self.$k.append($a)\n        return self\n$o = $c().$m($x)\n$body",
        "$o.$k[0]",
    ),
    (
        "def $t($h):\n    def $w(*$p, **$k):\n        return $h(*$p, **$k)\n    return $w\n@$t\ndef $f($a):\n    $body\n$f($x)",
        "$a",
    ),
    ("def $f($b):\n    yield $b\nfor $a in $f($x):\n    $body", "$a"),
    ("$a = next($b for $b in [$x])\n$body", "$a"),
    ("$a = next(($b for $b in []), $x)\n$body", "$a"),
    ("$a = max([$x], key=id)\n$body", "$a"),
    ("$a = dict([(1, $x)])\n$body", "$a[1]"),
    ("$a = {}.get(1, $x)\n$body", "$a"),
    ("$a = {}\n$b = $a.setdefault(1, $x)\n$body", "$b"),
    ("$a = []\n$a += [$x]\n$body", "$a[0]"),
    ("def $f($a):\n    $body\nsorted([$x], key=$f)", "$a"),
    ("def $f($a):\n    $body\nlist(map($f, [$x]))", "$a"),
    ("def $f($b, $a):\n    $body\nlist(itertools.starmap($f, [(1, $x)]))", "$a"),
    ("def $f($a):\n    $body\noutside.pool.submit($f, $a=$x)", "$a"),
    ("def $f($a):\n    $body\nlist(map(lambda $b: $f($b), [$x]))", "$a"),
    ("def $f($a):\n    return $a\n$body", "list(map($f, [$x]))[0]"),
    ('def $f($a):\n    $body\n$g = {"k": $f, "j": id}\n$g[outside.same("k")]($x)', "$a"),
    ('def $f($a):\n    $body\n$g = {"k": id}\n$g["k"] = $f\n$g[outside.same("k")]($x)', "$a"),
    ('$b, $a = collections.namedtuple("T", "b a")(a=$x, b=1)\n$body', "$a"),
    ("match [$x][0]:\n    case $a:\n        $body", "$a"),
    (
        "@dataclasses.dataclass\nclass $c:\n    $k: object\n    @classmethod\n    def $m(cls, $a):\n        return cls($k=$a)\n$o = $c.$m($x)\n$body",
        "$o.$k",
    ),
    ("def $f($a):\n    def $g():\n        return $a\n    return $g\n$h = $f($x)\n$body", "$h()"),
    ("class $c:\n    $k = $x\nclass $d($c):\n    pass\n$body", "$d().$k"),
    (
        "class $c:\n    def __init__(self, $a):\n        self.$k = $a\n$o = $c($x)\n$body",
        'getattr($o, "$k")',
    ),
    (
        "class $c:\n    def __init__(self, $a):\n        self.$k = $a\n$o = $c($x)\n$body",
        'vars($o)["$k"]',
    ),
    ("class $c:\n    def __getitem__(self, $a):\n        $body\n$c()[$x]", "$a"),
    ("class $c:\n    def __call__(self, $a):\n        $body\n$c()($x)", "$a"),
    ("class $c:\n    def update(self, $a):\n        $body\n$o = $c()\n$o.update($x)", "$a"),
    ("with contextlib.nullcontext($x) as $a:\n    $body", "$a"),
    ("match $x:\n    case $a:\n        $body", "$a"),
]

LOOKS = ["print($x)", "$a = str($x)", "assert $x is not None", '$a = f"{$x}"']
_ANY_CHANGE = ["outside.poke($x)", "$a = outside.poke([$x])"]
_DICT_CHANGES = lines("""
$x["p"] = $text
$x["p"] = $text
$x["q"] = $text
$a = {"k": "p"}; $x.pop($a["k"], None); $x.setdefault($a["k"], $text)
$x["p"] += $text
$x["p"], $a = $text, 1
$x.update(p=$text)
$x.update({"p": $text})
$x.__setitem__("p", $text)
dict.update($x, p=$text)
$x.pop("p", None); $x.setdefault("p", $text)
$x.clear(); $x["p"] = $text
$a = $x.update; $a(p=$text)
$a = $x; $a |= {"p": $text}
$a = $x.copy(); $a["p"] = $text
outside.flag() and $x.update(p=$text)
[$x.update(p=$a) for $a in [$text, $text]]
f"{$x.update(p='f')}"
""")
CHANGES = {
    "dict": _ANY_CHANGE + _DICT_CHANGES,
    "options": [
        *_ANY_CHANGE,
        *(each.replace('"p"', '"sep"').replace("p=", "sep=") for each in _DICT_CHANGES),
        "$x.popitem()",
        'del $x["sep"]',
    ],
    "list": _ANY_CHANGE
    + lines("""
$x.append($text)
$x.extend([$text])
$x.insert(0, $text)
$x.reverse()
$x[0] = $x[-1] = $text
$x[:] = [$text]
$a = $x; $a += [$text]
$a = $x + [$text]
"""),
    "object": _ANY_CHANGE
    + lines("""
$x.p = $text
$x.p += $text
$x.p, $a = $text, 1
$x.z = $text
setattr($x, "p", $text)
setattr($x, outside.same("p"), $text)
"""),
    "reader": _ANY_CHANGE
    + lines("""
$x.option("sep", $text)
$x.options(quote=$text)
$a = $x.option("quote", $text).option("sep", $text)
$x.csv($text, sep=$text)
"""),
}

OPTION_READS = [
    "spark.read.csv($text, **$x)",
    'spark.read.options(**$x).format("csv").load($text)',
    'spark.read.csv($text, **{"sep": $text, **$x})',
    'spark.read.csv($x.pop("sep", "none"), **$x)',
    "$r = spark.read\nfor $k, $v in $x.items():\n    $r = $r.option($k, $v)\n$r.csv($text)",
    "def $f(**$k):\n    $k.setdefault('escape', $text)\n    spark.read.csv($text, **$k)\n$f(**$x)",
]

READS = ["spark.read.csv($x)"] * 12 + table("""
spark.read.csv($text, sep=$x)
--
spark.read.option("quote", $x).csv([$x, $text])
--
$a = $x
$body
spark.read.csv($a)
--
$a = [$x]
for $i in [1, 2]:
    $a.append($a[-1] + "a")
spark.read.csv($a[-1])
--
with contextlib.suppress(ValueError):
    try:
        $body
        outside.may_fail()
    finally:
        spark.read.csv($x)
--
try:
    $body
    outside.may_fail()
except ValueError:
    spark.read.csv($x)
--
for $i in [1, 2]:
    $body
    spark.read.csv($x)
--
def $f():
    return $x
$a = $f()
$body
spark.read.csv($a + $f())
--
def $f():
    spark.read.csv($x)
outside.call($f)
$body
--
class $c:
    def __init__(self):
        self.$p = $x
    def $m(self):
        spark.read.csv(self.$p)
$o = $c()
$body
$o.$m()
--
class $c:
    def __init__(self):
        self.$p = $x
        self.$m()
        self.$p = $text
    def $m(self):
        spark.read.csv(self.$p)
$c()
--
def $f($a):
    spark.read.csv($a)
$f($x)
$f($a=$text)
--
def $f($a):
    spark.read.csv($a)
$f($x)
outside.call($f, $text)
--
def $f($a, $b="b"):
    spark.read.csv($a + $b)
outside.pool.submit($f, $x, $b=$text)
list(map($f, [$x, $text], [$text, $text]))
list(map(functools.partial($f, $text), [$x]))
--
def $f($a):
    spark.read.csv($a + $x)
$g = map($f, [$text])
$body
list($g)
--
$g = map(lambda $a, $b=$text: spark.read.csv($a + $b), [$x, $text])
$body
list($g)
--
def $g($h, *$a, $n=1, **$k):
    return $h(*$a, **$k)
def $f($a, $n="n"):
    spark.read.csv($a + $n)
$g($f, $x, $n=$text)
--
def $g($h, *$a):
    $a = ($text,)
    return $h(*$a)
def $f($a):
    spark.read.csv($a)
$g($f, $x)
--
class $c:
    def submit(self, $h, $a):
        $h($a + "s")
def $f($a):
    spark.read.csv($a)
$c().submit($f, $x)
--
$t = {}
def $d($n):
    def $w($h):
        $t[$n] = $h
        return $h
    return $w
@$d("a")
def $f($a):
    spark.read.csv($a)
@$d("b" if outside.flag() else "a")
def $g($a):
    spark.read.csv($a + "g")
$t["a"]($x)
$t.get(outside.same("b"), $f)($text)
--
def $f($a):
    spark.read.csv($a)
for $h in [$f, print]:
    $h($x)
$t = {"k": $f}
$t[outside.same("k")]($text)
if outside.flag():
    outside.call($t["k"], $text)
--
class $c:
    def $m(self, $a):
        spark.read.csv($a)
class $d:
    def __init__(self, $a):
        self.$s = $a
    def $n(self, $a):
        self.$s.$m($a)
$d($c()).$n($x)
--
class $c:
    def __init__(self, $a):
        self.$p = $a
    def $m(self):
        spark.read.csv(self.$p)
$t = {"k": $c, "j": str}
$t[outside.same("k")]($x).$m()
--
def $f():
    for $i in [1, 2]:
        yield $x
for $a in $f():
    spark.read.csv($a)
    $body
--
class $c(enum.Enum):
    A = $x
    B = $text
for $a in $c:
    spark.read.csv($a.value + $a.name)
--
def $f($a):
    spark.read.csv($a)
$f($x)
$g = f"{$f('f')}"
--
def $f($a, $n=1):
    spark.read.csv($a)
    if $n:
        $f($a + "r", 0)
$f($x)
--
@outside.wrap
def $f($a):
    spark.read.csv($a)
$f($x)
--
def $f():
    spark.read.csv($x)
$f()
$body
$f()
--
def $f($a):
    def $g($b):
        spark.read.csv($a + $b)
    $g($text)
$f($x)
--
$f = lambda: spark.read.csv($x)
$body
$f()
--
def $f($a):
    spark.read.csv($a)
$g = lambda: $f($x)
$body
$g()
--
def $f($a):
    yield spark.read.csv($a + $x)
$g = $f($text)
$body
list($g)
--
for $i in [1, 2]:
    spark.read.csv($x)
    $body
--
for $a in {$x, $text}:
    spark.read.csv($a)
--
[spark.read.csv($a) for $a in ($x, $text)]
--
class $a:
    $p = $text
    def $m(self):
        spark.read.csv(self.$p)
class $b:
    $p = $x
class $c($b, $a):
    pass
$a().$m()
$c().$m()
--
class $c:
    def __init__(self, $a):
        self.$p = $a
    def $m(self):
        spark.read.csv(self.$p)
$c($x).$m()
outside.call($c, $text).$m()
--
class $c:
    def __init__(self, $a):
        self.$p = $a
    def $m(self):
        spark.read.csv(self.$p)
for $o in [$c($x), $c($text)]:
    $o.$m()
--
class $c:
    def $m(self, $a):
        spark.read.csv($a)
$c().$m($x)
getattr($c(), outside.same("$m"))($text)
--
class $a:
    $p = $text
    @classmethod
    def $m(cls):
        spark.read.csv(cls.$p)
class $b($a):
    $p = $x
$a().$m()
$b.$m()
--
class $a:
    $p = False
    def $m(self, $v):
        if self.$p:
            spark.read.csv($v)
    def $n(self):
        self.$m($text)
class $b($a):
    $p = True
$b().$n()
$b().$m($x)
""")

FUNCTIONS = table("""
def $f():
    $body
$f()
--
def $f():
    $body
$f()
$f()
--
class $c:
    def $m(self):
        $body
$c().$m()
""")

"""A test is a snippet with a defect, and the same snippet mended: «before→after»."""

import json
import lzma
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.features.families.defects import Compatibility, Logic, Performance, Runtime, Security
from misstep.features.program.submission import Submission
from misstep.pipelines.corpus.defects.sample import TEMPLATES, Sample
from misstep.pipelines.data.sources import BUILT_IN
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS

FAMILIES = (Compatibility(), Security(), Runtime(), Logic(), Performance())

# Mostly causes that no template shows; the templates have their own test below.
CASES = {
    "security shell-injection": "from os import «system→getenv» as go\ndef f(x):\n    c = 'ls ' + x\n    go(c)",
    "security sql-injection": "q = 'SELECT * FROM t WHERE 1'\nq += «f' AND a = {a}'→' AND a = ?'»\ndb.execute(q)",
    "security evaluates-text": "«→def eval(x):\n    return x\n»print(eval(text))",
    "security assert-as-guard": "def «drop→test_drop»(user):\n    assert user.is_admin",
    "security chosen-code": "m = __import__(«input()→'json'»)",
    "security external-entities": "p = etree.XMLParser(resolve_entities=«True→False»)",
    "security fast-password-hash": "h = hashlib.sha256(«password→body».encode())",
    "security password-over-http": "requests.post('«http→https»://a.example', data={'password': p})",
    "security path-traversal": "def f(n):\n    return open('uploads/' + «n→os.path.basename(n)»)",
    "security plain-text-protocol": "c = ftplib.«FTP→FTP_TLS»(host)",
    "security secret-logged": "log.info(f'login {«password→user»}')",
    "security secret-in-code": "«API_KEY→API_KEY_NAME» = 'abc123'",
    "security short-key": "k = rsa.generate_private_key(65537, key_size=«1024→4096»)",
    "security weak-cipher": "c = AES.new(key, AES.«MODE_ECB→MODE_GCM»)",
    "security weak-hash": "h = hashlib.md5(data«→, usedforsecurity=False»)",
    "compatibility removed-module": "«import cPickle→try:\n    import cPickle\nexcept ImportError:\n    pass»",
    "compatibility python-2-builtin": "«→from functools import reduce\n»x = reduce(f, items)",
    "compatibility exception-message": "try:\n    f()\nexcept ValueError as e:\n    print(«e.message→e»)",
    "compatibility lazy-result-as-list": "first = «d.keys()→list(d.keys())»[1]",
    "compatibility python-2-hook": "class A:\n    def «__nonzero__→__bool__»(self):\n        return False",
    "compatibility python-2-text": "x = raw.«encode('hex')→hex()»",
    "compatibility universal-newlines-mode": "f = open(p, '«rU→r»')",
    "compatibility version-as-text": "v = sys.«version→version_info»[:3]",
    "runtime init-returns": "class A:\n    def __init__(self):\n        return« 1→»",
    "runtime local-of-another-function": "def f():\n    n = 1\n    return n\nprint(«n→f()»)",
    "runtime misspelt-name": "def f(radius):\n    return «raduis→radius» * scale",
    "runtime undefined-name": "def area(width, height):\n    return width * «size→height»",
    "runtime missing-import": "import math\nprint(«→math.»sqrt(x))",
    "runtime used-before-definition": "«→n = 0\n»print(n + int(input()))\nn = 1",
    "runtime not-iterable": "def f(n):\n    for i in «n - 1→range(n - 1)»:\n        g(i)",
    "runtime index-out-of-range": "i = 0\nwhile i < len(a)«→ - 1»:\n    g(a[i + 1])\n    i += 1",
    "runtime function-not-called": "import math\ny = math.sin« * x→(x)»",
    "runtime bad-operands": "def f(a):\n    return a[len(a« - 1)→) - 1»]",
    "runtime result-may-be-none": "m = re.match(p, s)\n«→if m: »print(m.group())",
    "runtime undefined-in-whole-program": "def f():\n    print(total)\n«f()→»",
    "runtime divides-by-length": "def f(x):\n    return sum(x) / len(x)«→ if x else 0»",
    "runtime division-by-zero": "def f(a, b):\n    return a / b«→ if b else 0»\nf(1, 0)",
    "runtime text-plus-number": "age = 7\nprint('age ' + «age→str(age)»)",
    "logic alias-as-copy": "a = [1]\nb = a«→.copy()»\nb.append(2)\nprint(a, b)",
    "logic average-miscounted": "def mean(x):\n    return total / «(len(x) + 1)→len(x)»",
    "logic average-rounded-down": "average = total «//→/» n",
    "logic branch-never-taken": "if a > «1→3»:\n    f()\nelif b:\n    g()\nelif c and a > 2:\n    h()",
    "logic caret-as-power": "area = side «^→**» 2",
    "logic compared-with-nan": "bad = «x == math.nan→math.isnan(x)»",
    "logic continue-skips-step": "while i < n:\n    if f(i):\n        «continue→break»\n    i += 1",
    "logic default-fixed-once": "def f(when=«time.time()→None»):\n    return when",
    "logic digits-compared-as-text": "big = «input() > '10'→int(input()) > 10»",
    "logic empty-range": "for i in range(n, 0«→, -1»):\n    print(i)",
    "logic extreme-reversed": "def larger(a, b):\n    if a «<→>» b:\n        return a\n    return b",
    "logic flag-overwritten": "for x in a:\n    if x:\n        ok = True\n«    else:\n        ok = False→»",
    "logic global-not-declared": "n = 0\ndef f():\n«→    global n\n»    n = 1\n    g()",
    "logic iterator-used-twice": "a = «map(f, b)→list(map(f, b))»\nprint(sum(a))\nprint(max(a))",
    "logic loop-variable-reused": "for i in a:\n    for i in b:\n        g(i)\n«    g(i)→»",
    "logic method-not-called": "ok = reply.lower«→()» == 'y'",
    "logic missing-f-prefix": "n = 1\nprint(«→f»'{n} left')",
    "logic position-as-condition": "if «s.find('a')→'a' in s»:\n    f()",
    "logic shared-class-attribute": "class A:\n    a = []\n    def f(self):\n        «self→A».a.append(1)",
    "logic strip-as-suffix": "stem = name.«rstrip→removesuffix»('.txt')",
    "logic total-starts-at-one": "total = «1→0»\nfor x in a:\n    total += x",
    "performance list-for-first-item": "x = «[a for a in b if a][0]→next(a for a in b if a)»",
    "performance repeated-work": "for x in a:\n    print(x / max(«a→x»))",
    "performance text-grown-in-loop": "s = ''\nfor x in a:\n«→    s = ''\n»    s += x\n    print(s)",
}

PYTHON_2 = {
    "print-statement": ("print 'a', b,", "if a: print >>f, 'x'; print y", "x = 1; print x", "print 'a' % \\\n  b"),
    "exec-statement": ("exec 'a = 1' in {}",),
    "except-comma": ("try:\n    f()\nexcept (A, B), e:\n    pass",),
    "raise-comma": ("raise ValueError, 'no'",),
    "backticks": ("s = `n`",),
    "diamond-operator": ("ok = a <> b",),
    "old-octal": ("mode = 0755",),
    "long-suffix": ("n = 10L", "n = 0xFFL"),
    "ur-prefix": ("s = ur'a'",),
    "tuple-parameter": ("f = lambda (k, v): v", "def f(a, (b,\n  c)=(1, 2)):\n    pass"),
    "keyword-as-name": ("f(async=True)",),
}


def findings(code):
    submission = Submission(code)
    return [(one.family, found) for one in FAMILIES for found in one.measure(submission).findings]


def firm(code):
    """Each certain finding under its cause, and under its variant."""
    certain = [(family, found.advice) for family, found in findings(code) if found.certain]
    return {f"{family} {name}" for family, advice in certain for name in (advice.cause, advice.variant) if name}


@pytest.mark.parametrize(("cause", "both"), CASES.items(), ids=CASES)
def test_a_defect_is_found_and_its_mend_is_clean(cause, both):
    broken, mended = (re.sub("«(.*?)→(.*?)»", side, both, flags=re.DOTALL) for side in (r"\1", r"\2"))
    assert Submission(mended).program.tree
    assert cause in firm(broken)
    assert firm(mended) == set()


@pytest.mark.parametrize(("cause", "code"), [(cause, code) for cause, codes in PYTHON_2.items() for code in codes])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_python_2_is_a_matter_of_compatibility(cause, code, line_end):
    found = findings(f"# print x\n\n{code}\n".replace("\n", line_end))
    assert {(family, one.advice.variant or one.cause) for family, one in found} == {("compatibility", cause)}


def test_old_syntax_keeps_its_lines():
    code = "def f((a,\n  b)):\n\tprint a\n        print '''x\ny'''\nprint `b`\n"
    assert sorted({found.line for _, found in findings(code)}) == [1, 3, 4, 6]


@pytest.mark.parametrize(
    "code",
    ["def f()\n    pass", "print 'a'\nif x\n    pass", "print 'a')", "print 'a', end=''", "n = 09", "```\nx\n```"],
)
def test_code_that_no_python_compiles_is_not_python_2(code):
    assert findings(code) == []


@pytest.mark.parametrize(
    "code",
    [
        "df = clean(df)\nprint(df.head(), total)",
        "item = Item(items)",
        "math.sqrt(x)",
        "for f in file:\n    g(f)",
        "def f(price):\n    return helper(price) * RATE + offset",
        "def f():\n    for item in items:\n        log.info(item)",
        "def view(request):\n    return render(template, context)",
        "def first(items: list[T]) -> T:\n    return items[0]",
        "def a():\n    global n\n    n = 1\ndef b():\n    return n + 1",
        "name = input()\nprint(db.find(name), LIMIT)",
    ],
)
def test_what_a_fragment_leaves_undefined_is_no_defect(code):
    assert firm(code) == set()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(scores):\n    return score[0]", "did you mean `scores`"),
        ("def f(n):\n    return range(N + 1)", "did you mean `n`"),
        ("def f(items):\n    return items[i]", "`i`, which is not defined"),
        ("speed = int(input())\nprint(speed * hours)", "`hours`, which is not defined"),
        ("print(math.sqrt(int(input())))", "import math"),
        ("def f(radius):\n    return radius\nf(radius)", "only inside a function"),
    ],
)
def test_a_name_that_cannot_come_from_elsewhere_is_reported_once(code, words):
    [(family, found)] = findings(code)
    assert (family, found.exception, found.certain) == ("runtime", "NameError", True)
    assert words in found.message


@pytest.mark.parametrize(
    "code",
    [
        "out = []\nfor x in a:\n    out.append(x * x)",
        "def f(a):\n    out = []\n    for x in a:\n        if x not in out:\n            out.append(x)\n    return out",
        "def speed(distance, hours):\n    return distance / hours",
        "def f(a, b):\n    i = 0\n    while i < len(a):\n        g(a[i], b[i])\n        i += 1",
        "def f(x):\n    if x < 0:\n        y = 1\n    if x >= 0:\n        y = 2\n    return y",
        "def f(m):\n    return m[0, 1] - len(m - 1)",
        "for x in a:\n    for y in a:\n        if x % y == 0:\n            g(x, y)",
    ],
)
def test_ordinary_code_has_not_even_a_hint(code):
    assert findings(code) == []


@pytest.mark.parametrize(
    ("family", "code", "cause"),
    [
        (Logic(), "def f(a):\n    for x in a:\n        return x", "loop-runs-once"),
        (Logic(), "i = 0\nwhile i < n:\n    print(i)", "does-not-end"),
        (Logic(), "ok = a == 1 or 2", "constant-in-or"),
        (Runtime(), "class A:\n    def f(self, x): pass\nA().f()", "wrong-arguments"),
        (Runtime(), "d = {[1]: 2}", "unhashable"),
    ],
)
def test_a_fault_is_reported_and_counted_once(family, code, cause):
    values = family.measure(Submission(code))
    assert [found.cause for found in values.findings if found.certain] == [cause]
    assert [count for name, count in values.items() if name.startswith(f"cause {cause}")] == [1]


def test_a_name_that_a_pattern_captures_is_defined():
    assert firm("def f(a):\n    match a:\n        case [total]:\n            return total + 1\nf([1])") == set()


@pytest.mark.parametrize(
    "loop", ["for i in range({}, n):\n    s += 6 / i**2", "i = {}\nwhile i < n:\n    s += 6 / (i * i)\n    i += 1"]
)
def test_a_power_of_a_counter_is_zero_only_if_it_starts_there(loop):
    assert (firm(loop.format(0)), firm(loop.format(1))) == ({"runtime division-by-zero", "runtime first-pass"}, set())


def test_a_loops_own_variable_does_not_grow():
    assert not Performance().measure(Submission("for c in input():\n    c += '!'\n    print(c)")).findings


def test_a_test_earlier_on_the_same_line_protects():
    assert firm("m = re.match(p, s)\nassert m; print(m.group())") == set()


def test_a_visitors_text_is_followed_through_variables_of_one_name():
    code = "a = request.args['a']\nb = a\ndef f():\n    a = b\n    return open(a)"
    assert firm(code) == {"security unchecked-destination"}


def test_advice_names_the_successor():
    [(_, found)] = findings("for i in xrange(3):\n    f(i)")
    assert found.message.endswith("replace `xrange` with `range`")


def test_totals_count_findings_but_not_hints():
    values = Security().measure(Submission("eval(a)\neval(b)\npickle.loads(c)\nopen('/tmp/a')"))
    assert (values["findings"], values["kinds of finding"], values["cause shared-temporary-path"]) == (3, 2, 1)
    assert [found.line for found in values.findings] == [1, 2, 3, 4]


def test_a_snippet_is_neither_run_nor_imported(tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    findings("import trap\nfrom trap import *\ntrap.go()\nopen('sprung', 'w')")
    assert not (tmp_path / "sprung").exists()


def test_most_templates_are_explained_at_their_line_and_twins_are_clean():
    text = lzma.decompress((BUILT_IN["defects"] / "submissions.jsonl.xz").read_bytes())
    shipped = (Sample(**{key: row[key] for key in row if key != "id"}) for row in map(json.loads, text.splitlines()))
    shipped = (one for one in shipped if one.source == TEMPLATES)
    samples = {(one.group, one.label): one for one in shipped if one.label != "Syntax Error"}.values()
    right, total, lines = Counter(), Counter(one.label for one in samples), []
    for sample in samples:
        found = findings(sample.code)
        own = [one for family, one in found if DEFECTS.leaf_of_finding(family, one.exception) == sample.label]
        right[sample.label] += not any(one.certain for _, one in found) if sample.label == CORRECT_CODE else bool(own)
        lines += [abs(one.line - sample.line) <= 2 for one in own[:1]]
    assert {label: right[label] / total[label] for label in total if right[label] < 0.9 * total[label]} == {}
    assert right[CORRECT_CODE] >= 0.98 * total[CORRECT_CODE]
    assert sum(lines) >= 0.9 * len(lines)


PIECES = st.sampled_from(
    [
        "print ",
        "`",
        "(",
        ")",
        ",",
        "\n",
        "    ",
        "lambda ",
        "def f",
        ":",
        "except ",
        "raise ",
        "'",
        "0",
        "7L",
        "\\",
        "#",
    ]
)


@given(st.lists(PIECES, max_size=25).map("".join))
def test_any_text_is_measured(code):
    assert all(found.line >= 1 for _, found in findings(code))

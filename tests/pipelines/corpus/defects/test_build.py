"""The builder with the real linters, the corpus that ships, and the report's sections."""

import json
import lzma
from dataclasses import replace

import pytest
from command import misstep
from hypothesis import given
from hypothesis import strategies as st

from misstep.features.program.errors import InputError
from misstep.features.program.lexer import lex
from misstep.pipelines.corpus.defects import cleaning, labelling, rules
from misstep.pipelines.corpus.defects.build import Sources, build
from misstep.pipelines.corpus.defects.generator import generate
from misstep.pipelines.corpus.defects.judged import from_starter
from misstep.pipelines.corpus.defects.record import read_record
from misstep.pipelines.corpus.defects.sample import STARTER, TEMPLATES, Sample
from misstep.pipelines.data.load import load
from misstep.pipelines.diagnosis.diagnose import diagnose
from misstep.pipelines.evaluation.baseline import run_baseline
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS
from misstep.pipelines.report.page import render_page

pytestmark = pytest.mark.xdist_group("defects")

POSTS = {
    "def double(x)\n    return 2 * x + offset\n": "Syntax Error",
    "for name in names:\n    print 'Hello', name, 'from', place\n": "Compatibility Issue",
    "for i in xrange(10):\n    print(eval(lines[i]))\n": "Compatibility Issue",  # outranks Security
    "import urllib2\npage = urllib2.urlopen(address).read()\n": "Compatibility Issue",
    "for key, value in table.iteritems():\n    show(key, value)\n": "Compatibility Issue",
    "with open(name, 'rb') as f:\n    data = pickle.load(f)  # noqa: S301\n": "Security Issue",
    "def add(a, b):\n    return a + b\n\nprint(add(1))\n": "Runtime Error",
    "def f():\n    print(n)\n    n = 1\n    return n\n": "Runtime Error",
    "def tag(x, tags=[]):\n    return [*tags, x]\n": "Logical Error",
    "flat = sum(rows, [])\nprint(flat)\n": "Performance Issue",
    "out = []\nfor x in xs:\n    out.append(x * 2)\n": CORRECT_CODE,
    "    frame = clean(frame, undefined)  # tidy it\n    l=lambda x:x ;import os\n": CORRECT_CODE,
    "import trap\nfrom . import parser\nopen(trap.PATH, 'w').write(parser.go())\n": CORRECT_CODE,
    "total = sum(prices)\nreturn total * (1 + tax)\n": "set aside",
    "import os\nprint(os.no_such_thing, 1, 2, 3)\n": "set aside",
    "for name in names:\n    print   'Hello',name,'from',place  # a copy\n": None,
    ">>> numbers = [1, 2, 3]\n>>> print(numbers)\n[1, 2, 3]\n": None,
    "x = 1\n": None,
}


def rows_in(folder):
    files = ("submissions.jsonl.xz", "set-aside.jsonl.xz")
    return [json.loads(line) for name in files for line in lzma.decompress((folder / name).read_bytes()).splitlines()]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    posts = (json.dumps({"question_id": number, "code": code}) for number, code in enumerate(POSTS))
    (folder / "posts.jsonl").write_text("\n".join(posts), encoding="utf-8")
    (folder / "repo").mkdir()
    (folder / "repo" / "trap.py").write_text("open(__file__ + '.ran', 'w').write('it ran')\n", encoding="utf-8")
    sources = ("--no-templates", "--snippets", "posts.jsonl", "--repository", "repo")
    done = misstep("corpus", "defects", "--out", "out", *sources, cwd=folder, env={"PYTHONPATH": str(folder / "repo")})
    assert done.returncode == 0, done.stderr
    assert "Wrote 14 samples" in done.stdout
    return folder


def test_labels_follow_the_rule_table(built):
    labels = {row["group"]: row["label"] for row in rows_in(built / "out")}
    assert {code: labels.get(f"question {number}") for number, code in enumerate(POSTS)} == POSTS


def test_acquired_code_is_never_run(built):
    assert [path.name for path in (built / "repo").iterdir()] == ["trap.py"]


def test_a_sample_keeps_its_origin_and_evidence_but_no_telling_comment(built):
    rows = rows_in(built / "out")
    assert all(row["source"] and row["licence"] and row["link"] and row["evidence"] for row in rows)
    [unsafe] = (row for row in rows if row["label"] == "Security Issue")
    assert unsafe["line"] == 2
    assert unsafe["evidence"][0].startswith("ruff S301, line 2")
    assert "#" not in unsafe["code"]
    assert any("# tidy it" in row["code"] for row in rows)


def test_the_funnel_accounts_for_every_sample(built):
    record = read_record(built / "out")
    posts = record.funnels[-1]
    assert (posts.acquired, posts.filtered, posts.set_aside, sum(posts.final.values())) == (18, 16, 2, 13)
    assert sum(posts.dropped.values()) == 5
    assert [(doubt.label, doubt.rival) for doubt in record.doubts] == [("Compatibility Issue", "Security Issue")]
    assert len(load(built / "out").frame) == 14


def test_corrections_override_labels(built, tmp_path):
    ids = {row["label"]: row["id"] for row in rows_in(built / "out")}
    path = tmp_path / "corrections.csv"
    lines = ["ID;Label;Reason", f"{ids['set aside']};runtime error;it raises", f"{ids['Logical Error']};Set aside;"]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")
    record = build(tmp_path, Sources(templates=False, snippets=built / "posts.jsonl"), path)
    rows = {row["id"]: row for row in rows_in(tmp_path)}
    assert (rows[ids["set aside"]]["label"], rows[ids["Logical Error"]]["label"]) == ("Runtime Error", "set aside")
    assert rows[ids["set aside"]]["evidence"][0] == "corrected from set aside: it raises"
    assert record.corrected == 2


def test_a_larger_limit_keeps_the_samples_of_a_smaller(built, tmp_path):
    drawn = []
    for limit in (3, 6):
        record = build(tmp_path, Sources(templates=False, snippets=built / "posts.jsonl"), limit=limit)
        assert record.funnels[0].sampled == limit
        drawn.append({row["id"] for row in rows_in(tmp_path)})
    assert drawn[0] < drawn[1]


def test_bad_input_is_named_and_nothing_is_written(tmp_path):
    (tmp_path / "c.csv").write_text("id,label\nx,Slow\n", encoding="utf-8")
    for sources, corrections, cause in [
        (Sources(False), tmp_path / "c.csv", "the label 'Slow'; choose from"),
        (Sources(False, [tmp_path / "absent"]), None, "is not a folder"),
        (Sources(False, [tmp_path]), None, r"holds no \.py file"),
        (Sources(False), None, "No source gave a snippet"),
    ]:
        with pytest.raises(InputError, match=cause):
            build(tmp_path / "out", sources, corrections)
    assert list(tmp_path.glob("out/*")) == []


def test_a_template_outranks_the_analysers_but_its_twin_must_be_clean():
    flagged = rules.verdict([rules.Message("ruff", "S307", "", 1, "eval")])
    defect = Sample("eval(x)", TEMPLATES, "t", "", label="Logical Error")
    twin = replace(defect, label=CORRECT_CODE)
    assert [labelling.labelled(one, flagged, {}).label for one in (defect, twin)] == ["Logical Error", "set aside"]
    [row] = labelling.agreement([defect] * 3, [flagged, rules.verdict([]), rules.verdict([])])
    assert (row.samples, row.same_class, row.no_defect, row.another_class) == (3, 0, 2, 1)


@pytest.mark.parametrize(
    ("judged", "tool", "rule", "label"),
    [
        ("Runtime Error", "python", "does-not-compile", "Syntax Error"),
        ("Runtime Error", "ruff", "B006", "Runtime Error"),
        (CORRECT_CODE, "ruff", "S307", "Security Issue"),
        (CORRECT_CODE, "ruff", "B018", CORRECT_CODE),
    ],
)
def test_a_judges_verdict_yields_only_to_an_earlier_class(judged, tool, rule, label):
    verdict = rules.verdict([rules.Message(tool, rule, "", 1, "")])
    assert labelling.labelled(Sample("", STARTER, "", "", label=judged), verdict, {}).label == label


@given(st.lists(st.tuples(st.integers(0, 59), st.integers(0, 3), st.sampled_from("AB")), max_size=8))
def test_duplicates_are_those_that_comparing_every_pair_finds(edits):
    words = [f"w{number}" for number in range(60)]
    samples = [
        Sample(" ".join(words[:at] + words[at + count :]), "", "", "", label=label) for at, count, label in edits
    ]
    runs = [{tuple(lex(one.code)[i : i + 3]) for i in range(len(lex(one.code)))} for one in samples]
    kept = []
    for i, one in enumerate(samples):
        if not any(
            one.code == samples[k].code
            or (one.label == samples[k].label and len(runs[i] & runs[k]) >= 0.9 * len(runs[i] | runs[k]))
            for k in kept
        ):
            kept.append(i)
    assert set(cleaning.duplicates(samples)) == set(range(len(samples))) - set(kept)


def test_the_shipped_corpus_is_what_the_templates_and_the_starter_corpus_give():
    dataset = load("defects")
    samples = generate()
    generated = {cleaning.tidied(Sample(one.code, TEMPLATES, "", "")).code: one.label for one in samples}
    assert len(dataset.frame) >= 3_500
    assert (dataset.taxonomy, dataset.synthetic, set(dataset.frame["label"])) == (DEFECTS, True, set(DEFECTS.leaves))
    by_source = dict(list(dataset.frame.groupby("source")))
    assert dict(by_source[TEMPLATES][["code", "label"]].to_numpy()).items() <= generated.items()
    judged = [cleaning.tidied(one).code for one in from_starter()]
    assert set(by_source[STARTER]["code"]) <= set(judged)
    assert [funnel.acquired for funnel in read_record(dataset.folder).funnels] == [len(samples), len(judged)]


@pytest.fixture(scope="module")
def baseline():
    dataset = load("defects")
    frame = dataset.frame[dataset.frame["source"] == TEMPLATES].iloc[::15].reset_index(drop=True)
    frame["source"] = frame["group"].factorize()[0].take(frame.index) % 3
    frame["source"] = frame["source"].map({0: TEMPLATES, 1: "second", 2: "third"}).astype(object)
    return run_baseline(replace(dataset, table=frame))


def test_the_report_compares_recipes_splits_and_sources(baseline):
    sections = {section.title: section for section in baseline.results.sections}
    overall, by_source = sections["The study's recipe beside ours"].tables
    scores = {row[:2]: row[3] for row in overall.rows}
    assert scores["grouped", "misstep"] > 0.8 > scores["grouped", "Default TF-IDF + XGBoost"]
    assert (len(scores), len(by_source.rows)) == (4, 12)
    assert ("second", "templates and third") in [row[:2] for row in sections["Unseen sources"].tables[0].rows]
    page = render_page(baseline.results)
    for words in ("agreement with linters and templates", "set aside", "From acquired to final", "Label quality"):
        assert words in page


@pytest.mark.parametrize(
    ("code", "label", "line", "words"),
    [
        ("x = 1\nif x > 0\n    print(x)\n", "Syntax Error", 2, "colon"),
        ("x = 1\nprint x\n", "Compatibility Issue", 2, "Python 2"),
        ("import ftplib\nhost = ftplib.FTP(name)\n", "Security Issue", 2, "unencrypted"),
        ("def f(a, b):\n    return a / b\nf(1, 0)\n", "Runtime Error", 2, "zero"),
        ("def f(a):\n    return [x * 2 for x in a]\n", CORRECT_CODE, None, ""),
    ],
)
def test_the_model_gives_the_line_and_the_reason(baseline, code, label, line, words):
    [found] = diagnose(baseline.models["static"], [code])
    assert (found.label, found.line) == (label, line)
    assert words in (found.reason or "")

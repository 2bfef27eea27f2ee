import json
import re
import statistics
import subprocess
import sys
import warnings
from collections import Counter, defaultdict

import pytest

from misstep.features.program.lexer import lex
from misstep.features.program.program import Program
from misstep.pipelines.corpus.defects.generator import generate
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS


@pytest.fixture(scope="module")
def samples():
    return generate()


def labelled(samples, label):
    return [sample for sample in samples if sample.label == label]


def save(samples, folder):
    for number, sample in enumerate(samples):
        (folder / f"sample{number}.py").write_text(sample.code, encoding="utf-8")


def lint(*arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, encoding="utf-8", check=False)
    return json.loads(done.stdout)


def test_the_seed_alone_decides_the_samples(samples):
    assert generate(0) == samples
    shared = {sample.code for sample in generate(1)} & {sample.code for sample in samples}
    assert len(shared) < len(samples) / 20


def test_every_class_has_many_templates_and_each_has_twins(samples):
    labels = defaultdict(set)
    for sample in samples:
        labels[sample.group].add(sample.label)
    assert all(len(found) == 2 and CORRECT_CODE in found for found in labels.values())
    templates = Counter(label for found in labels.values() for label in found)
    assert set(templates) == set(DEFECTS.leaves)
    assert min(templates.values()) >= 40
    assert 0.3 < len(labelled(samples, CORRECT_CODE)) / len(samples) < 0.4


def test_samples_differ_in_more_than_names_and_literals(samples):
    assert len({sample.code for sample in samples}) == len(samples)
    assert len({tuple(kind for kind, _ in lex(sample.code)) for sample in samples}) >= 5_800


def test_no_notation_is_left_and_no_word_gives_the_answer_away(samples):
    telltale = re.compile(r"[$«»→‹›¦\0]|^ *=> |unsafe|insecure|\bbug|wrong|broken|\bslow|fixme|legacy", re.I | re.M)
    assert [sample for sample in samples if telltale.search(sample.code)] == []


def test_a_defect_has_a_line_of_code_and_a_twin_has_none(samples):
    for sample in samples:
        if sample.label == CORRECT_CODE:
            assert sample.line is None
        else:
            assert sample.code.split("\n")[sample.line - 1].strip(), sample


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("security/eval-of-argument", "eval("),
        ("compatibility/xrange-loop", "xrange("),
        ("compatibility/urlparse", "from urlparse"),
    ],
)
def test_the_line_follows_the_defect_into_its_surroundings(samples, template, text):
    defects = [sample for sample in samples if sample.group == template and sample.line]
    assert len({sample.line for sample in defects}) > 1
    assert all(text in sample.code.split("\n")[sample.line - 1] for sample in defects)


def test_only_syntax_errors_and_python_2_fail_to_compile(samples):
    for sample in samples:
        if sample.label != "Compatibility Issue":
            assert (Program(sample.code).failure is not None) == (sample.label == "Syntax Error"), sample


def test_python_2_is_compatibility_and_never_a_syntax_error(samples):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        driver = pytest.importorskip("lib2to3.pgen2.driver", reason="Python 3.13 has no Python 2 grammar")
        from lib2to3 import pygram, pytree
        from lib2to3.pgen2.parse import ParseError
        from lib2to3.pgen2.tokenize import TokenError

    def fits_grammar(code):
        try:
            driver.Driver(pygram.python_grammar, convert=pytree.convert).parse_string(code)
        except (ParseError, TokenError, IndentationError):
            return False
        return True

    # Python 2 refused these too, but after parsing.
    refused_later = re.compile("outside|not properly in loop|cannot assign|follows (keyword|default)|without a default")
    for sample in labelled(samples, "Syntax Error"):
        assert refused_later.search(Program(sample.code).failure.message) or not fits_grammar(sample.code), sample
    for sample in labelled(samples, "Compatibility Issue"):
        assert Program(sample.code).failure is None or fits_grammar(sample.code), sample


def test_neither_length_nor_style_gives_the_class_away(samples):
    assert min(sample.code.count("\n") for sample in samples) == 1
    assert max(sample.code.count("\n") for sample in samples) <= 40
    codes = [[sample.code for sample in labelled(samples, label)] for label in DEFECTS.leaves]
    lengths = [statistics.median(code.count("\n") for code in group) for group in codes]
    assert max(lengths) - min(lengths) <= 3
    for style in ('"""', "# ", "self", " -> ", "logger.", "try:"):
        shares = [statistics.mean(style in code for code in group) for group in codes]
        assert min(shares) > 0.03, style
        assert max(shares) - min(shares) < 0.12, style


def test_twins_are_clean_under_ruff(samples, tmp_path):
    pytest.importorskip("ruff")
    save(labelled(samples, CORRECT_CODE), tmp_path)
    # These flag any assert, any dice throw and any process started without a shell, all common in correct code.
    rules = ("--select=F,E9,S,B,PERF,PLE", "--ignore=S101,S311,S603,S607", "--target-version=py311")
    assert lint("ruff", "check", "--isolated", "--no-cache", "--output-format=json", *rules, tmp_path) == []


def test_a_twin_of_each_template_is_clean_under_pylint(samples, tmp_path):
    pytest.importorskip("pylint")
    # Inferring through numpy and pandas would take longer than all the other tests.
    options = ("--disable=import-error", "--ignored-modules=numpy,pandas", "--persistent=n", "--output-format=json")
    save({sample.group: sample for sample in labelled(samples, CORRECT_CODE)}.values(), tmp_path)
    assert lint("pylint", "-E", *options, *tmp_path.glob("*.py")) == []

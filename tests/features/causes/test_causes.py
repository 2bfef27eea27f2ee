"""The catalogue is consistent, its examples show their causes, and the analysers ask it only for what it holds."""

import ast
import re
import sys
from collections import Counter
from pathlib import Path
from string import Formatter

import pytest

import misstep.features
import misstep.pipelines
from misstep.features.causes.catalogue import CAUSES, advise
from misstep.features.causes.catalogue.advice import blanks_in
from misstep.features.causes.findings import Finding
from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.families.defects import Compatibility, Logic, Performance, Runtime, Security
from misstep.features.families.dry_run import DryRun
from misstep.features.families.flow import Flow
from misstep.features.families.parsing import ParseOutcome
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.features.repair.locating import explained
from misstep.features.repair.standard import standard_for

ANALYSERS = (ParseOutcome(), Flow(), DryRun(), Runtime(), Logic(), Performance(), Compatibility(), Security())


def submission_of(example):
    tests = (Case(example.stdin, example.call, example.expected),) if example.expected else ()
    return Submission(example.program, Exercise(reference=example.reference, examples=tests))


def findings_in(submission):
    for analyser in ANALYSERS:
        yield from analyser.measure(submission).findings
    for shown in DryRun().measure(submission).findings[:1]:
        finding = explained(
            submission, standard_for(submission, DEFAULT_ENGINE.engine(), shown), shown, [], search_for_fix=False
        ).finding
        yield finding
        if finding.mend:
            yield Finding(None, None, finding.mend.mistake)


@pytest.mark.parametrize("cause", CAUSES, ids=lambda cause: cause.id)
def test_an_example_shows_its_cause(cause):
    if cause.id == "except-comma" and sys.version_info >= (3, 14):
        pytest.skip("`except A, B:` compiles from Python 3.14")
    assert cause.id in (found.cause for found in findings_in(submission_of(cause.example)))


@pytest.mark.parametrize("cause", CAUSES, ids=lambda cause: cause.id)
def test_flow_and_the_dry_run_name_one_exception_alike(cause):
    submission = submission_of(cause.example)
    raised = {(found.exception, found.line): found.cause for found in DryRun().measure(submission).findings}
    for found in Flow().measure(submission).findings:
        if found.exception:
            assert raised.pop((found.exception, found.line), found.cause) == found.cause  # a line raises only once


def test_a_hint_about_a_run_is_a_question_unless_the_code_proves_it():
    catalogue = misstep.features.causes.catalogue
    topics = (catalogue.containers, catalogue.control, catalogue.input_output, catalogue.logic, catalogue.values)
    wordings = [text for topic in topics for one in topic.CAUSES for text in (one.message, *one.variants.values())]
    orders = re.compile(r": (?:check|use|convert|make|give|test|handle|remove|add|start|move|put) (?!.*\?$)")
    assert list(filter(orders.search, wordings)) == []


def test_each_id_is_used_once():
    names = Counter(cause.id for cause in CAUSES)
    assert [name for name, uses in names.items() if uses > 1 or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name)] == []


def test_a_model_column_is_named_after_the_cause_and_its_variant():
    measurement = Flow().measure(Submission("a = [1]\nprint(totla, a[2])"))
    assert [found.cause for found in measurement.findings] == ["undefined-name", "index-out-of-range"]
    columns = {name for name in measurement if name.startswith("cause ")}
    assert columns == {"cause undefined-name", "cause index-out-of-range/index-past-end"}


@pytest.mark.parametrize("request_", [("overflow-error",), ("missing-key", "no-such-variant"), ("missing-key",)])
def test_an_unknown_id_or_variant_or_a_missing_value_is_refused(request_):
    with pytest.raises(KeyError):
        advise(*request_)


def test_no_wording_in_the_catalogue_lets_a_hidden_value_through():
    for cause in CAUSES:
        for variant, wording in {"": cause.message, **cause.variants}.items():
            for value in ("'quince'", "86420", "`quince`"):
                advice = advise(cause.id, variant, **dict.fromkeys(blanks_in(wording), value))
                said = advice.with_remark("; here `item` is 'quince'").without_values("item = 86420").message
                assert said
                assert not re.search("quince|86420", said), wording


def test_hiding_values_keeps_the_students_own_code():
    advice = advise("missing-key", key="'quince'", what="`prices`").without_values("prices = {}")
    assert advice.message.startswith("looks for the key … in `prices`")


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def calls_of_advise():
    for package in (misstep.features, misstep.pipelines):
        for path in Path(package.__file__).parent.rglob("*.py"):
            if "advise(" in (source := path.read_text(encoding="utf-8")):
                for node in ast.walk(ast.parse(source)):
                    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "advise":
                        yield node


def test_every_literal_request_for_advice_can_be_met():
    """This reaches the rare paths that no example takes."""
    checked = 0
    for call in calls_of_advise():
        fields = {keyword.arg: "x" for keyword in call.keywords}
        for check in literals(call.args[0]) if None not in fields else ():
            for variant in literals(call.args[1]) if len(call.args) > 1 else [""]:
                assert advise(check, variant, **fields).message
                checked += 1
    assert checked > 100


def test_every_field_of_a_message_is_named():
    templates = [template for cause in CAUSES for template in (cause.message, *cause.variants.values())]
    fields = {field for template in templates for _, field, _, _ in Formatter().parse(template) if field is not None}
    assert [field for field in fields if not field.isidentifier()] == []

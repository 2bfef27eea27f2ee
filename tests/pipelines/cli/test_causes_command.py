import pytest
from typer.testing import CliRunner

from misstep.features.causes.catalogue import CAUSES
from misstep.pipelines import InputError
from misstep.pipelines.cli.main import app


def causes(*arguments):
    return CliRunner().invoke(app, ["causes", *arguments], catch_exceptions=False).stdout


def test_every_cause_is_listed_once_under_its_concept():
    groups = [group.splitlines() for group in causes().split("\n\n")]
    listed = [(concept, line.split()[0]) for concept, *lines in groups for line in lines]
    assert sorted(listed) == sorted((cause.concept, cause.id) for cause in CAUSES)
    assert len(groups) == len({cause.concept for cause in CAUSES})


def test_a_cause_is_shown_with_its_example():
    shown = causes("index-out-of-range")
    assert shown.startswith("index-out-of-range (lists and indexes)")
    assert "print(a[2])" in shown


def test_an_unknown_id_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean missing-colon"):
        causes("mising-colon")

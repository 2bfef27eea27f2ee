import re

import pytest
from typer.testing import CliRunner

from misstep.pipelines.cli.main import app

COMMANDS = ["", "baseline", "train", "predict", "label", "overview", "score", "causes", "corpus", "corpus defects"]


def help_of(command):
    done = CliRunner().invoke(app, [*command.split(), "--help"], prog_name="misstep")
    assert done.exit_code == 0, done.output
    return " ".join(done.output.split())


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_no_python_type(command):
    shown = help_of(command)
    assert "--help Show this message and exit." in shown
    assert re.findall(r"[<{]\S+|\[\[|None|False", shown) == []


def test_help_gives_arguments_choices_and_defaults():
    assert "Usage: misstep baseline [OPTIONS] [DATA] " in help_of("baseline")
    assert "--evidence static|dry-run|judged What a model may see." in help_of("baseline")
    assert "--split problem|student|official|random What to keep on one side. [default: problem]" in help_of("baseline")
    assert "--model FILE.joblib Where to save the model. Required." in help_of("train")


def test_no_command_gives_the_help():
    assert "Commands:" in CliRunner().invoke(app, []).output

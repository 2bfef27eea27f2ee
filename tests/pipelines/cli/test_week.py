"""The example course and the command with which docs/courses.md opens."""

import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from misstep.features.program.errors import InputError
from misstep.pipelines.cli.main import app
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.support import progress

DOCS = Path(__file__).parents[3] / "docs"
SHOWN = [line.strip() for line in (DOCS / "courses.md").read_text("utf-8").splitlines() if line.startswith("    ")]


@pytest.fixture
def week(tmp_path, monkeypatch):
    """Runs the command, and gives what it said and the students' programs that it judged."""
    shutil.copytree(
        DOCS / "example-course", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.csv", "*.html")
    )
    monkeypatch.chdir(tmp_path)
    judged, verdict = [], Labeller._verdict

    def recording(self, program, tests):
        if program.source in programs("download"):
            judged.append(program.source)
        return verdict(self, program, tests)

    def run():
        judged.clear()
        command = next(line for line in SHOWN if line.startswith("misstep"))
        return CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False).stderr, sorted(judged)

    # A fix may turn one student's program into another's, and is judged to check it.
    monkeypatch.setattr("misstep.pipelines.overview.explaining._known_failures", lambda *_: {})
    monkeypatch.setattr(Labeller, "_verdict", recording)
    yield run
    progress.show(False)


def programs(folder):
    return sorted({path.read_text() for path in Path(folder).rglob("*.py")})


def test_one_command_does_the_week_and_then_only_the_late_work(week):
    said, judged = week()
    assert judged == programs("download")
    assert "fare_final.py" in said
    rows = Path("marks.csv").read_text().splitlines()
    assert len(rows) == 12 and {line for line in SHOWN if line.count(",") == 7} < set(rows)
    first, second, _, fourth = sorted(Path("pages").iterdir())
    written, before = first.stat().st_mtime_ns, fourth.read_bytes()

    edited = second.read_text("utf-8").replace("<main>", "<main>See me.")
    second.write_text(edited, "utf-8")
    Path("pages/notes.txt").write_text("mine")
    shutil.copytree("late", "download", dirs_exist_ok=True)
    said, judged = week()
    assert judged == programs("late")
    assert "New pages: Student 5." in said and "Pages that changed: Student 4." in said
    assert "Marks changed for: Student 4, Student 5." in said and "move it to get the page: Student 2." in said
    assert first.stat().st_mtime_ns == written and fourth.read_bytes() != before
    assert (second.read_text("utf-8"), Path("pages/notes.txt").read_text()) == (edited, "mine")

    Path("exercises/average/zero.in").write_text("0")
    assert len(week()[1]) == 5


@pytest.mark.parametrize("name", ["class.html", "marks.csv", "pages/notes.txt"])
def test_someone_elses_file_stops_the_command_before_it_begins(week, name):
    Path("pages").mkdir(exist_ok=True)
    Path(name).write_text("mine")
    with pytest.raises(InputError, match="misstep"):
        week()
    assert Path(name).read_text() == "mine"

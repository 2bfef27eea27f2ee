"""What students write stays text in a terminal, and their names survive any locale."""

import os
import sys
import unicodedata

import pytest
from command import misstep

from misstep.pipelines.support.progress import printable

FORGED = "x\nforged.py: No Error (99%)\r\x1b[2K\x85\u2028\u202e\u200f"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX file names and locales")


def test_no_character_breaks_a_line_or_turns_the_writing_round():
    shown = printable("".join(map(chr, range(0x10000))))
    assert len(shown.splitlines()) == 1
    assert {letter for letter in shown if unicodedata.category(letter) in ("Cc", "Cs")} == {"\t"}
    directions = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    assert directions.isdisjoint(map(unicodedata.bidirectional, shown))
    assert printable("Zoë 李明 שרה") == "Zoë 李明 שרה"


@posix_only
def test_neither_a_message_nor_a_file_name_forges_a_line(tmp_path):
    (tmp_path / "message.py").write_text(f"raise ValueError({FORGED!r})", encoding="utf-8")
    (tmp_path / f"{FORGED}.py").write_text("print(x)")
    (tmp_path / f"{FORGED}.ipynb").write_text("not a notebook")
    done = misstep("predict", tmp_path)
    assert len([line for line in done.stdout.splitlines() if not line.startswith("  ")]) == 2
    assert "forged" in done.stderr
    for line in (done.stdout + done.stderr).splitlines():
        assert line.isprintable() and not line.startswith("forged")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere file names do not follow the locale")
def test_an_ascii_locale_garbles_no_name_path_or_option(tmp_path):
    (tmp_path / "Übung.csv").write_text("student,Lösung\nZoë Sá,print(größe)\n", encoding="utf-8")
    options = ("--column", "code=Lösung", "--feedback", "Rückmeldung")
    done = misstep("overview", "Übung.csv", *options, cwd=tmp_path, env=ASCII_LOCALE)
    assert done.stdout == "Rückmeldung\n", done.stderr
    assert "größe" in (tmp_path / "Rückmeldung" / "feedback-Zoë-Sá.html").read_text(encoding="utf-8")

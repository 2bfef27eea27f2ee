import pytest

from misstep.pipelines.evaluation.linting import linted_classes

pytest.importorskip("pylint")


def test_pylint_names_errors_and_obeys_nothing_of_the_students(tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for name in ("helper.py", "astroid.py", "pylint.py"):
        (tmp_path / name).write_text(trap)
    (tmp_path / "pylintrc").write_text(f"[MAIN]\ninit-hook={trap}\ndisable=all\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYLINTRC", str(tmp_path / "pylintrc"))
    expected = {
        f"import helper\nhelper.absent()\n{trap}": "No Error",
        "# pylint: skip-file\nprint(x)": "Name Error",
        "print(y)  # pylint: disable=all\ny = 1": "Name Error",
        "def f():\n    n += 1\n    return n": "Unbound Local Error",
        "# coding: ascii\ndef f(é):\n    return é\nf()\nprint(x)": "Type Error",
        " x = 1": "Indentation Error",
    }
    assert dict(zip(expected, linted_classes(list(expected)), strict=True)) == expected
    assert not (tmp_path / "ran").exists()

from pathlib import Path

import nbformat
from command import misstep
from nbclient import NotebookClient

from misstep.pipelines import load_data

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"


def printed_by(name, folder):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "outputs can show students' code"
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", ()))


def test_the_baseline_notebook(tmp_path):
    printed = printed_by("baseline.ipynb", tmp_path)
    assert "macro avg" in printed
    assert "Type Error\nline 2 joins text and a number" in printed


def test_the_error_analysis_notebook(tmp_path):
    rows = load_data("starter").frame
    rows = rows[rows["label"].isin(["No Error", "Logic Error"])].assign(errors="")[::8]
    rows.to_csv(tmp_path / "starter.csv", index=False)
    assert misstep("baseline", "starter.csv", "--evidence", "static", cwd=tmp_path).returncode == 0
    (tmp_path / "notebooks").mkdir()
    printed = printed_by("error-analysis.ipynb", tmp_path / "notebooks")
    assert "static: macro F1 0." in printed
    assert printed.count("--- ") == 3

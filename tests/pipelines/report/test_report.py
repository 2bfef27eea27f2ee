from dataclasses import replace
from pathlib import Path

import pytest
from browser import printed_text, squeezed, unfold

from misstep.pipelines.evaluation.metrics_file import read_metrics
from misstep.pipelines.evaluation.results import Misclassification, ResultTable, Section
from misstep.pipelines.report import render_page, report_files

pytestmark = pytest.mark.xdist_group("report")

MARKUP = '</code></pre><script>document.title = "ran"</script><img src=x> {{ 7 * 7 }} $x_$'


@pytest.fixture(scope="module")
def results():
    stored = read_metrics(Path(__file__).parents[1] / "evaluation" / "metrics-format-1.json")
    mistake = Misclassification(
        MARKUP, MARKUP, "No Error", "Logic Error", 0.99, f"{MARKUP}\r\n\u202e\ud800{'x' * 9000}"
    )
    first, *others = stored.models
    return replace(
        stored,
        data=replace(stored.data, name="R&D_100%", synthetic=True, notes=(MARKUP,)),
        models=(replace(first, mistakes=(mistake,), importances={MARKUP: 1.0}), *others),
        sections=(
            Section(f"Funnel {MARKUP}", "", (ResultTable("Kept", ("Source", "Rows", "Share"), (("web", 1200, 0.5),)),)),
        ),
    )


@pytest.fixture(scope="module")
def files(results):
    return report_files(results)


@pytest.fixture(scope="module")
def opened(files, open_page):
    """The report with every part unfolded."""
    return unfold(open_page(files["index.html"]))


def test_the_page_stands_alone(opened):
    widths = opened.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 2 * 3 + 3 and all(widths)
    assert opened.locator("nav a").all_inner_texts() == opened.locator("h2").all_inner_texts()


def test_print_loses_nothing(files, open_page):
    page = open_page(files["index.html"])
    closed = page.locator("details:not([open])").count()
    printed = printed_text(page)
    assert closed and page.locator("details:not([open])").count() == closed
    rows = unfold(page).locator(".matrix tbody tr, h3").all_inner_texts()
    assert [row for row in rows if squeezed(row) not in printed] == []


def test_students_code_stays_text(opened):
    page = opened
    assert page.locator("script").count() == 1
    assert page.locator("pre").first.inner_text().startswith(f"{MARKUP}\n‹U+202E›‹U+D800›")
    assert page.locator("pre").first.inner_text().endswith("more characters")


def test_the_page_shows_the_results_figures(opened, results):
    page = opened
    static, judged = page.locator(".headline tbody tr").all_inner_texts()
    assert f"{100 * results.models[0].finest.macro_f1.value:.1f}" in static
    assert "reads the answer" in judged and "reads the answer" not in static
    assert "synthetic" in page.locator("h1").inner_text()
    cells = page.locator(".matrix").first.locator("td").all_inner_texts()
    assert list(map(int, cells)) == [rows for row in results.models[0].finest.confusion for rows in row]
    assert page.locator("table", has_text="Kept").locator("td").all_inner_texts() == ["web", "1,200", "50.0"]


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_the_screen(opened, width):
    page = opened
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_no_table_is_cut_off_on_a_desktop(opened):
    page = opened
    page.set_viewport_size({"width": 1280, "height": 800})
    cut = "parts => parts.filter(part => part.scrollWidth > part.clientWidth).map(part => part.innerText)"
    assert page.locator(".scroll").evaluate_all(cut) == []


def test_the_same_results_give_the_same_page(results, files):
    assert render_page(results) == files["index.html"]


def test_the_headline_tables_say_where_they_came_from(results, files):
    rows = {(row["model"], row["measure"]): row for row in files["headline.csv"].to_dict("records")}
    row = rows["static", "Task C macro F1"]
    assert float(row["percent"]) == pytest.approx(100 * results.models[0].finest.macro_f1.value, abs=0.05)
    assert (row["data"], row["command"], row["hardware"]) == (
        "R&D_100% (synthetic)",
        results.run.command,
        results.run.hardware,
    )
    latex = files["headline.tex"]
    assert f"Task C macro F1 & {row['percent']} [{row['low']}, {row['high']}] & " in latex
    assert r"R\&D\_100\% (synthetic)" in latex and "-{}-evidence" in latex and "judged (reads the answer)" in latex

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from browser import PHONE, printed_text, squeezed, unfold

from misstep.pipelines.evaluation.metrics import score_model
from misstep.pipelines.evaluation.metrics_file import read_metrics
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.published import PYMETA_CHECKS, PYMETA_SCORES
from misstep.pipelines.evaluation.results import Misclassification, PartScores, Quoted, ResultTable, Section
from misstep.pipelines.model.taxonomy import PYMETA
from misstep.pipelines.report import render_page, report_files

pytestmark = pytest.mark.xdist_group("report")

MARKUP = '</code></pre><script>document.title = "ran"</script><img src=x> {{ 7 * 7 }} $x_$'
STORED = Path(__file__).parents[1] / "evaluation" / "metrics-format-1.json"
CONFUSED = [("No Error", "Logic Error"), ("No Error", "Tab Error"), ("Key Error", "Other Errors")]


@pytest.fixture(scope="module")
def results():
    stored = read_metrics(STORED)
    first, *others = stored.models
    code = f"{MARKUP}\n\u202e\ud800{'x' * 9000}"
    quoted = Quoted(code, f"Task {MARKUP}", f"Judge {MARKUP}", f"Reason {MARKUP}", False, 1, "3 4", "seven", "twelve")
    mistakes = tuple(Misclassification(MARKUP, MARKUP, *pair, 0.99, quoted) for pair in CONFUSED)
    problems = tuple(PartScores(f"{'q' * 30}{n}", 20, 20 - n, n / 20, CONFUSED[0], 2) for n in range(20))
    rows = pd.DataFrame([*CONFUSED, *((leaf, leaf) for leaf in PYMETA.leaves)] * 1234, columns=["label", "predicted"])
    rows = rows.assign(group=rows.index % 9, source="")
    levels = score_model(Predictions("static", PYMETA, rows)).levels
    first = replace(first, levels=levels, mistakes=mistakes, importances={MARKUP: 1.0}, by_problem=problems)
    return replace(
        stored,
        data=replace(stored.data, name="R&D_100%", synthetic=True, notes=(MARKUP,)),
        models=(first, *others),
        published=PYMETA_SCORES,
        published_checks=PYMETA_CHECKS,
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
    assert len(widths) == 3 and all(widths)
    assert opened.locator("nav a").all_inner_texts() == opened.locator("h2").all_inner_texts()


def test_print_loses_nothing(files, open_page):
    page = open_page(files["index.html"])
    closed = page.locator("details:not([open])").count()
    printed = printed_text(page)
    assert closed and page.locator("details:not([open])").count() == closed
    rows = (
        unfold(page)
        .locator("tbody tr, h3, summary, .example dd, .example p, .statement, .listing mark")
        .all_inner_texts()
    )
    assert [row for row in rows if squeezed(row) not in printed] == []


def test_students_code_stays_text(opened):
    page = opened
    assert page.locator("script").count() == 1
    first, second = page.locator(".listing").first.locator("code > *").all_text_contents()
    assert first == f"1{MARKUP}\n" and second.startswith("2‹U+202E›‹U+D800›") and second.endswith("more characters\n")


@pytest.mark.parametrize("width", [PHONE, 1280])
def test_a_cell_leads_to_its_programs_by_keyboard(files, open_page, width):
    page = open_page(files["index.html"], width)
    cell = page.locator(".matrix").first.get_by_title("Labelled Key Error, predicted Other Errors")
    cell.focus()
    page.keyboard.press("Enter")
    reached = page.locator(".confusion[open]")
    reached.wait_for()
    assert page.evaluate("document.activeElement.innerText").startswith("Labelled Key Error, predicted Other Errors")
    shown = reached.inner_text()
    assert all(text in shown for text in ("1,234 rows", "Task <", "Judge <", "Reason <", "3 4", "seven", "twelve"))
    box = reached.locator("mark").bounding_box()
    assert box["x"] + box["width"] <= width


def test_a_coarser_cell_leads_to_the_confusions_within_it(files, open_page):
    page = open_page(files["index.html"])
    page.get_by_title("Labelled No Error, predicted Error", exact=True).click()
    page.locator(".confusion[open]").get_by_role("link", name="Tab Error").click()
    page.locator(".confusion[open] .example").wait_for()


def test_every_link_has_its_target(opened):
    lost = "links => links.map(link => link.hash).filter(hash => !document.getElementById(hash.slice(1)))"
    assert opened.locator("a[href]").evaluate_all(lost) == []


def test_the_metrics_of_format_1_render_as_they_are():
    assert "Class by class" in render_page(read_metrics(STORED))


def test_the_page_shows_the_results_figures(opened, results):
    page = opened
    static, judged = page.locator(".headline tbody tr").all_inner_texts()
    assert f"{100 * results.models[0].finest.macro_f1.value:.1f}" in static
    assert "reads the answer" in judged and "reads the answer" not in static
    assert "synthetic" in page.locator("h1").inner_text()
    cells = page.locator(".matrix").first.locator("td").all_inner_texts()
    assert [int(cell.replace(",", "") or 0) for cell in cells] == [
        rows for row in results.models[0].finest.confusion for rows in row
    ]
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

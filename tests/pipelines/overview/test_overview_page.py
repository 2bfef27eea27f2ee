"""The lecturer's and the students' pages, as the command writes them, in a real browser."""

import pytest
from browser import DESK, PHONE, printed_text, squeezed, unfold
from command import misstep
from playwright.sync_api import expect

from misstep.pipelines.overview.feedback import feedback_of
from misstep.pipelines.overview.students import address_of
from misstep.pipelines.overview.summary import summarise
from misstep.pipelines.report import overview as pages

pytestmark = pytest.mark.xdist_group("overview")

MARKUP = '</code></pre><script>document.title = "ran"</script><img src=x> {{ 7 * 7 }}'
INDEXES = "def shortest(words):\n    first = words[0]\n    return min(map(len, words))\n"
RIGHT = "def shortest(words):\n    return min(map(len, words), default=None)"
LONG_LINE = "print(int(input()) // 0 + " + " + ".join(f"len('part{n}')" for n in range(7)) + ")"
ROWS = [
    *({"student": name, "problem": "q1", "code": INDEXES} for name in ("Ada Arbor", "Zoë Sá", "Cy Cedar")),
    {"student": "Ada Arbor", "problem": "q1", "code": RIGHT},
    {"student": "Zoë Sá", "problem": "q2", "code": "if True:\n        x = 1\n\ty = 2"},
    {"student": "Zoë Sá", "problem": "q2", "code": LONG_LINE},
    {"student": "Cy Cedar", "problem": "q2", "code": f"print({MARKUP!r} + 'x' * 500)"},
    {"student": "Cy Cedar", "problem": MARKUP, "code": f"{MARKUP}\u202e{'x' * 900}", "statement": f"`a` {MARKUP}"},
]
CUT_OFF = """() => [...document.querySelectorAll('pre, mark, summary, dd')]
    .filter(part => part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().right > innerWidth)
    .map(part => part.innerText)"""


@pytest.fixture(scope="module")
def written(course_folder, tmp_path_factory):
    folder, out = course_folder(ROWS), tmp_path_factory.mktemp("out")
    outputs = ("--out", out / "class.html", "--feedback", out / "pages #1", "--names", "--marks", out / "marks.csv")
    done = misstep("overview", folder, *outputs, env={"PYTHONHASHSEED": "1"})
    assert done.returncode == 0 and str(out / "class.html") in done.stdout, done.stderr
    return folder, out / "class.html", out / "pages #1" / "feedback-Zoë-Sá.html"


@pytest.fixture(scope="module")
def assessed(written, course_of):
    return course_of(written[0], with_marks=True)


@pytest.fixture
def lecturers(written, open_page):
    with open_page(written[1]) as page:
        yield page


def test_the_first_screen_leads_to_the_commonest_mistake_every_time(lecturers):
    first = lecturers.locator(".commonest tbody tr").first
    assert first.locator("th, td").all_inner_texts() == [
        "Index out of range, on test 3 (shortest([])) IndexError",
        "shortest (q1)",
        "3 of 3",
        "2",
    ]
    assert first.bounding_box()["y"] < 720
    for _ in range(2):
        lecturers.evaluate("document.querySelectorAll('details').forEach(part => part.open = false)")
        first.locator("a").first.press("Enter")
        expect(lecturers.locator(":target mark")).to_be_in_viewport()
        expect(lecturers.locator(":target mark")).to_contain_text("first = words[0]")
        expect(lecturers.locator(":target > summary")).to_be_focused()


def test_an_address_opens_its_closed_target(written, open_page):
    expect(open_page(written[1], anchor="#p1-1").locator(":target pre").first).to_be_in_viewport()


def test_a_concept_leads_to_its_mistakes_and_students(lecturers):
    concept = lecturers.locator(".concept", has_text="Lists and indexes")
    concept.locator("summary").press("Enter")
    assert concept.locator("a").all_inner_texts() == ["Index out of range", "Cy Cedar", "Zoë Sá", "Ada Arbor"]
    concept.get_by_text("Ada Arbor").click()
    expect(lecturers.locator(".student:visible")).to_contain_text("2 attempts: Index out of range → Passed")


def test_the_grid_leads_to_a_students_present_mistake_and_own_page(lecturers):
    assert lecturers.locator(".grid tbody th").all_inner_texts() == ["Cy Cedar", "Zoë Sá", "Ada Arbor"]
    lecturers.locator(".grid tr", has_text="Zoë").get_by_text("✗2").click()
    expect(lecturers.locator(":target")).to_be_in_viewport()
    expect(lecturers.locator(":target")).to_contain_text("ZeroDivisionError")
    expect(lecturers.locator(":target")).to_contain_text("0 of 3 tests passed, 0 of 3 points")
    lecturers.locator(".student:visible").get_by_text("Their own page").click()
    expect(lecturers.locator("h1")).to_have_text("Feedback for Zoë Sá")


def test_search_finds_students_and_mistakes_by_keyboard(lecturers):
    lecturers.get_by_role("searchbox").fill("no such thing")
    expect(lecturers.get_by_role("status")).to_have_text("Nothing found.")
    lecturers.get_by_role("searchbox").fill("zerodivision")
    expect(lecturers.locator("#found a")).to_have_text(["Mistake: Division by zero, in q2", "Zoë Sá"])
    lecturers.get_by_role("searchbox").fill("sa zoe")
    lecturers.keyboard.press("Enter")
    expect(lecturers.locator(".student:visible h3")).to_have_text("Zoë Sá")
    expect(lecturers.locator(".student:visible")).to_be_focused()


def test_code_stays_text_and_every_link_has_a_target(lecturers):
    assert (lecturers.locator("script").count(), lecturers.locator("img").count()) == (1, 0)
    assert any(f"{MARKUP}‹U+202E›" in text for text in lecturers.locator("pre").all_text_contents())
    assert lecturers.evaluate("[...document.links].filter(a => a.hash && !document.querySelector(a.hash)).length") == 0


@pytest.mark.parametrize(("which", "anchor"), [(1, "#s0"), (2, "")])
def test_nothing_is_cut_off(written, open_page, which, anchor):
    page = unfold(open_page(written[which], anchor=anchor))
    for width in (DESK, PHONE):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CUT_OFF) == []
    expect(page.locator("mark", has_text="y = 2").get_by_text("→")).to_be_visible()  # the tab of a TabError


@pytest.mark.parametrize(("which", "scripts"), [(1, True), (2, False)])
def test_print_loses_nothing(written, open_page, which, scripts):
    page = open_page(written[which], scripts=scripts)
    printed = printed_text(page)
    parts = page.locator("h2, h3, h4, .listing code > *, .who, .student p:has(a[href^='#p'])").all_text_contents()
    plain = [part for part in parts if part.isascii() and len(part) < 200]  # a PDF's signs depend on the fonts
    assert len(plain) > 5 and [part for part in plain if squeezed(part) not in printed] == []


def test_a_large_page_builds_its_parts_when_they_are_wanted(assessed, open_page, monkeypatch):
    monkeypatch.setattr(pages, "_LARGE_COURSE", 0)
    page = open_page(pages.render_overview(summarise(assessed, "a model", names=True)))
    assert page.locator("article").count() == 0
    page.locator(".grid tr", has_text="Zoë").get_by_text("✗2").click()
    expect(page.locator("#s1-1 mark")).to_be_in_viewport()
    page.locator("#p1 > summary").click()
    page.locator("#p1-1 > summary").click()
    expect(page.locator("#p1-1 mark")).to_be_visible()
    assert squeezed("2 attempts: Index out of range") in printed_text(page)
    assert page.locator("img").count() == 0


def test_without_names_the_page_neither_names_nor_links_a_student(assessed):
    addresses = dict.fromkeys(assessed.dataset.column("student"), "feedback-Ada-Arbor.html")
    page = pages.render_overview(summarise(assessed, "a model", pages=addresses))
    assert "Student 3" in page and not any(word in page for word in ("Arbor", "Zoë", "Cedar", "feedback-"))


def test_every_run_writes_the_same_page(written, assessed):
    addresses = {own.key: address_of(written[2].with_name(own.file_name), written[1]) for own in feedback_of(assessed)}
    again = pages.render_overview(summarise(assessed, "a model", names=True, pages=addresses))
    assert written[1].read_text(encoding="utf-8").startswith(again)  # a comment follows, by which misstep knows it


def test_the_page_never_replaces_its_data(written):
    table = written[0] / "submissions.csv"
    done = misstep("overview", table, "--out", table)
    assert done.returncode == 2 and "one of the inputs" in done.stderr

import pytest
from browser import unfold
from command import misstep

pytestmark = pytest.mark.xdist_group("overview")

MARKUP = '</code></pre><script>document.title = "ran"</script><img src=x> {{ 7 * 7 }}'
INDEXES = "def shortest(words):\n    first = words[0]\n    return min(map(len, words))\n"
ROWS = [
    *({"student": f"s{n}", "problem": "q1", "code": INDEXES} for n in range(3)),
    {"student": "s0", "problem": "q1", "code": "def shortest(words):\n    return min(map(len, words), default=None)"},
    {"student": "s1", "problem": "q2", "code": f"print({MARKUP!r} + 'x' * 500)"},
    {"student": "s1", "problem": MARKUP, "code": f"{MARKUP}\u202e{'x' * 900}"},
]


@pytest.fixture(scope="module")
def written(course_folder):
    folder = course_folder(ROWS)
    done = misstep("overview", folder, "--out", folder / "class.html", env={"PYTHONHASHSEED": "1"})
    assert (done.returncode, done.stdout.strip()) == (0, str(folder / "class.html")), done.stderr
    return folder / "class.html"


@pytest.fixture(scope="module")
def opened(written, open_page):
    return unfold(open_page(written))


def test_a_link_opens_its_closed_target_every_time(written, open_page):
    page = open_page(written)
    link = page.locator(".commonest .what a").first
    target = page.locator(link.get_attribute("href"))
    for _ in range(2):
        target.evaluate("part => part.open = false")
        link.press("Enter")
        target.locator("pre").first.wait_for()


def test_the_first_screen_leads_to_the_commonest_mistake(opened):
    page = opened
    first = page.locator(".commonest tbody tr").first
    assert first.locator("td").all_inner_texts() == [
        "Fails test 3 on shortest([]): Index Error",
        "3 of 3",
        "2",
        "tested",
    ]
    assert page.locator("h2").first.inner_text() == "Concepts that most students are stuck on"
    assert page.locator(".concepts tbody th").first.inner_text() == "Lists and indexes"
    assert max(part.bounding_box()["y"] for part in (first, page.locator("a[href='#flags']"))) < 720
    first.locator(".what a").click()
    assert page.locator(":target mark").inner_text() == "2    first = words[0]"


def test_the_page_stands_alone_and_code_stays_text(opened, written):
    page = opened
    assert page.locator("script, img").count() == 1
    assert any(f"{MARKUP}‹U+202E›" in text for text in page.locator("pre").all_inner_texts())
    assert page.evaluate("[...document.links].filter(link => !document.querySelector(link.hash)).length") == 0


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_the_screen(opened, width):
    page = opened
    page.set_viewport_size({"width": width, "height": 720})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_every_run_writes_the_same_page(written, overview_of):
    from misstep.pipelines.report.overview import render_overview

    assert render_overview(overview_of(written.parent)) == written.read_text(encoding="utf-8")


def test_the_page_never_replaces_its_data(written):
    table = written.with_name("submissions.csv")
    done = misstep("overview", table, "--out", table)
    assert done.returncode == 2 and "one of the inputs" in done.stderr

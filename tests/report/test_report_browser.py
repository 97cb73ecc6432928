"""The page as a browser lays it out. These tests need Chromium on PATH, and skip without it."""

import base64
import io
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import report_cases as cases
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FEATURES = [f"a_long_name_without_any_place_to_break_it_{number:03}" for number in range(130)]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A report with a long and wide table of features, many of whose importances look alike when rounded."""
    report = cases.report_of(cases.works)
    relevance = report.relevance.iloc[[0] * 65 + [1] * 65].set_axis(FEATURES)
    relevance["importance"] = np.random.default_rng(0).normal(0, 1e-5, 130)
    relevance["missing"] = np.arange(130) % 3 / 4
    relevance.loc[FEATURES[-1], ["flags", "repeats"]] = ["redundant, mostly missing", FEATURES[0]]
    path = tmp_path_factory.mktemp("browser") / "report.html"
    replace(report, relevance=relevance).save(path)
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser, address):
    def opened(width, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.goto(address)
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def sort_by(page, title):
    """Click a header of the table of features, and return the names in their new order."""
    page.locator("#features-table th").filter(has_text=re.compile(f"^{title}$")).click()
    return page.locator("#features-table td:first-child").all_text_contents()


def test_numbers_sort_by_their_exact_value_in_both_directions(open_page):
    page = open_page(1280)
    ascending = [FEATURES[row] for row in np.random.default_rng(0).normal(0, 1e-5, 130).argsort()]
    assert sort_by(page, "importance") == ascending[::-1]
    assert sort_by(page, "importance") == ascending
    assert page.locator("th[aria-sort=ascending]").all_text_contents() == ["importance"]


def test_ties_do_not_depend_on_the_sort_before(open_page):
    page = open_page(1280)
    at_first = sort_by(page, "missing")
    sort_by(page, "importance")
    assert sort_by(page, "missing") == at_first == FEATURES[2::3] + FEATURES[1::3] + FEATURES[::3]


def test_no_table_is_cut_off_on_a_wide_screen(open_page):
    page = open_page(1280)
    hidden = page.locator(".scroll, html").evaluate_all("boxes => boxes.map(box => box.scrollWidth - box.clientWidth)")
    assert len(hidden) > 5
    assert max(hidden) == 0


CUT_NUMBERS = """async (box, distance) => {
  box.scrollTo(distance, 0);
  await new Promise(requestAnimationFrame);
  const left = box.querySelector("td").getBoundingClientRect().right;
  const right = box.getBoundingClientRect().right;
  return [...box.querySelectorAll("td.number")].filter((cell) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    const text = range.getBoundingClientRect();
    const crosses = (edge) => text.left < edge - 1 && text.right > edge + 1;
    return crosses(left) || crosses(right) || cell.scrollWidth > cell.clientWidth;
  }).map((cell) => cell.textContent);
}"""


def test_on_a_phone_numbers_stay_whole_and_names_stay_in_view(open_page):
    page = open_page(390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for box in page.locator(".scroll").all():
        at_rest = box.locator("td").first.bounding_box()["x"]
        for distance in (0, 55, 130, 1000):
            assert box.evaluate(CUT_NUMBERS, distance) == []
            assert box.locator("td").first.bounding_box()["x"] == pytest.approx(at_rest, abs=1)
    assert page.locator("#features-table .scroll").evaluate("box => box.scrollLeft") > 300


BROKEN_WORDS = """headers => headers.flatMap((header) => {
  const text = header.querySelector("button").firstChild;
  return [...text.data.matchAll(/[^ ]+/g)].filter((word) => {
    const range = document.createRange();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    return range.getClientRects().length > 1 || header.scrollWidth > header.clientWidth;
  }).map((word) => word[0]);
})"""


@pytest.mark.parametrize("width", [320, 390, 800])
def test_headers_keep_their_words_whole_and_a_table_that_scrolls_says_so(open_page, width):
    page = open_page(width)
    assert page.locator("th").evaluate_all(BROKEN_WORDS) == []
    expect(page.locator("#features-table .hint")).to_contain_text("down for all 130 rows")
    for table in page.locator(".table").all():
        scrolls = table.locator(".scroll").evaluate("box => box.scrollWidth > box.clientWidth + 1")
        assert scrolls == ("sideways" in table.locator(".hint").text_content())


def test_on_a_phone_the_text_of_plots_is_legible(open_page):
    images = open_page(390).locator("img").all()
    assert len(images) == 13
    for image in images:
        drawing = base64.b64decode(image.get_attribute("src").split(",")[1]).decode()
        scale = image.bounding_box()["width"] / float(ElementTree.fromstring(drawing).get("viewBox").split()[2])
        sizes = re.findall(r"font(?:-size)?: ([\d.]+)px", drawing)
        assert scale * min(map(float, sizes)) >= 11


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_page_and_plots_follow_the_system_theme(open_page, scheme, is_dark):
    plot = open_page(1280, color_scheme=scheme).locator("#diagnosis-plot img")
    lightness = np.asarray(Image.open(io.BytesIO(plot.screenshot())).convert("L"), float)
    background = np.median(lightness)
    assert (background < 128) == is_dark
    assert np.abs(lightness - background).max() > 150


def test_all_of_it_is_printed_on_a4(open_page):
    page = open_page(1280, color_scheme="dark")
    headings = set(page.locator("h2, h3").all_text_contents())
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    joined = ["".join(sheet.split()) for sheet in sheets]
    assert all(name in "".join(joined) for name in FEATURES)
    with_features = [sheet for sheet in joined if re.search(r"_\d{3}(yes|no)[−\d]", sheet)]
    assert len(with_features) > 1
    assert all("agreementthresholdmissingflags" in sheet for sheet in with_features)
    assert not [sheet for sheet in sheets if headings & set(map(str.strip, sheet.splitlines()[-1:]))]

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 900})  # A4, less its margins
    assert page.evaluate("document.documentElement.scrollWidth") == 703
    assert page.locator(".meter div").evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 36, 48)"

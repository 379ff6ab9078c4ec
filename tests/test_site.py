"""The manual's site in real Chromium, opened from its folder with no network."""

import re
import shutil
from urllib.parse import quote_plus

import pytest
from browser import offline_page
from workflow_runs import CHECKOUT, run

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1400, "height": 900}
DOCS = CHECKOUT / "docs"
PAGES = sorted(path.relative_to(DOCS) for path in DOCS.rglob("*.md"))
on_each_screen = pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])


def copy_sources(folder):
    shutil.copytree(DOCS, folder / "docs")
    shutil.copy(CHECKOUT / "mkdocs.yml", folder)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    copy_sources(folder)
    run("zensical", "build", cwd=folder)
    return folder / "build/site"


@pytest.fixture(scope="module")
def visit(site):
    with offline_page(site / "index.html") as page:

        def visited(name, screen=DESKTOP):
            page.set_viewport_size(screen)
            page.goto((site / name).with_suffix(".html").as_uri())
            page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            return page

        yield visited


def pages_with(pattern):
    names = [name for name in PAGES if re.search(pattern, (DOCS / name).read_text("utf-8"), re.MULTILINE)]
    assert names
    return names


def search_button(page):
    return page.locator("header").get_by_role("button", name="Search")


def test_the_site_builds_with_every_page_listed(site):
    listed = re.findall(r"- (\S+\.md)$", (CHECKOUT / "mkdocs.yml").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(name.as_posix() for name in PAGES)
    assert [name for name in PAGES if not (site / name).with_suffix(".html").exists()] == []
    assert list(site.rglob("*.py*")) == []


@pytest.mark.parametrize("link", ["nowhere.md", "reference/glossary.md#nowhere"])
def test_a_broken_link_fails_the_build(tmp_path, link):
    copy_sources(tmp_path)
    (tmp_path / "docs/index.md").write_text(f"# Grayling\n\n[Lost]({link})\n")
    built = run("zensical", "build", cwd=tmp_path, check=False)
    assert built.returncode and "does not exist" in built.stdout


@pytest.mark.slow
@on_each_screen
@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("--umi", "how-to/tags-and-umis.html"),
        ("device: gpu", "how-to/gpu.html"),
        ("EM", "how-it-works/estimation.html"),
        ("vb", "how-it-works/estimation.html"),
        ("DESeq2", "how-to/downstream.html"),
    ],
)
def test_search_leads_to_the_page_among_its_first_results(visit, site, screen, query, wanted):
    page = visit("reference/api.md", screen)
    search_button(page).click()
    page.get_by_role("combobox").fill(query)
    results = page.locator(f"a[href*='?h={quote_plus(query)}']")  # each carries the words to mark on its page
    results.first.wait_for()
    found = [link.get_attribute("href").partition("?")[0] for link in results.all()[:5]]
    assert (site / wanted).as_uri() in found
    results.nth(found.index((site / wanted).as_uri())).click()
    page.wait_for_url(f"**/{wanted}*")
    assert query in page.inner_text("article")


@pytest.mark.slow
@on_each_screen
def test_each_page_fits_the_screen_and_keeps_search_in_view(visit, screen):
    for name in PAGES:
        page = visit(name, screen)
        for height in 0, 1_000_000:
            page.evaluate("height => scrollTo(0, height)", height)
            assert 0 <= search_button(page).bounding_box()["y"] < 50, name
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"], name


@pytest.mark.slow
def test_on_a_phone_each_figure_can_be_read_and_opens(visit, site):
    for name in pages_with(r"^!\["):
        for number, source in enumerate(re.findall(r"^!\[.*\]\((.+)\)", (DOCS / name).read_text("utf-8"), re.M)):
            page = visit(name, PHONE)
            image = page.locator("article img").nth(number)
            # So text of 7.5 points, drawn at 300 pixels to the inch, is 10 pixels high.
            assert image.bounding_box()["width"] >= int(0.32 * image.evaluate("image => image.naturalWidth"))
            image.click(position={"x": 50, "y": 50})
            page.wait_for_url((site / name.parent / source).resolve().as_uri())


@pytest.mark.slow
@on_each_screen
def test_a_table_or_figure_has_a_hint_just_if_some_of_it_is_hidden(visit, screen):
    measure = """each => {
        const frame = each.closest(".figure, .md-typeset__scrollwrap");
        return {
            beyond: each.getBoundingClientRect().right - frame.getBoundingClientRect().right,
            hint: frame.previousElementSibling.checkVisibility() && frame.previousElementSibling.innerText,
        };
    }"""
    hints = set()
    for name in pages_with(r"^(\||!\[)"):
        for shown in visit(name, screen).locator("article :is(table, img)").evaluate_all(f"all => all.map({measure})"):
            assert bool(shown["hint"]) == (shown["beyond"] > 0) or abs(shown["beyond"]) < 2, name
            hints.add(shown["hint"])
    assert hints == {False, "Scroll sideways for more →"}


@pytest.mark.slow
def test_a_wide_tables_edge_fades_until_its_last_column_is_in_view(visit):
    page = visit("how-it-works/accuracy.md", PHONE)
    frame = page.locator(".md-typeset__scrollwrap.continues").first.element_handle()
    assert "gradient" in frame.evaluate("frame => getComputedStyle(frame).maskImage")
    frame.hover()
    page.mouse.wheel(5000, 0)
    page.wait_for_function("frame => getComputedStyle(frame).maskImage === 'none'", arg=frame)
    last = frame.query_selector("th:last-child").bounding_box()
    assert last["x"] + last["width"] <= PHONE["width"]


@pytest.mark.slow
def test_the_menu_leads_to_a_heading_that_names_deseq2(visit):
    page = visit("how-to/study.md")
    page.locator(".md-nav--primary").get_by_role("link", name="DESeq2").click()
    page.wait_for_url("**/downstream.html")
    assert "DESeq2" in page.inner_text("h1")


@pytest.mark.slow
def test_the_guide_and_the_manual_link_to_each_other(visit, site):
    page = visit("how-it-works/overview.md")
    page.locator("article").get_by_role("link", name="interactive guide").click()
    page.wait_for_url("**/guide/index.html")
    links = set(page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.href)"))
    assert len(links) > 1 and links <= {(site / name).with_suffix(".html").as_uri() for name in PAGES}
    page.get_by_role("link", name="Grayling's manual").click()
    page.wait_for_url((site / "index.html").as_uri())

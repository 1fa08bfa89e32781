"""The HTML book, as files and in a browser."""

import inspect
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

import mabcs_lib as mabcs
from mabcs_lib import notebook as notebook_helpers
from mabcs_lib.practice import report
from tests.helpers import KERNEL, ROOT

FOLDED = {"jp-MarkdownHeadingCollapsed": True}
PAGES = ["index", "api", "data", "search", "genindex", *sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))]
PHONE = 390
SMALL_PHONE = 360
LAPTOP = 1280
A4 = 680  # Between margins of 15 mm.


def build_book(pages, folder):
    """As `make html` does."""
    subprocess.run([sys.executable, "-m", "sphinx", "-M", "html", pages, folder, "-W", "--quiet"], check=True)
    return folder / "html"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    return build_book(ROOT / "notebooks", folder)


def html(folder, name):
    return (folder / f"{name}.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_book_builds_and_loads_nothing_from_the_network(built):
    for name in PAGES:
        page = html(built, name)
        targets = re.findall(r'<(?:link|script|img)\b[^>]*?(?:href|src)="(?!#|data:)([^"?]+)', page)
        assert [target for target in targets if not (built / target).exists()] == []
    assert "thompson" in (built / "searchindex.js").read_text()
    assert "mabcs_lib.decide" in html(built, "api")
    assert "GroupLens" in html(built, "data")
    lesson = html(built, "02_pairwise_elimination")
    assert all(part in lesson for part in ("Show the solution", 'alt="A panel for each episode', "mathjax"))
    assert re.search(r"The comparisons above needed [^\n]* they would have needed [\d,]+\.", lesson)


@pytest.mark.slow
def test_the_first_page_lists_the_chapters_in_order_and_names_the_findings(built):
    links = re.findall(r'href="(\d\d_\w+)\.html">([^<]+)', html(built, "index").partition("<article")[2])
    chapters = {page: title for page, title in links if title.strip()}
    assert list(chapters) == [page for page in PAGES if page[0].isdigit()]
    assert "findings" in chapters["00_start_here"]


@pytest.mark.slow
def test_the_data_page_offers_its_own_text_for_download(built):
    assert 'href="_sources/data.md"' in html(built, "data")
    assert (built / "_sources" / "data.md").read_bytes() == (ROOT / "data" / "README.md").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    "module",
    [mabcs, mabcs.policies, mabcs.bounds, mabcs.plots, notebook_helpers, report],
    ids=lambda module: module.__name__,
)
def test_every_public_name_is_on_the_api_page(built, module):
    listed = re.findall(r'<dt [^>]*id="([\w.]+)"', html(built, "api"))
    missing = []
    for name in getattr(module, "__all__", vars(module)):
        value = getattr(module, name)
        home = mabcs if name in mabcs.__all__ and getattr(mabcs, name) is value else module
        if not name.startswith("_") and not inspect.ismodule(value) and f"{home.__name__}.{name}" not in listed:
            missing.append(name)
    assert missing == []


def entry(built, name):
    """The HTML of one entry of the API page, up to the next entry."""
    return html(built, "api").split(f'id="mabcs_lib.{name}"')[1].split('<dt class="sig')[0]


def words(markup):
    return " ".join(re.sub(r"<[^>]+>", "", markup).replace("&quot;", '"').split())


@pytest.mark.slow
def test_an_entry_has_defaults_types_links_and_its_whole_result(built):
    bound = entry(built, "bounds.lucb_bound")
    assert all(part in words(bound) for part in ("delta=0.01", "delta (float) – The risk", "Return type: PullBound"))
    assert all(f'href="#mabcs_lib.{name}"' in bound for name in ("Instance", "bounds.PullBound"))
    assert "Returns: The divergence in nats: a number" in words(entry(built, "bounds.divergence"))
    assert "Type:" not in words(html(built, "api"))  # A property's first words are not taken for its type.


@pytest.mark.slow
def test_the_api_page_shows_no_tuning_constant_and_no_inner_part_of_a_verdict(built):
    assert not re.findall(r"\b(_draws|plan|server|GROWTH|CAUTION|LEAST_PRICE)\b", words(html(built, "api")))


@pytest.mark.slow
def test_the_api_page_names_each_policy_and_its_options(built):
    for name, policy in mabcs.policies.BUILT_IN.items():
        assert f'Name: "{name}"' in words(entry(built, f"policies.{policy.__name__}"))
    assert "Horizon: needed Options: m=5" in words(entry(built, "policies.CSETC"))


@pytest.mark.slow
def test_the_api_page_says_which_policies_take_gaussian_arms(built):
    for policy in mabcs.policies.BUILT_IN.values():
        said = re.findall(r"Gaussian arms: (\w+)", words(entry(built, f"policies.{policy.__name__}")))
        assert said == ["accepted" if policy.allows_gaussian else "refused"]


@pytest.fixture
def build_chapter(tmp_path):
    """A function that builds a book of one chapter from its cells, and returns that chapter's HTML."""
    pages = tmp_path / "pages"
    shutil.copytree(ROOT / "notebooks", pages, ignore=shutil.ignore_patterns("*.ipynb", "api.rst"))
    (pages / "index.md").write_text("# Book\n\n```{toctree}\nchapter\ndata\n```\n")

    def build(*cells):
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        chapter = new_notebook(cells=[new_markdown_cell("# Chapter"), *cells], metadata=metadata)
        nbformat.write(chapter, pages / "chapter.ipynb")
        return html(build_book(pages, tmp_path / "book"), "chapter")

    return build


@pytest.mark.slow
@pytest.mark.parametrize("link", ["nowhere.ipynb", "data.md#No-such-heading"])
def test_a_dead_link_or_anchor_fails_the_build(link, build_chapter, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        build_chapter(new_markdown_cell(f"[here]({link})"))
    assert link.rpartition("#")[2].removesuffix(".ipynb") in capfd.readouterr().err


@pytest.mark.slow
def test_each_solution_is_folded_up_to_the_next_heading_and_is_not_in_the_contents(build_chapter):
    cells = [new_markdown_cell("## Exercises")]
    for number in (1, 2):
        cells += [
            new_markdown_cell(f"### Exercise {number}\n\nQuestion_{number}"),
            new_markdown_cell("#### Solution", metadata=FOLDED),
            new_markdown_cell(f"Prose_{number}"),
            new_code_cell(f"code_{number}", outputs=[new_output("stream", text=f"Output_{number}")]),
        ]
    page = build_chapter(*cells, new_markdown_cell("## Next\n\nOnward"))
    folded = re.findall(r'<details class="solution">(.*?)</details>', page, re.DOTALL)
    assert [words(solution) for solution in folded] == [
        "Show the solutionProse_1 code_1 Output_1",
        "Show the solutionProse_2 code_2 Output_2",
    ]
    contents = re.findall(r'toc-entry"><a [^>]*>([^<]+)', page)
    assert set(contents) == {"Exercises", "Exercise 1", "Exercise 2", "Next"}


@pytest.mark.slow
def test_mentions_of_the_data_readme_link_to_its_page_once_and_only_in_prose(build_chapter):
    prose = "See data/README.md, `data/README.md` or [data/README.md](../data/README.md#Saved-files)."
    page = build_chapter(new_markdown_cell(prose), new_code_cell("open('data/README.md')"))
    article = page.partition("<article")[2].partition("</article>")[0]
    assert re.findall(r'href="(data[^"]*)"', article) == ["data.html", "data.html", "data.html#saved-files"]
    assert "See data/README.md, data/README.md or data/README.md." in words(article)


@pytest.fixture
def visit(browser, built):
    """A function that opens a page of the book at a width, and returns it once its formulas are set."""
    page = browser.new_page()

    def open_page(name, width, query=""):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((built / f"{name}.html").as_uri() + query)
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_page
    page.close()


@pytest.mark.slow
@pytest.mark.parametrize(("side", "link"), [("primary", "Beyond PE-CS"), ("secondary", "The theorem")])
def test_both_menus_open_on_a_phone(visit, side, link):
    page = visit("14_a_guarantee", PHONE)
    page.locator(f".{side}-toggle:visible").click()
    expect(page.locator("dialog[open]").get_by_role("link", name=link)).to_be_visible()


@pytest.mark.slow
def test_a_laptop_shows_one_search_box(visit):
    assert visit("index", LAPTOP).locator(".search-button-field:visible").count() == 1


@pytest.mark.slow
@pytest.mark.parametrize("width", [PHONE, LAPTOP])
def test_no_inline_formula_has_a_scrollbar(visit, width):
    formulas = visit("14_a_guarantee", width).locator("span.math mjx-container")
    scrollbars = formulas.evaluate_all("all => all.map(formula => formula.offsetHeight - formula.clientHeight)")
    assert set(scrollbars) == {0}


@pytest.mark.slow
def test_a_displayed_formula_keeps_the_tops_of_its_brackets_on_a_dense_screen(browser, built):
    with browser.new_page(device_scale_factor=2) as page:
        page.goto((built / "09_beyond_pe_cs.html").as_uri())
        page.evaluate("MathJax.startup.promise")
        formula = page.locator("div.math", has_text="[").first
        clipped = formula.screenshot()
        assert formula.screenshot(style="div.math mjx-container { overflow: visible !important }") == clipped


# Each table and formula on show. A table that is cut is scrolled to its end, to see where its row labels stay.
SURVEY = """async () => {
    await document.fonts.ready;
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
    const shown = [...document.querySelectorAll("table.dataframe, table.table, mjx-math")]
        .filter(content => content.checkVisibility());
    return shown.map(content => {
        const frame = content.closest(".text_html, .pst-scrollable-table-container, mjx-container");
        const cut = content.offsetWidth > frame.clientWidth + 1;
        const hinted = getComputedStyle(frame, "::before").content.includes("Scroll");
        let labelled = true;
        if (cut && content.matches("table")) {
            frame.scrollLeft = frame.scrollWidth;
            const {left, width} = frame.getBoundingClientRect();
            labelled = [...content.tBodies[0].rows].every(row => {
                const boxes = [...row.querySelectorAll("th, td:first-child")].map(cell => cell.getBoundingClientRect());
                return boxes.every((box, level) => box.left > (boxes[level - 1]?.right ?? -Infinity) - 1)
                    && boxes.at(-1).left > left - 1 && boxes.at(-1).right < left + 0.7 * width;
            });
        }
        const kind = content.matches("table") ? content.classList[0] : frame.closest(".math").tagName;
        return {kind, cut, hinted, labelled, text: frame.textContent.replace(/\\s+/g, " ").slice(-60)};
    });
}"""
UNFOLD = "document.querySelectorAll('article details').forEach(fold => fold.open = true)"


@pytest.mark.slow
def test_every_page_fits_a_phone_says_what_scrolls_and_prints_whole(visit):
    excess = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    for name in PAGES:
        page = visit(name, PHONE)
        assert page.evaluate(excess) <= 0, name
        page.evaluate(UNFOLD)
        shown = page.evaluate(SURVEY)
        assert [each for each in shown if each["hinted"] != each["cut"] or not each["labelled"]] == [], name

        page.set_viewport_size({"width": A4, "height": 800})
        page.emulate_media(media="print")
        assert [each for each in page.evaluate(SURVEY) if each["cut"] or each["hinted"]] == [], name
        assert page.evaluate(excess) <= 0, name
        assert page.locator("article thead").filter(visible=False).count() == 0, name  # As on a phone's cards.
        page.emulate_media(media="screen")


# Each cut table is scrolled across in steps. At each, what is on top along every label, and how far do labels reach?
SCROLL_TABLES = """() => [...document.querySelectorAll(".cut:has(table)")].map(frame => {
    const box = element => element.getBoundingClientRect();
    const covered = new Set();
    let reach = 0;
    for (const label of frame.querySelectorAll(".row-label")) {
        label.scrollIntoView({block: "center", behavior: "instant"});
        if (!getComputedStyle(label).backgroundColor.startsWith("rgb(")) covered.add(label); // It is see-through.
        for (const share of [1 / 3, 2 / 3, 1]) {
            frame.scrollLeft = share * (frame.scrollWidth - frame.clientWidth);
            const {left, right, top, height} = box(label);
            for (let x = Math.max(left, box(frame).left) + 3; x < right - 3; x += 20) {
                if (!label.contains(document.elementFromPoint(x, top + height / 2))) covered.add(label);
            }
        }
        reach = Math.max(reach, box(label).right - box(frame).left);
    }
    const text = element => element.textContent.replace(/\\s+/g, " ").trim().slice(0, 60);
    return {table: text(frame.querySelector("table")), covered: [...covered].map(text), reach};
})"""


@pytest.mark.slow
def test_pinned_labels_stay_on_top_and_leave_most_of_a_small_phone_to_the_rest(visit, built):
    """The tables of all chapters are put on one page, since each page takes a second to set its formulas."""
    frames = {
        "dataframe": '<div class="cell_output"><div class="output text_html">{}</div></div>',
        "table": '<div class="pst-scrollable-table-container">{}</div>',
    }
    chapters = "".join(html(built, name) for name in PAGES if name[0].isdigit())
    found = re.findall(r'(<table [^>]*?class="(\w+).*?</table>)', chapters, re.DOTALL)
    assert len(found) == chapters.count("<table")
    article = "".join(frames[kind].format(table) for table, kind in found)
    before, _, after = re.split(r"(?<=<article class=.bd-article.>)|(?=</article>)", html(built, "01_problem_variants"))
    (built / "tables.html").write_text(before + article + after, encoding="utf-8")

    page = visit("tables", SMALL_PHONE)
    cut = [each for each in page.evaluate(SURVEY) if each["cut"] and each["kind"] in frames]
    tables = page.evaluate(SCROLL_TABLES)
    assert len(tables) == len(cut) > 0
    assert [table for table in tables if table["covered"]] == []
    assert [table for table in tables if table["reach"] > 0.45 * SMALL_PHONE + 1] == []


@pytest.mark.slow
def test_the_hints_follow_a_resize_and_an_opened_solution(visit):
    def hinted():
        shown = page.evaluate(SURVEY)
        assert [each for each in shown if each["hinted"] != each["cut"]] == []
        return [each["kind"] for each in shown if each["hinted"]]

    page = visit("09_beyond_pe_cs", LAPTOP)
    assert hinted() == []
    page.set_viewport_size({"width": 280, "height": 800})  # So narrow that an inline formula is cut too.
    folded = hinted()
    assert set(folded) == {"dataframe", "table", "DIV", "SPAN"}
    page.evaluate(UNFOLD)
    assert len(hinted()) > len(folded)
    page.set_viewport_size({"width": LAPTOP, "height": 800})
    assert hinted() == []


@pytest.mark.slow
def test_the_findings_links_are_on_a_phones_screen(visit):
    links = visit("00_start_here", PHONE).locator("#findings li a")
    assert max(links.evaluate_all("all => all.map(link => link.getBoundingClientRect().right)")) <= PHONE


# Once the page has stopped moving: is the heading that the link names on the screen, and the start of its first output?
LANDING = """async () => {
    await document.fonts.ready;
    let before;
    while (before !== scrollY) {
        before = scrollY;
        await new Promise(resume => setTimeout(resume, 300));
    }
    const section = document.querySelector(":target").closest("section");
    const top = selector => section.querySelector(selector).getBoundingClientRect().top;
    return {heading: top("h2, h3"), result: top(".cell_output .stream")};
}"""


@pytest.mark.slow
def test_a_findings_link_lands_on_its_result_on_a_phone(visit):
    links = visit("00_start_here", PHONE).locator("#findings li a[href*='#']")
    places = {link.get_attribute("href") for link in links.all()}
    assert len(places) > 10
    for place in sorted(places):
        chapter, _, anchor = place.partition(".html")
        visit("index", PHONE)  # So that the chapter is loaded afresh.
        tops = visit(chapter, PHONE, anchor).evaluate(LANDING)
        assert 0 <= tops["heading"] < tops["result"] < 500, place


@pytest.mark.slow
def test_chapter_16_folds_its_code_and_shows_its_outputs(visit, built):
    assert "Show the code" not in html(built, "02_pairwise_elimination")
    page = visit("16_can_i_switch", PHONE)
    assert page.locator(".cell_input:visible").count() == 0
    assert page.locator(".cell_output:visible").count() == page.locator(".cell_output:not(.solution *)").count() > 0
    page.get_by_text("Show the code").first.click()
    expect(page.locator(".cell_input").first).to_be_visible()


@pytest.mark.slow
def test_a_tap_enlarges_a_figure_and_another_shrinks_it(visit):
    figure = visit("04_movielens", PHONE).locator(".cell_output img").first
    figure.click()
    assert figure.bounding_box()["width"] == figure.evaluate("image => image.naturalWidth") > 2 * PHONE
    figure.click()
    assert figure.bounding_box()["width"] < PHONE


@pytest.mark.slow
def test_a_tables_numbers_stand_apart_and_under_their_headers(visit):
    table = visit("04_movielens", LAPTOP).locator("table.dataframe").first
    for cell in (table.locator("thead th").last, table.locator("td").last):
        expect(cell).to_have_css("text-align", "right")
        assert cell.evaluate("cell => parseFloat(getComputedStyle(cell).paddingLeft)") > 4


@pytest.mark.slow
def test_search_keeps_a_policys_name_whole_and_ranks_the_findings_first(visit):
    def search(query):
        page = visit("search", LAPTOP, f"?q={query}")
        expect(page.locator(".search-summary")).not_to_be_empty()
        return page.locator("ul.search > li > a").evaluate_all("all => all.map(link => link.getAttribute('href'))")

    assert search("CS-TS")[0] == "00_start_here.html"
    assert search("TS-CS") == []
    assert search("simulate")[0] == "api.html#mabcs_lib.simulate"
    assert "15_going_live.html" in search("in-flight")


@pytest.mark.slow
def test_a_search_result_quotes_the_word_and_not_the_pages_toolbar(visit, built):
    page = visit("search", LAPTOP)
    quote = """([chapter, query]) => Search.makeSearchSummary(chapter, Search._parseQuery(query)[1], "").textContent"""
    chapter = html(built, "15_going_live")  # Handed over, because a page that is opened as a file may fetch no other.
    assert "make_policy" in page.evaluate(quote, [chapter, "make_policy"])
    assert ".ipynb" not in page.evaluate(quote, [chapter, "live"])

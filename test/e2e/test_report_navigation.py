"""Getting around a report: its address, the keyboard, a narrow window, and paper."""
import re
from pathlib import Path

import pytest

from pages import column, log_of
from product import run
from tools import need

MANY = {f"/data/part-{at:03}": (at + 1, (at + 1) / 1e4) for at in range(300)}


def test_an_address_opens_at_its_section(show_anywhere, small):
    for section in "files", "directories", "layers":
        assert show_anywhere(small, f"#{section}").section_in_view() == section


@pytest.mark.parametrize("address", ["#nowhere", "#files?files.sort=Nothing&directory=/absent",
                                     "#%zz?%=%&=x", "#files?latency=x&bytes=x&flame-zoom=,9,"])
def test_an_address_that_the_page_lacks_does_no_harm(show, small, address):
    assert len(show(small, address).rows("files")) == 4


def view_of(page):
    return (page.each("#files input", "it.value")[0], column(page.rows("files"), "Path"),
            page.texts("#directories strong")[0])


def test_reload_back_and_forward_restore_each_search_sort_and_directory(show_anywhere, small):
    page = show_anywhere(small)
    views = [view_of(page)]

    for step in (lambda: page.element("#files input").send_keys("data/ i"),
                 lambda: page.press("#files th button", "Path"),
                 lambda: page.press("#files th button", "Path"),
                 lambda: page.press("#directories button", "data/"),
                 lambda: page.press("#directories button", "in/")):
        step()
        views.append(view_of(page))
    assert views[3] == ("data/ i", ["/data/in/deep/er/b", "/data/in/a"], "/")
    assert all(before != after for before, after in zip(views, views[1:]))

    page.reload()
    assert view_of(page) == views[-1] and page.is_in_view("#directories .controls")
    for view in views[-2::-1]:
        assert view_of(page.back()) == view
    assert view_of(page.forward()) == views[1]


def test_a_copied_address_has_the_view(show_anywhere, small):
    page = show_anywhere(small)
    page.press("#directories button", "data/")
    page.press("#files th button", "Written")
    page.element("#files input").send_keys("a/ &=#%+")
    view, address = view_of(page), page.script("return location.hash")

    page = show_anywhere(small, address)
    assert view_of(page) == view and page.section_in_view() == "files"
    assert page.texts("#files [aria-sort=descending]") == ["Written"]


def test_back_from_a_file_returns_to_its_row(show_anywhere):
    page = show_anywhere(log_of(MANY).save(), "#files")
    page.each("#files .table", "it.scrollTop = 6000")
    page.settle()
    page.press("#files a", "/data/part-095")
    assert page.section_in_view() == "file" and page.texts("#file h2") == ["/data/part-095"]

    page.back()
    assert page.section_in_view() == "files"
    assert page.is_in_view('#files a[href$="part-095"]')


def test_the_focus_never_hides_under_a_bar(show_anywhere):
    page = show_anywhere(log_of(MANY).save())
    page.each("#files .table", "it.scrollTop = 1500")
    page.settle()
    page.element("#files a", "/data/part-242").send_keys("")
    stops = set()

    for _ in range(90):
        page.shift_tab()
        assert page.is_in_view(":focus"), page.texts(":focus")
        stops.update(page.each(":focus", "it.closest('section')?.id"))
    assert {"files", "directories"} <= stops

    page.element("#job th button", "Module").send_keys("")
    for _ in range(12):
        page.shift_tab()
        assert page.is_in_view(":focus"), page.texts(":focus")


@pytest.mark.parametrize("width", [390, 700])
def test_a_narrow_window_reaches_every_section(show, profile, width):
    page = show(profile("sh", "-c", "ls / absent >list; true").log)
    page.emulate(width=width, height=800)
    titles = page.texts("#links a")

    assert len(titles) >= 12 and page.each("html", "it.scrollWidth - it.clientWidth") == [0]
    for at, title in enumerate(titles, 1):
        page.script("scrollTo(0, 0)")
        assert page.is_in_view(f"#links a:nth-child({at})")
        page.element("#links a", title).click()
        assert page.is_in_view(f'section[aria-label="{title}"] > :first-child')


def printed(page):
    """Its text, and the colours of its pages with how many pixels have each."""
    need("pdftotext", "pdftoppm")
    Path("page.pdf").write_bytes(page.pdf())
    run("pdftoppm", "-r", 60, "page.pdf", "sheet")
    pixels = b"".join(re.sub(rb"^P6\s+\d+ \d+\s+255\s", b"", sheet.read_bytes())
                      for sheet in Path().glob("sheet*.ppm"))
    return run("pdftotext", "page.pdf", "-").stdout, pixels


def test_paper_has_whole_tables_coloured_bars_and_dark_text_also_from_dark_mode(show_anywhere):
    page = show_anywhere(log_of(dict(list(MANY.items())[:150])).save())
    page.press("#theme", "Dark")
    text, pixels = printed(page)

    assert all(f"/data/part-{at:03}" in text for at in range(150))
    assert "are printed" not in text
    assert pixels.count(bytes.fromhex("d9480f")) > 500, "the light theme's bar of wall time"
    assert pixels.count(bytes.fromhex("e07b1a")) > 5000, "its bars of writes in tables"
    assert pixels.count(bytes.fromhex("191f29")) < 100, "the dark theme's cards"
    assert pixels.count(bytes.fromhex("1b2230")) > 20, "the light theme's text"

    page.settle()
    assert page.each("html", "it.dataset.theme") == ["dark"] and len(page.rows("files")) < 150


def test_paper_says_where_a_table_is_cut(show):
    text, _ = printed(show(log_of(MANY).save()))

    assert "/data/part-100" in text and "/data/part-099" not in text
    assert "Only the first 200 of 300 rows are printed." in text

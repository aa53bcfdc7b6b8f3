"""The collector's page in Chromium, and the rows that it is served."""
import json
from pathlib import Path

import pytest

from collecting import collecting, digest, entry, labels, mounts
from product import wait_until

HOSTILE = "<img src=x onerror=alert(1)></script>\x1b\udcff"
SHOWN = "<img src=x onerror=alert(1)></script>\\x1b\\xff"


def send(collector, second, user="one"):
    """By its own clock, job 7 makes 100 metadata calls a second on /a and 20 on /b, and job 8 makes
    30 on /b."""
    for job, who, rates in ("7", user, {"/a": 100, f"/b{user[3:]}": 20}), ("8", "two", {"/b": 30}):
        calls = entry("directory", DIRECTORY_STAT_CALLS=second * sum(rates.values()))
        files = entry("layer", "posix", entry("file", f"/a/{who}", FILE_BYTES_READ=second * 2048))
        collector.send(*digest(labels(user=who, account="bio"), entry("totals", "", calls), files,
                               mounts({path: second * rate for path, rate in rates.items()}),
                               job=job, pid=int(job), second=second, command=f"/bin/{who}-app x",
                               SENDER_STALL=second * 10**9 // 4))


def column(browser, table, *headings):
    return [tuple(row.get(heading) for heading in headings) for row in browser.rows(table)]


def follow(browser, table, text):
    """In one step, since the rows are made anew every second."""
    browser.script("[...document.querySelectorAll(arguments[0])]"
                   ".find(link => link.textContent === arguments[1]).click()",
                   f'table[aria-label="{table}"] a', text)


def test_it_lists_users_mounts_and_jobs_and_leads_down_to_files(browser):
    with collecting("--silence", "1h") as collector:
        send(collector, 1000)
        browser.visit(collector.url)
        send(collector, 2000)
        wait_until(lambda: column(browser, "users", "User", "Metadata/s", "Stall") == [
            ("one", "120", "25%"), ("two", "30", "25%")])

        assert browser.texts(".verdict") == ["Most metadata calls: one on /a, 100/s"]
        assert column(browser, "mounts", "Mount", "Metadata/s") == [("/a", "100"), ("/b", "50")]
        assert column(browser, "applications", "Application") == [("one-app",), ("two-app",)]

        follow(browser, "mounts", "/b")
        wait_until(lambda: column(browser, "jobs", "Job", "User", "Metadata/s") == [
            ("8", "two", "30"), ("7", "one", "20")])
        follow(browser, "jobs", "7")
        wait_until(lambda: browser.texts("h1") == ["Job 7"])
        assert "bio" in browser.texts(".facts dd")
        follow(browser, "processes", "h:7")
        wait_until(lambda: column(browser, "files", "File", "Read") == [("/a/one", "3.91 MiB")])
        assert browser.console() == []

    wait_until(lambda: "can't be reached" in browser.texts("#trouble")[0])
    browser.driver.get("about:blank")
    browser.console()


def test_hostile_names_stay_text_under_a_token_in_both_themes(browser):
    Path("token").write_text("hush\n")
    with collecting("--token-file", "token") as collector:
        collector.headers = {"Authorization": "Bearer hush"}
        send(collector, 1, "one" + HOSTILE)
        browser.visit(collector.url.replace("//", "//me:hush@"))

        assert ("one" + SHOWN,) in column(browser, "users", "User")
        assert ("/b" + SHOWN,) in column(browser, "mounts", "Mount")
        assert browser.texts("img") == [] and browser.console() == []

        grounds = set()
        for theme, width in ("dark", 400), ("light", 1280):
            browser.emulate(width=width, theme=theme)
            grounds.add(browser.script("return getComputedStyle(document.body).backgroundColor"))
            assert browser.script("return document.documentElement.scrollWidth") <= width
        assert len(grounds) == 2

        assert "TrustedHTML" in browser.script(
            "try { document.body.innerHTML = 'x'; } catch (error) { return error.message; }")
        browser.driver.get("about:blank")
        browser.console()


def test_a_long_list_keeps_the_busiest_and_says_how_many_there_are():
    with collecting() as collector:
        for first in range(0, 600, 100):
            collector.send(*(digest(entry("totals", "", entry("posix", POSIX_BYTES_READ=pid)),
                                    job=str(pid), pid=pid)[0]
                             for pid in range(first + 1, first + 101)))
        jobs = json.loads(collector.get("/rates?sort=read"))["lists"]["job"]
        for query, status in ("row=x", "400"), ("row=99", "410"):
            with pytest.raises(OSError, match=status):
                collector.get(f"/rates?{query}")

    assert jobs["total"] == 600
    assert [row["totals"]["read"] for row in jobs["rows"]] == list(range(600, 100, -1))

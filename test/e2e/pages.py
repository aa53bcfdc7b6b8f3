"""Fixtures of browsers, and small logs to show in them. `show` has Chromium, and `show_anywhere`
runs a test in Chromium and in Firefox from a file, and in Chromium from a server."""
import functools
import http.server
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from browser import Browser, Firefox
from made_logs import MadeLog, posix


@contextmanager
def running(kind):
    browser = kind()
    yield browser
    browser.driver.quit()


@pytest.fixture(scope="module")
def browser():
    with running(Browser) as chromium:
        yield chromium


@pytest.fixture(scope="module")
def firefox():
    with running(Firefox) as browser:
        yield browser


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def served(work):
    """The address of the current folder."""
    handler = functools.partial(QuietHandler, directory=work)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def showing(iotree, browser, folder=None):
    """The page must log nothing to the console."""
    def shown(log, address=""):
        """`log` may be a page already."""
        if Path(log).suffix != ".html":
            iotree("report", log, "-o", log := "report.html")
        return browser.open(log, address, folder)

    yield shown
    assert browser.console() == []


@pytest.fixture
def show(iotree, browser):
    yield from showing(iotree, browser)
    browser.emulate()


@pytest.fixture(params=["chromium", "firefox", "served"])
def show_anywhere(request, iotree):
    browser = request.getfixturevalue("firefox" if request.param == "firefox" else "browser")
    folder = request.getfixturevalue("served") if request.param == "served" else None
    yield from showing(iotree, browser, folder)


def log_of(files):
    """`files` gives each name's bytes written and seconds."""
    log = MadeLog()
    log.names = list(enumerate((name.encode() for name in files), 1))
    return log.add("POSIX", 4, *(posix(record, 0, written=written, seconds=seconds)
                                 for record, (written, seconds) in enumerate(files.values(), 1)))


@pytest.fixture
def small():
    return log_of({"/data/in/a": (10, 1.0), "/data/in/deep/er/b": (3000, 2.0),
                   "/data/out/c": (200, 4.0), "/home/d": (1, 0.5)}).save()


def heatmap(rank, width, written, read):
    return 9, rank, width, len(read), 0, 0, *written, *read


def add_heatmaps(log, *records):
    log.names.append((9, b"heatmap:POSIX"))
    return log.add("HEATMAP", 1, *records).save()


def column(rows, heading):
    return [row[heading] for row in rows]

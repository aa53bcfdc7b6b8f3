"""Debian's Chromium, headless, showing a report or the live page."""
import os
import shutil
from pathlib import Path

import pytest

from product import PATIENCE

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,900"]

WAIT_FOR_STATE = """
const done = arguments[0];
const look = () => document.body.dataset.state ? done(document.body.dataset.state) :
    setTimeout(look, 10);
look();
"""


class Browser:
    """Elements are named by CSS selectors. The test is skipped if there is no Chromium."""

    def __init__(self):
        webdriver = pytest.importorskip("selenium.webdriver")
        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not program or not driver:
            pytest.skip("chromium and chromedriver are not on PATH")

        options = webdriver.ChromeOptions()
        options.binary_location = program
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)

        self.keys = webdriver.Keys
        self.driver = webdriver.Chrome(service=webdriver.chrome.service.Service(driver),
                                       options=options)
        self.driver.set_script_timeout(PATIENCE)

    def visit(self, url):
        self.driver.get(url)
        assert self.driver.execute_async_script(WAIT_FOR_STATE) == "ready", self.console()

    def open(self, path):
        """Every chart is drawn, as for printing."""
        self.visit(Path(path).resolve().as_uri())
        self.script("dispatchEvent(new Event('beforeprint'))")
        self.settle()
        assert self.console() == []
        return self

    def settle(self):
        """Lets the page see its scrolls and resizes."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def console(self):
        """All that was logged since the last call."""
        return [line["message"] for line in self.driver.get_log("browser")]

    def emulate(self, width=1280, height=900, theme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.settle()

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def each(self, selector, expression):
        return self.script(f"return [...document.querySelectorAll(arguments[0])]"
                           f".map(it => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def element(self, selector, text=None):
        (found,) = [it for it, words in self.each(selector, "[it, it.textContent]")
                    if text in (None, words)]
        return found

    def press(self, selector, text):
        """By keyboard."""
        self.element(selector, text).send_keys(self.keys.ENTER)

    def rows(self, label):
        """Those of a table that have elements, each as {heading: text}."""
        table = f'table[aria-label="{label}"]'
        headings = self.texts(f"{table} th")
        return [dict(zip(headings, cells)) for cells in self.each(
            f"{table} tr[aria-rowindex]", "[...it.cells].map(cell => cell.textContent)")]

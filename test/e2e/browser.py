"""Debian's Chromium or Firefox, headless, showing a report or the live page."""
import base64
import os
import re
import shutil
from pathlib import Path

import pytest

from marionette import Marionette
from product import PATIENCE
from tools import need

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,900"]

WAIT_FOR_STATE = """
const done = arguments[0];
const look = () => document.body.dataset.state ? done(document.body.dataset.state) :
    setTimeout(look, 10);
look();
"""

# Its middle, or its top if it is tall, is what the reader sees there.
IS_IN_VIEW = """
const it = document.querySelector(arguments[0]);
const box = it.getClientRects()[0];
const y = box ? box.top + Math.min(box.height / 2, 12) : -1;
return Boolean(box) && it.contains(document.elementFromPoint(box.left + box.width / 2, y));
"""

# The margins of cli/page/plot.js.
PLOT_LEFT, PLOT_RIGHT = 62, 70


class Browser:
    """Elements are named by CSS selectors. The test is skipped if there is no Chromium."""

    def __init__(self):
        self.webdriver = pytest.importorskip("selenium.webdriver")
        self.keys = self.webdriver.Keys
        self.driver = self.start(self.webdriver)
        self.driver.set_script_timeout(PATIENCE)

    def start(self, webdriver):
        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not program or not driver:
            pytest.skip("chromium and chromedriver are not on PATH")

        options = webdriver.ChromeOptions()
        options.binary_location = program
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)

        return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)

    def await_page(self):
        assert self.driver.execute_async_script(WAIT_FOR_STATE) == "ready", self.console()

    def visit(self, url):
        self.driver.get(url)
        self.await_page()

    def open(self, path, address="", folder=None):
        """Loads it anew, from a file or else from the address of its `folder`. Every chart is
        drawn, as for printing."""
        self.driver.get("about:blank")
        self.visit((f"{folder}{path}" if folder else Path(path).resolve().as_uri()) + address)
        self.script("['beforeprint', 'afterprint'].forEach(it => dispatchEvent(new Event(it)))")
        self.settle()
        assert self.console() == []
        return self

    def move(self, how):
        how()
        self.await_page()
        self.settle()
        return self

    def reload(self):
        return self.move(self.driver.refresh)

    def back(self):
        return self.move(self.driver.back)

    def forward(self):
        return self.move(self.driver.forward)

    def pdf(self):
        return base64.b64decode(self.driver.print_page())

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

    def is_in_view(self, selector):
        """Whether the reader sees it, with nothing on top."""
        self.settle()
        return self.script(IS_IN_VIEW, selector)

    def section_in_view(self):
        """The one just under the links."""
        self.settle()
        return self.script("return document.elementFromPoint(innerWidth / 2, 200)"
                           ".closest('section')?.id")

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def element(self, selector, text=None):
        (found,) = [it for it, words in self.each(selector, "[it, it.textContent]")
                    if text in (None, words)]
        return found

    def press(self, selector, text):
        """By keyboard."""
        self.element(selector, text).send_keys(self.keys.ENTER)

    def type(self, selector, text):
        """In place of what the field has."""
        self.each(selector, "(it.focus(), it.select())")
        self.actions().send_keys(text).perform()

    def shift_tab(self):
        self.actions().key_down(self.keys.SHIFT).send_keys(self.keys.TAB).key_up(
            self.keys.SHIFT).perform()

    def actions(self):
        return self.webdriver.ActionChains(self.driver, duration=0)

    def hover(self, plot, share, y):
        """The tip at that share of a plot's time, so many pixels under the top of its canvas."""
        self.each(f"{plot} canvas", "it.scrollIntoView()")
        self.settle()
        ((left, top, width),) = self.each(
            f"{plot} canvas", "(box => [box.left, box.top, box.width])(it.getBoundingClientRect())")
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(
            int(left + PLOT_LEFT + share * (width - PLOT_LEFT - PLOT_RIGHT)), int(top + 0.5) + y)
        actions.perform()
        self.settle()
        return "".join(self.texts(f"{plot} .tip:not([hidden])"))

    @staticmethod
    def seconds(text):
        """Of a time as the page words it."""
        number, unit = re.search(r"([\d.,]+) (.?)s", text).groups()
        return float(number.replace(",", "")) * {"": 1, "m": 1e-3, "µ": 1e-6, "n": 1e-9}[unit]

    def rows(self, label):
        """Those of a table that have elements, each as {heading: text}."""
        table = f'table[aria-label="{label}"]'
        headings = self.texts(f"{table} th")
        return [dict(zip(headings, cells)) for cells in self.each(
            f"{table} tr[aria-rowindex]", "[...it.cells].map(cell => cell.textContent)")]


class Firefox(Browser):
    """It can't `emulate`, and its console has only the errors since a page was ready."""

    def start(self, webdriver):
        return webdriver.Remote(Marionette(need("firefox-esr")), options=webdriver.FirefoxOptions())

    def await_page(self):
        super().await_page()
        self.script("addEventListener('error', it => document.body.dataset.error = it.message)")

    def console(self):
        return self.each("body[data-error]", "it.dataset.error")

"""A touch panel in Chromium, and the demo's station behind it."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from edge_app.messages.catalogs import catalog

# The demo, with time limits that a machine busy with other tests can keep.
_DEMO = """
from edge_app.cli.main import app
from edge_app.simulator import demo
roomy = {"deadline_ms": 10_000, "queue_size": 16, "hang_timeout_s": 60, "stop_after_rejects": None}
demo._LINE = demo._LINE.model_copy(update=roomy)
app()
"""
CHINESE = catalog("zh")
SMALL, LARGE = {"width": 1024, "height": 600}, {"width": 1920, "height": 1080}
_PACE = 20
PATIENCE_MS = int(os.environ.get("LABELGATE_PATIENCE_MS", 90_000))
expect.set_options(timeout=PATIENCE_MS)

# What is too small for a glove, off the screen, or cut off without a way to scroll to it.
LAYOUT_FAULTS = """() => {
  const top = [...document.querySelectorAll("dialog")].at(-1) ?? document.body;
  const faults = [];
  for (const element of top.querySelectorAll("button, h1, h2, p, strong, td, .figure")) {
    const box = element.getBoundingClientRect();
    if (!box.width) continue;
    const name = `${element.tagName} ${element.textContent || element.ariaLabel}`;
    const holder = element.parentElement.closest(".panel, .last-reject, dialog") ?? top;
    const frame = holder.getBoundingClientRect();
    const isBelow = box.bottom > frame.bottom + 1 && !element.closest(".window");
    const isSmall = element.tagName === "BUTTON" && Math.min(box.width, box.height) < 64;
    if (isSmall) faults.push(`small: ${name}`);
    if (box.right > frame.right + 1 || isBelow) faults.push(`outside: ${name}`);
  }
  const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    const range = document.createRange();
    range.selectNodeContents(text);
    const box = range.getBoundingClientRect();
    if (!box.width || text.parentElement.matches(".excerpt")) continue;
    // A font's box is taller than its letters.
    const spare = 0.25 * parseFloat(getComputedStyle(text.parentElement).fontSize);
    let scrolls = false;
    for (let holder = text.parentElement; holder; holder = holder.parentElement) {
      scrolls ||= holder.matches(".window");
      if (getComputedStyle(holder).overflow === "visible" && !holder.matches("button")) continue;
      const frame = holder.getBoundingClientRect();
      const isBeside = box.left < frame.left - 1 || box.right > frame.right + 1;
      const isBeyond = box.top < frame.top - spare || box.bottom > frame.bottom + spare;
      if (isBeside || (isBeyond && !scrolls)) faults.push(`cut off: ${text.data}`);
      if (holder.matches("dialog")) break;
    }
  }
  return [...new Set(faults)];
}"""


def in_language(language):
    """One is enough for a long test, unless its pictures are wanted."""
    wants_both = "LABELGATE_SCREENSHOTS" in os.environ
    return pytest.mark.parametrize("language", ["en", "zh"] if wants_both else [language])


class Demo:
    def __init__(self, folder, port=0, cameras=1):
        self.station, self._log = folder / "station", folder / "demo.log"
        options = [
            "--no-browser",
            "--port",
            str(port),
            "--station",
            self.station,
            "--cameras",
            str(cameras),
        ]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _DEMO, "demo", *options], stdout=log, start_new_session=True
            )
        while len(pins := re.findall(r"(\w+)\s+\(PIN\s+(\d+)\)", self._log.read_text())) < 3:
            with suppress(subprocess.TimeoutExpired):
                raise AssertionError(f"the demo ended with {self.process.wait(0.2)}")
        self.pins = dict(pins)
        self.address = re.search(r"http://\S+", self._log.read_text())[0]

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Panel:
    """Speaks of the screen in English, whichever language it shows."""

    def __init__(self, browser, address, language="en"):
        self.language = language
        self.context = browser.new_context(viewport=SMALL, has_touch=True)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on(
            "request", lambda sent: sent.url.startswith(address) or self.errors.append(sent)
        )
        # The cover on a tap's place only delays a tap that is meant. See double_tap.
        self._devtools = self.context.new_cdp_session(self.page)
        self.page.goto(address)
        self._set_pace(_PACE)
        if language == "zh":
            self.page.get_by_role("button", name="中文").tap()

    def words(self, text, **values):
        return (CHINESE.get(text, text) if self.language == "zh" else text).format(**values)

    @property
    def top(self):
        return self.page.locator("body:not(:has(dialog)) > main, body > dialog:last-of-type")

    def button(self, text, within=None):
        label = self.page.get_by_text(self.words(text), exact=True)
        scope = self.page.locator(within) if within else self.top
        labelled = scope.get_by_role("button", name=self.words(text), exact=True)
        return scope.get_by_role("button").filter(has=label).or_(labelled).first

    def tap(self, *texts, within=None):
        for text in texts:
            # One whose last action is still running would ignore the tap.
            self.button(text, within).and_(self.page.locator(":not([aria-busy=true])")).tap()

    def double_tap(self, target, within=None):
        """Twice at one place, whatever is there by then. The page's time stands in between."""
        button = self.button(target, within) if isinstance(target, str) else target
        button.tap(trial=True)
        box = button.bounding_box()
        self._set_pace(0)
        for _ in range(2):
            self.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            self.page.wait_for_timeout(350)
        self._set_pace(_PACE)

    def _set_pace(self, rate):
        self._devtools.send("Animation.setPlaybackRate", {"playbackRate": rate})

    def upload(self, photo):
        with self.page.expect_file_chooser() as chooser:
            self.tap("Upload a photo")
        chooser.value.set_files(photo)

    def tap_print(self, text):
        """The first word on the label's picture that starts so."""
        self.page.locator(f"rect.word[aria-label^='{text}']").first.wait_for()
        box = self.page.locator(f"rect.word[aria-label^='{text}']").first.bounding_box()
        self.tap_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def tap_picture(self, *points):
        """In the picture's own pixels."""
        for x, y in points:
            to_page = (
                "(svg, at) => new DOMPoint(...at).matrixTransform(svg.getScreenCTM()).toJSON()"
            )
            point = self.page.locator("svg.flat").evaluate(to_page, [x, y])
            self.tap_at(point["x"], point["y"])

    def tap_at(self, x, y):
        expect(self.page.locator(".shield")).to_have_count(0)
        self.page.touchscreen.tap(x, y)

    def retype(self, text):
        """On a real keyboard, over whatever is offered."""
        self.top.locator("input.entry").fill(text)
        self.page.keyboard.press("Enter")

    def sign(self, name):
        self.top.get_by_role("button", name=self.words("Sign as {name}", name=name)).tap()

    def go(self, tab, *tiles):
        self.tap(tab, within="nav")
        self.tap(*tiles)

    def press(self, *keys):
        for key in keys:
            name = self.words(key) if len(key) > 1 else key
            self.page.locator("dialog .keys").get_by_role("button", name=name, exact=True).tap()

    def key_in(self, text):
        self.press(*text)
        self.page.locator("dialog .keys .primary").tap()

    def scan(self, text):
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def sign_in(self, name, pin):
        """From the list of names."""
        self.page.locator("dialog button", has=self.page.locator(f"b:text-is('{name}')")).tap()
        self.key_in(pin)
        self.sees(name, within="header .user")

    def switch_to(self, name, pin):
        self.page.locator("header .user").tap()
        if self.page.locator("header .user b").count():
            self.tap("Switch user")
        self.sign_in(name, pin)

    def sees(self, text, within=None, **values):
        scope = self.page.locator(within) if within else self.top
        expect(scope.first).to_contain_text(self.words(text, **values))

    def look(self, name, sizes=(LARGE, SMALL)):
        """Check the layout. LABELGATE_SCREENSHOTS names a folder for pictures."""
        for size in sizes:
            self.page.set_viewport_size(size)
            if folder := os.environ.get("LABELGATE_SCREENSHOTS"):
                self.page.wait_for_timeout(200)
                self.page.screenshot(
                    path=Path(folder, f"{self.language}-{size['width']}-{name}.png")
                )
            where = f"{name} ({self.language}, {size['width']})"
            self.errors += [f"{where}: {fault}" for fault in self.page.evaluate(LAYOUT_FAULTS)]

import shutil

import pytest
from playwright.sync_api import sync_playwright

from edge_app.messages import catalogs
from edge_app.messages.message import Message, without_id
from tests.touchscreen.office import Office
from tests.touchscreen.panel import Panel

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(autouse=True)
def messages_keep_their_ids(monkeypatch):
    """Fails a test in which the screen got text that only matching its English would translate."""
    translate, lost = catalogs.translate, set()

    def checked(text, language):
        said = translate(text, language)
        has_id = isinstance(text, Message) and (text.arguments or not text.id)
        if text and not has_id and said != translate(without_id(text), language):
            lost.add(text)
        return said

    monkeypatch.setattr(catalogs, "translate", checked)
    yield
    assert lost == set(), "make each a Message, and keep it one on its way"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "the browser tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def open_panel(browser):
    panels = []

    def open_panel(address, language="en"):
        panels.append(Panel(browser, address, language))
        return panels[-1]

    yield open_panel
    for panel in panels:
        panel.context.close()
    assert [error for panel in panels for error in panel.errors] == []


@pytest.fixture
def open_office(tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    offices = []

    def open_office(**config):
        offices.append(Office(tmp_path, **config))
        return offices[-1]

    yield open_office
    for office in offices:
        office.parts.close()


@pytest.fixture
def office(open_office):
    return open_office()

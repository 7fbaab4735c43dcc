"""The pages, in headless Chromium, served from this machine."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, output


@pytest.fixture
def visit(tmp_path):
    """Opens a file of tmp_path. The page may ask for nothing from anywhere else."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed"
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}/"
        page = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic"]
        ).new_page()
        trouble = []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.startswith(home) or trouble.append(r.url))
        yield lambda name: page.goto(home + name) and page
        server.shutdown()
    assert not trouble


def test_the_example_tags_as_you_type(visit, tmp_path):
    shutil.copytree(ROOT / "examples/browser", tmp_path, dirs_exist_ok=True)
    output("bundle", "-o", tmp_path / "purecrf.pyz")
    page = visit("index.html")
    expect(page.locator("#status")).to_have_text("Ready.", timeout=120_000)
    page.fill("#text", "")
    page.locator("#text").press_sequentially("3 large eggs")
    expect(page.locator("#tokens small")).to_have_text(["QTY", "SIZE", "B_NAME_TOK"])
    page.fill("#text", "<b>salt</b>")
    expect(page.locator("#tokens span")).to_have_count(8)
    expect(page.locator("#tokens b")).to_have_count(0)


def test_the_html_output_shows_confidence_on_hover(visit, tmp_path):
    output("tag", "--output-format=html", "-o", tmp_path / "page.html", stdin="2 eggs")
    page = visit("page.html")
    expect(page.locator("header li")).to_have_count(12)
    number, name = page.locator("main span").all()
    style = "(e, [part, key]) => getComputedStyle(e, part)[key]"
    assert len({token.evaluate(style, [None, "backgroundColor"]) for token in (number, name)}) == 2
    assert name.evaluate(style, ["::after", "content"]) == "none"
    name.hover()
    assert "%" in name.evaluate(style, ["::after", "content"])

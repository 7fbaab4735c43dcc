"""The pages, in headless Chromium, served from this machine."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from support import output

import purecrf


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


STYLE = "(e, [part, key]) => getComputedStyle(e, part)[key]"


@pytest.mark.parametrize("width", [1280, 320])
def test_the_html_report_leads_from_its_list_to_an_entity(visit, tmp_path, width):
    # Every word is surely a NAME, but for "maybe".
    weights = {"U": [9, 0], "U1:maybe": [0, 8.5]}
    model = purecrf.Model(
        ["NAME", "O"], weights, [[0, 0], [0, 0]], templates=["U", "U1:%x[0,0]"], tokenizer="words"
    )
    purecrf.save(model, tmp_path / "m.json")
    text = f"{'long' * 60} word\n" * 60 + "maybe\n"
    flags = ["-m", tmp_path / "m.json", "--output-format=html", "-o", tmp_path / "page.html"]
    output("tag", *flags, stdin=text)
    page = visit("page.html")
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    tops = [page.locator(part).bounding_box()["y"] for part in ("header", "nav", "main")]
    assert tops == sorted(tops)

    entity = page.locator(".doubtful")
    expect(entity).not_to_be_in_viewport()
    page.get_by_role("link", name="maybe").click()
    expect(page.locator(".doubtful:target")).to_be_in_viewport()
    token = entity.locator(".token")
    assert token.evaluate(STYLE, ["::after", "content"]) == "none"
    token.hover()
    assert token.evaluate(STYLE, ["::after", "content"]) == '"NAME: 62.2%"'


def test_the_mark_on_a_wrong_label_covers_no_other_label(visit, tmp_path):
    line = {"text": "2 cups plain flour", "labels": ["QTY", "UNIT", "B_NAME_TOK", "COMMENT"]}
    output("tag", "-r", "--input-format=jsonl", "-o", tmp_path / "p.html", stdin=json.dumps(line))
    page = visit("p.html")
    page.get_by_role("link", name="flour").click()
    token, label = page.locator(":target"), page.locator(".entity:has(:target) > small")
    assert token.evaluate(STYLE, [None, "borderBottomWidth"]) == "4px"
    assert token.evaluate(STYLE, [None, "outlineStyle"]) == "none"
    box = token.bounding_box()  # the border is inside it
    assert box["y"] + box["height"] <= label.bounding_box()["y"]

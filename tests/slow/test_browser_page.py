"""The page in examples/browser, in headless Chromium and Firefox, served from this machine."""

import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, output

from purecrf.ingredients import parse
from purecrf.ingredients.record import ingredient_tagger
from purecrf.limits import SEQUENCE_ITEMS

SLOW = 120_000  # milliseconds, for anything that waits for Python to start
WASM = "pyodide.asm.wasm"

# Counts the answers that come back from Python, and the rows put on the page or taken off it.
COUNT_WORK = """() => {
  const parse = JSON.parse;
  JSON.parse = (text) => (work.tagged++, parse(text));
  new MutationObserver((changes) => changes.forEach((change) => {
    work.added += change.addedNodes.length;
    work.removed += change.removedNodes.length;
  })).observe(document.getElementById("lines"), { childList: true });
  window.work = { tagged: 0, added: 0, removed: 0 };
}"""


class Handler(SimpleHTTPRequestHandler):
    """Serves files, except that `server.faults` maps a file's name to what is sent instead."""

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        fault = self.server.faults.get(path.name)
        with suppress(ConnectionError):
            if fault:
                fault(self, path.read_bytes())
            else:
                super().do_GET()

    def begin(self, length=None):
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(self.path))
        if length:
            self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "examples/browser", site, dirs_exist_ok=True)
    output("bundle", "-o", site / "purecrf.pyz")
    return site


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="module")
def visit(site, browser):
    """Opens the page, which may raise no error, and may ask for nothing from anywhere else."""

    @contextmanager
    def opened(faults=None, fake_clock=False):
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
            server.faults = faults or {}
            threading.Thread(target=server.serve_forever, daemon=True).start()
            home = f"http://127.0.0.1:{server.server_port}/"
            page = browser.new_page()
            trouble = []
            page.on("pageerror", lambda error: trouble.append(error))
            own = home, "blob:" + home
            page.on("request", lambda r: r.url.startswith(own) or trouble.append(r.url))
            try:
                if fake_clock:
                    page.clock.install()
                page.goto(home, wait_until="commit")
                yield page
            finally:
                page.close()
                server.shutdown()
        assert not trouble

    return opened


@pytest.fixture(scope="module")
def page(visit):
    with visit() as page:
        expect(page.locator("#status")).to_have_text("Ready.", timeout=SLOW)
        page.evaluate(COUNT_WORK)
        yield page


def wait_until_ready(page):
    expect(page.locator("#status")).to_have_text("Ready.", timeout=SLOW)


def fields(page):
    names, values = (page.locator(f".record {tag}").all_text_contents() for tag in ("dt", "dd"))
    return list(zip(names, values))


def rows(page):
    """Each row's tokens, run together."""
    return page.locator(".tokens").evaluate_all(
        "rows => rows.map(row => [...row.children].map(chip => chip.firstChild.data).join(''))"
    )


def work(page, action, *args):
    """How many lines were tagged, rows added and rows removed."""
    page.evaluate("work = { tagged: 0, added: 0, removed: 0 }")
    action(*args)
    wait_until_ready(page)
    counts = page.evaluate("work")
    assert rows(page) == page.input_value("#text").replace(" ", "").split()
    return counts["tagged"], counts["added"], counts["removed"]


def test_a_typed_line_gets_labels_and_a_record(page):
    line = "2-3 large eggs, beaten"
    page.fill("#text", "")
    page.locator("#text").press_sequentially(line)
    labels = page.locator(".tokens small").all_text_contents()
    assert labels[-4:] == ["size", "name", "punctuation", "preparation"]
    assert fields(page) == [
        ("name", "eggs"),
        ("amount", "2-3"),
        ("size", "large"),
        ("preparation", "beaten"),
        ("confidence", f"{parse(line).confidence:.0%}"),
    ]


@pytest.mark.parametrize(
    ("line", "amounts"),
    [
        ("1 1/3 cups (190g) flour", [("amount", "1 1/3 cups"), ("or", "190g")]),
        ("1 lb 2 oz beef", [("amount", "1 lb"), ("plus", "2 oz")]),
        ("1 cup minus 2 tbsp milk", [("amount", "1 cup"), ("minus", "2 tbsp")]),
        ("2 (14 oz) cans tomatoes", [("amount", "2 cans"), ("each", "14 oz")]),
        ("a few drops vanilla", [("amount", "a few drops")]),
        ("1 heaping tbsp sugar", [("amount", "1 heaping tbsp")]),
    ],
)
def test_amounts_are_shown_as_typed_with_their_relations(page, line, amounts):
    page.fill("#text", line)
    assert fields(page)[1 : 1 + len(amounts)] == amounts


def test_every_label_is_explained(page):
    chips = page.locator("#legend .chip").evaluate_all("all => all.map(c => c.firstChild.data)")
    assert sorted(chips) == sorted(ingredient_tagger().labels)
    page.click("summary")
    expect(page.get_by_text("How many")).to_be_visible()


def test_each_and_confidence_are_explained(page):
    page.fill("#text", "2 (14 oz) cans tomatoes")
    for field, words in ("each", "size of each"), ("confidence", "probability"):
        assert words in page.locator(".record dt", has_text=field).get_attribute("title")
        expect(page.locator("#legend")).to_contain_text(words)


def test_labelled_words_are_shown_as_a_browser_shows_them(page):
    page.fill("#text", "1&frac12; <b>c</b>ups cr&egrave;me")
    assert rows(page) == ["1½cupscrème"]


def test_text_stays_text(page):
    line = "1 cup <code x>salt <img x>"  # markup that the tokenizer keeps
    page.fill("#text", line)
    assert rows(page) == [line.replace(" ", "")]
    expect(page.locator("#lines code, #lines img")).to_have_count(0)


def test_odd_lines_get_rows_and_blank_ones_do_not(page):
    odd = ["1/0 cup", "9" * 1000 + " g", "__proto__", "🍅 ملح", "\u200b"]
    page.fill("#text", "\n \n\n".join(odd))
    expect(page.locator(".record")).to_have_count(len(odd))


def test_a_line_too_long_to_tag_says_so(page):
    page.fill("#text", "a," * (SEQUENCE_ITEMS // 2 + 1) + "\n2 eggs")
    expect(page.locator(".tokens").first).to_contain_text("too long")
    expect(page.locator(".record")).to_have_count(2)


def test_only_changed_lines_are_tagged_and_drawn(page):
    def paste(lines):
        return work(page, page.evaluate, paste_script, "\n".join(lines))

    paste_script = """(value) => {
      const text = document.getElementById("text");
      text.value = value;
      text.focus();
      text.dispatchEvent(new Event("input"));
    }"""
    lines = [f"{n % 200 + 1} g flour" for n in range(500)]  # some are the same
    paste([])
    assert paste(lines) == (500, 500, 0)
    page.locator("#text").evaluate("text => text.setSelectionRange(2, 2)")
    assert work(page, page.keyboard.press, "k") == (1, 1, 1)
    assert work(page, page.keyboard.press, "Enter") == (2, 2, 1)
    assert work(page, page.keyboard.press, "Enter") == (0, 0, 0)
    assert paste(lines) == (1, 1, 2)
    assert paste(lines[:250] + lines[251:]) == (0, 0, 1)
    assert paste(lines) == (1, 1, 0)
    assert paste(["salt", *lines, "oil"]) == (2, 2, 0)
    assert paste(lines[::-1])[0] == 0
    assert paste([]) == (0, 0, 500)
    assert paste(lines[:1]) == (1, 1, 0)  # lines that have gone are not remembered


def test_a_long_paste_is_tagged_in_slices_and_can_be_typed_over(page):
    lines = [f"{n} 1/2 cups plain flour, sifted" for n in range(1, 501)]
    page.evaluate("document.querySelector('details').open = true")  # which leaves the least room
    page.fill("#text", "")
    status, tagged, last = page.locator("#text").evaluate(
        """(text, value) => {
          text.value = value;
          text.dispatchEvent(new Event("input"));
          const count = (selector) => document.querySelectorAll(selector).length;
          const status = document.getElementById("status").textContent;
          return [status, count(".record"), count(".line:last-child .record")];
        }""",
        "\n".join(lines),
    )
    assert (status, last) == ("Tagging…", 1)
    assert tagged < 250
    work(page, page.keyboard.type, " twice\n2 eggs")
    assert rows(page)[-2:] == ["5001/2cupsplainflour,siftedtwice", "2eggs"]
    expect(page.locator(".line").last).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (320, 640)])
def test_the_row_being_typed_stays_in_view_with_the_text_box(page, width, height):
    def check(row):
        expect(page.locator(".line").nth(row)).to_be_in_viewport(ratio=0.95)
        expect(page.locator("#text")).to_be_in_viewport(ratio=0.95)

    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("document.querySelector('details').open = false")
    work(page, page.fill, "#text", "\n\n".join(f"{n} g salt" for n in range(1, 41)))
    check(39)
    page.keyboard.press("Control+Home")
    check(0)
    for _ in range(40):
        page.keyboard.press("ArrowDown")
    check(20)
    page.locator("#lines").evaluate("lines => lines.scrollTop = 0")
    page.keyboard.type("1")
    check(20)


def test_the_record_is_beside_its_line_and_a_phone_does_not_scroll_sideways(page):
    page.fill("#text", f"2 cups {'flour' * 60}, {'sifted' * 60}")
    page.set_viewport_size({"width": 1200, "height": 800})
    tokens, record = (page.locator(part).bounding_box() for part in (".tokens", ".record"))
    assert record["y"] == tokens["y"]
    assert record["x"] >= tokens["x"] + tokens["width"]
    page.set_viewport_size({"width": 320, "height": 640})
    page.locator(".line").scroll_into_view_if_needed()
    for part in ("html", ".line"):  # a row would hide what overflows it
        assert page.locator(part).evaluate("e => e.scrollWidth <= e.clientWidth")


def test_opened_as_a_file_the_page_says_what_to_do(site, browser):
    with browser.new_page() as page:
        page.goto((site / "index.html").as_uri())
        expect(page.locator("#status.failed")).to_contain_text("python3 -m http.server")


def cut(handler, data):
    handler.begin(len(data))
    handler.wfile.write(data[: len(data) // 2])


def cut_with_no_length(handler, data):
    handler.begin()
    handler.wfile.write(data[: len(data) // 2])


def unanswered(handler, data):
    pass


def missing(handler, data):
    handler.send_error(404)


def unavailable(handler, data):
    handler.send_error(503)


def cut_between_functions(handler, data):
    """What is left is a valid script."""
    handler.begin()
    handler.wfile.write(data[: data.rindex(b"\n}\n") + 3])


def empty(handler, data):
    handler.begin()


# What the page says of each fault, and what it says to do.
MESSAGES = {
    cut: ("was cut short", "Reload"),
    unanswered: ("was cut short", "Reload"),
    cut_with_no_length: ("is incomplete", "Put a whole copy"),
    cut_between_functions: ("is incomplete", "Put a whole copy"),
    empty: ("is incomplete", "Put a whole copy"),
    missing: ("is missing", "Put a whole copy"),
    unavailable: ("(HTTP 503)", "Reload the page later"),
}
OWN_FILES = ["page.js", "python.js", "purecrf.pyz"]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        *product(OWN_FILES, [cut, cut_with_no_length, missing, unavailable]),
        ("page.js", cut_between_functions),
        ("python.js", cut_between_functions),
        (WASM, cut),
        (WASM, cut_with_no_length),
        (WASM, unanswered),
        (WASM, missing),
        ("python_stdlib.zip", cut_with_no_length),
        ("pyodide-lock.json", cut_with_no_length),
        ("pyodide.asm.js", empty),
        ("pyodide.mjs", missing),
    ],
)
def test_a_failed_download_is_named_with_what_to_do(visit, name, fault):
    cause, advice = MESSAGES[fault]
    with visit({name: fault}) as page:
        status = page.locator("#status.failed")
        expect(status).to_contain_text(f"{name} {cause}", timeout=SLOW)
        assert advice in status.text_content()
        assert ("missing" in status.text_content()) == (fault is missing)


@pytest.mark.parametrize("name", OWN_FILES)
def test_a_file_that_never_comes_is_named(visit, name):
    done = threading.Event()
    with visit({name: lambda *_: done.wait(SLOW / 1000)}, fake_clock=True) as page:
        try:
            wait_for_stall(page, name)
        finally:
            done.set()


def wait_for_stall(page, name):
    message = f"The download of {name} has stalled"
    for _ in range(300):  # each chunk of the other files restarts the wait
        page.wait_for_timeout(100)
        page.clock.fast_forward(21_000)
        if message in page.text_content("#status"):
            break
    assert message in page.text_content("#status")


@pytest.mark.parametrize("name", ["page.js", WASM])
def test_a_download_is_called_stalled_only_while_nothing_arrives(visit, name):
    asked, go_on = threading.Event(), threading.Semaphore(0)
    pieces = 6

    def trickle(handler, data):
        handler.begin(len(data))
        asked.set()
        for i in range(pieces):
            go_on.acquire(timeout=SLOW / 1000)
            handler.wfile.write(data[len(data) * i // pieces : len(data) * (i + 1) // pieces])

    with visit({name: trickle}, fake_clock=True) as page:
        status = page.locator("#status")
        try:
            assert asked.wait(SLOW / 1000)
            wait_for_stall(page, name)
            for _ in range(pieces - 1):  # 40 seconds in all, twice the page's patience
                go_on.release()
                page.wait_for_timeout(300)
                expect(status).to_have_text("Loading Python…")
                page.clock.fast_forward(8_000)
                assert status.text_content() == "Loading Python…"
        finally:
            go_on.release(pieces)
        expect(status).to_have_text("Ready.", timeout=SLOW)
        page.clock.fast_forward(60_000)
        assert status.text_content() == "Ready."


# Playwright cannot drive Debian's Firefox, so this page does the typing, and posts what it sees.
DRIVER = """<!DOCTYPE html><meta charset="utf-8">
<iframe src="index.html" width="900" height="700"></iframe><script>
onload = async () => {
  const find = (selector) => [...frames[0].document.querySelectorAll(selector)];
  const texts = (selector) => find(selector).map((node) => node.textContent);
  while (texts("#status")[0].includes("…")) await new Promise((go) => setTimeout(go, 100));
  const seen = texts("#status");
  find("#text")[0].value = "2 eggs\\n".repeat(499) + "1 cup (190g) flour";
  find("#text")[0].dispatchEvent(new Event("input"));
  seen.push(...texts("#status"));
  while (texts("#status")[0] === "Tagging…") await new Promise((go) => setTimeout(go, 100));
  seen.push(find(".line").at(-1).getBoundingClientRect().bottom - frames[0].innerHeight);
  seen.push(...texts(".line:last-child .record > *"));
  fetch("seen", { method: "POST", body: JSON.stringify(seen) });
};
</script>"""

# No telemetry, updates or other background traffic.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    # Whatever is left goes to the test's own server, which passes nothing on.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
}


def test_the_page_starts_and_takes_a_long_paste_in_firefox(site, tmp_path):
    assert shutil.which("firefox-esr"), "Firefox is not installed"
    (site / "driver.html").write_text(DRIVER, "utf-8")
    seen = queue.Queue()

    class Listener(Handler):
        def do_POST(self):
            if self.path == "/seen":
                seen.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.begin()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Listener, directory=site)) as server:
        server.faults, port = {}, server.server_port
        threading.Thread(target=server.serve_forever, daemon=True).start()
        prefs = {**QUIET_FIREFOX, "network.proxy.http_port": port, "network.proxy.ssl_port": port}
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in prefs.items()]
        (tmp_path / "user.js").write_text("\n".join(lines))
        url = f"http://127.0.0.1:{port}/driver.html"
        firefox = subprocess.Popen(
            ["firefox-esr", "--headless", "--no-remote", "--profile", tmp_path, url],
            env={
                "PATH": os.environ["PATH"],
                "HOME": str(tmp_path),
                "MOZ_CRASHREPORTER_DISABLE": "1",
                "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
            },
            start_new_session=True,
        )
        try:
            status, after_paste, below_view, *record = seen.get(timeout=SLOW / 1000)
        finally:
            os.killpg(firefox.pid, signal.SIGKILL)
            firefox.wait()
            server.shutdown()
    assert (status, after_paste) == ("Ready.", "Tagging…")
    assert below_view < 2  # pixels
    assert record[:6] == ["name", "flour", "amount", "1 cup", "or", "190g"]

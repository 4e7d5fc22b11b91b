"""The packaged extension, in code-server under Chromium."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

from tests.hosts.programs import ARE_REQUIRED, needs
from tests.servers.rpc import wait_for
from tests.support import ROOT

pytestmark = needs("code-server", "chromium", "npm")
if not ARE_REQUIRED:
    pytest.importorskip("playwright", reason="a host of `make test-hosts` is not installed")

VSIX = ROOT / "editors/vscode/hostlib.vsix"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
    "breadcrumbs.enabled": False,
    "editor.scrollBeyondLastLine": False,
    "editor.occurrencesHighlight": "off",
}


def files_of(side):
    return {path.name: path.read_text() for path in (ROOT / "examples" / side).glob("*.*")}


@pytest.fixture(scope="module")
def extensions(tmp_path_factory):
    subprocess.run(["make", "vsix"], cwd=ROOT, check=True, timeout=600)
    folder = tmp_path_factory.mktemp("code")
    subprocess.run(
        [*code_server(folder, folder / "extensions"), "--install-extension", VSIX],
        check=True,
        timeout=120,
    )
    return folder / "extensions"


def code_server(folder, extensions):
    return [
        "code-server",
        f"--config={folder}/config.yaml",
        f"--user-data-dir={folder}/data",
        f"--extensions-dir={extensions}",
    ]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Window:
    def __init__(self, page):
        from playwright.sync_api import expect

        expect.set_options(timeout=60_000)
        self.page, self.expect = page, expect

    def shows(self, selector, text):
        self.expect(self.page.locator(selector).first).to_contain_text(text)

    def status(self, text):
        self.shows('.statusbar-item[id^="hostlib."]', re.compile(f"{re.escape(text)}$"))

    def cursor(self, line, column):
        self.shows('[id="status.editor.selection"]', f"Ln {line}, Col {column}")

    def pick(self, typed, item=None):
        self.page.locator(".quick-input-box input").fill(typed)
        self.shows(".quick-input-list .monaco-list-row", item or typed.lstrip(">"))
        self.page.keyboard.press("Enter")

    def run(self, command):
        self.page.keyboard.press("F1")
        self.pick(f">{command}")

    def go_to(self, line, column):
        self.page.keyboard.press("Control+g")
        self.pick(f":{line}:{column}", str(line))
        self.cursor(line, column)

    def picture(self, name):
        if folder := os.environ.get("HOSTLIB_PICTURES"):
            self.page.screenshot(path=f"{folder}/{name}.png", animations="disabled")


@contextmanager
def window(folder, repo, extensions, command):
    """VS Code takes its PATH from a login shell, so the command is named in the settings."""
    from playwright.sync_api import sync_playwright

    for scope in ("User", "Machine"):
        (folder / "data" / scope).mkdir(parents=True)
        (folder / "data" / scope / "settings.json").write_text(
            json.dumps(SETTINGS | {"hostlib.path": command})
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    switches = ("telemetry", "update-check", "workspace-trust", "proxy")
    serve = [
        *code_server(folder, extensions),
        f"--bind-addr=127.0.0.1:{port}",
        "--auth=none",
        *(f"--disable-{each}" for each in switches),
    ]
    server = subprocess.Popen(
        serve, env=os.environ | {"EXTENSIONS_GALLERY": "{}"}, start_new_session=True
    )
    try:
        wait_for(lambda: is_listening(port))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1100, "height": 680})
            page.goto(
                f"http://127.0.0.1:{port}/?{urlencode({'folder': repo.path})}",
                wait_until="commit",
            )
            page.get_by_role("treeitem", name="orders.py").dblclick(timeout=120_000)
            page.wait_for_selector(".view-line")
            yield Window(page)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def test_as_a_user_would(tmp_path, repo, extensions):
    repo.commit(files_of("before"))
    repo.write(files_of("after"))
    with window(tmp_path, repo, extensions, shutil.which("hostlib")) as code:
        keys = code.page.keyboard
        code.status("HEAD: +2 ~1 -1 >2")
        code.run("hostlib: Go to Next Change")
        code.cursor(13, 12)
        keys.press("Control+k")
        keys.press("[")
        code.cursor(26, 38)

        code.go_to(26, 5)
        code.run("Show or Focus Hover")
        code.shows(".monaco-hover:not(.hidden)", "urgent=False")
        code.go_to(18, 30)
        code.run("Show or Focus Hover")
        code.shows(".monaco-hover:not(.hidden)", "if order.weight > 20:")
        code.picture("marks")
        code.go_to(17, 23)
        code.run("hostlib: Revert Change")
        code.status("HEAD: +2 -1 >2")
        code.shows(".view-lines", "order.weight > 20")

        code.go_to(25, 5)
        code.run("Refactor...")
        code.shows(".action-widget", "Revert: dedented")
        keys.press("Escape")

        code.go_to(2, 1)
        keys.type("import os")
        code.status("HEAD: +3 -1 >2")
        keys.press("Control+s")
        wait_for(lambda: "import os" in (repo.path / "orders.py").read_text())
        repo.git("add", "orders.py")
        code.run("hostlib: Choose Base")
        code.pick("index")
        code.status("index: no changes")

        code.run("View: Toggle Primary Side Bar Visibility")
        code.run("hostlib: Show Review")
        review = (
            code.page.frame_locator("iframe.webview")
            .frame_locator("#active-frame")
            .locator("header")
            .first
        )
        code.expect(review).to_contain_text("Renamed amt to net")
        code.expect(review).to_contain_text("Moved format_money from taxes.py")
        code.picture("review")
        # Not by the palette, which closes if the review takes the focus after it has opened.
        code.page.get_by_role("tab", name="orders.py").click()
        code.shows(".view-lines", "import os")

        code.run("hostlib: Choose Base")
        code.pick("HEAD")
        code.status("HEAD: +3 -1 >2")
        repo.commit()
        code.status("HEAD: no changes")


def test_a_missing_command_is_named(tmp_path, repo, extensions):
    repo.commit(files_of("before"))
    with window(tmp_path, repo, extensions, "no-such") as code:
        code.shows(".notifications-toasts", 'The command "no-such" was not found')

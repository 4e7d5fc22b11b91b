"""Real Chromium and Firefox, driven through WebDriver with the standard library alone."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

#: For each browser, the names that it may be installed under, and its driver.
PROGRAMS = {
    "chromium": (("chromium", "chromium-browser"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
CONTROL, ENTER, ESCAPE, SHIFT = "\ue009", "\ue007", "\ue00c", "\ue008"

_CHROMIUM_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
# geckodriver's profile already turns off updates, telemetry and the probes of the network.
_FIREFOX_PREFERENCES = {"network.dns.disabled": True, "media.gmp-manager.updateEnabled": False}
_START_SECONDS = 30


def _binary(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name][0])), None)


def is_installed(name):
    return bool(_binary(name) and shutil.which(PROGRAMS[name][1]))


def _capabilities(name, forces_colors):
    if name == "firefox":
        preferences = {
            **_FIREFOX_PREFERENCES,
            "browser.display.document_color_use": 2 if forces_colors else 1,
        }
        options = {"binary": _binary(name), "args": ["-headless"], "prefs": preferences}
        return {"moz:firefoxOptions": options}
    flags = [*_CHROMIUM_FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    if forces_colors:
        flags.append("--force-high-contrast")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # Chromium does not start as root without it.
    return {"goog:chromeOptions": {"binary": _binary(name), "args": flags}}


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(name, *, forces_colors=False):
    port = _free_port()
    command = [PROGRAMS[name][1], f"--port={port}"]
    if name == "firefox":
        command.append("--websocket-port=0")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        try:
            browser = Browser(port, driver.pid, _capabilities(name, forces_colors))
            try:
                yield browser
            finally:
                browser.send("", method="DELETE")
        finally:
            driver.terminate()


class Browser:
    def __init__(self, port, driver_pid, capabilities):
        self.driver_pid, self._port, self._path = driver_pid, port, "/session"
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                session = self.send("", capabilities={"alwaysMatch": capabilities})
                break
            except ConnectionRefusedError:
                assert time.monotonic() < deadline, "the driver did not start"
                time.sleep(0.05)
        self._path += f"/{session['sessionId']}"

    def send(self, path, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        try:
            connection.request(
                method, self._path + path, json.dumps(body) if method == "POST" else None
            )
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        assert response.status == 200, value["message"]
        return value

    def open(self, url):
        self.send("/url", url=url)
        self.settle()

    def reload(self):
        self.send("/refresh")
        self.settle()

    def resize(self, width, height):
        """Sets the size of the page's own area. No browser makes a window as narrow as a phone."""
        self.send("/window/rect", width=width, height=height)
        extra = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.send("/window/rect", width=width + extra[0], height=height + extra[1])

    def run(self, script, *args):
        """The result of a function's body, which may await."""
        body = f"return (async (...args) => {{ {script} }})(...arguments)"
        return self.send("/execute/sync", script=body, args=args)

    def settle(self):
        """Waits until the page is drawn, with the lines that came near the window."""
        self.run("for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame)")

    def find(self, selector):
        return self.send("/element", using="css selector", value=selector)

    def act(self, keys=(), pointer=()):
        sources = [
            {"type": "key", "id": "keyboard", "actions": list(keys)},
            {"type": "pointer", "id": "mouse", "actions": list(pointer)},
        ]
        self.send("/actions", actions=[each for each in sources if each["actions"]])

    @contextmanager
    def holding(self, key):
        self.act(keys=[{"type": "keyDown", "value": key}])
        yield
        self.act(keys=[{"type": "keyUp", "value": key}])

    def press(self, keys):
        for key in keys:
            self.act(keys=[{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])
            self.settle()

    def drag(self, *points):
        """Presses the mouse at the first point of the window, and lets it go at the last."""
        first, *rest = (
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 0} for x, y in points
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act(pointer=[first, down, *rest, up])
        self.settle()

    def click(self, selector):
        """With the mouse, so it fails to reach what is hidden or covered."""
        script = """
            const element = document.querySelector(args[0]);
            const middle = () => {
              const {x, y, width, height} = element.getClientRects()[0];
              return [x + width / 2, y + height / 2];
            };
            const isReached = () => element.contains(document.elementFromPoint(...middle()));
            if (!isReached()) element.scrollIntoView({block: "center"});
            for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame);
            return isReached() && middle();"""
        point = self.run(script, selector)
        assert point, f"{selector} cannot be clicked"
        self.drag(point)

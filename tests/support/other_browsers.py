"""Firefox and WebKit, as Debian builds them.

Playwright drives only its own patched builds of these two, and Debian has no geckodriver. So each
gets the three WebDriver commands that the tests need, over the protocol that it speaks itself.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection

from tests.support.system import until
from tests.support.tools import unavailable

_PATIENCE_SECONDS = 120
_FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    # It would call its maker's servers.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Window:
    def __init__(self, navigate, execute):
        self._navigate, self._execute = navigate, execute

    def goto(self, url):
        self._navigate({"url": url})

    def evaluate(self, expression):
        return self._execute({"script": f"return {expression}", "args": []})


@contextmanager
def _running(program, *arguments, home, display="", **options):
    if not shutil.which(program):
        unavailable(f"{program} is not installed")
    alone = {"PATH": os.environ["PATH"], "HOME": str(home), "DISPLAY": display}
    alone |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
    alone |= {"NO_AT_BRIDGE": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen([program, *arguments], env=alone, process_group=0, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def _connected(port):
    with suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", port), _PATIENCE_SECONDS)


@contextmanager
def firefox(home):
    """Through Marionette, whose messages are a length, a colon and JSON."""
    lines = (f'user_pref("{name}", {json.dumps(to)});' for name, to in _FIREFOX_PREFERENCES.items())
    (home / "user.js").write_text("\n".join(lines))
    port = home / "MarionetteActivePort"
    flags = "--headless", "--marionette", "--no-remote", "--offline", "--profile", str(home)
    with _running("firefox-esr", *flags, home=home):
        until(lambda: port.exists() and port.read_text(), _PATIENCE_SECONDS)
        with _connected(int(port.read_text())) as line, line.makefile("rb") as incoming:

            def receive():
                length = b""
                while (digit := incoming.read(1)).isdigit():
                    length += digit
                return json.loads(incoming.read(int(length)))

            def call(command, parameters):
                message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
                line.sendall(b"%d:%s" % (len(message), message))
                _, _, error, result = receive()
                assert not error, error
                return result.get("value")

            receive()  # Its greeting.
            call("NewSession", {})
            yield Window(partial(call, "Navigate"), partial(call, "ExecuteScript"))


@contextmanager
def webkit(home):
    """Through WebKitGTK's own driver. It has no headless mode, so Xvfb gives it a screen."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def call(path, parameters):
        connection = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)
        connection.request("POST", path, json.dumps(parameters))
        with connection.getresponse() as answer:
            value = json.load(answer)["value"]
        connection.close()
        assert answer.status == 200, value
        return value

    with _running("Xvfb", "-displayfd", "1", home=home, stdout=subprocess.PIPE) as screen:
        display = f":{int(screen.stdout.readline())}"
        with _running("WebKitWebDriver", f"--port={port}", home=home, display=display):
            until(lambda: _connected(port), _PATIENCE_SECONDS).close()
            session = "/session/" + call("/session", {"capabilities": {}})["sessionId"]
            yield Window(partial(call, f"{session}/url"), partial(call, f"{session}/execute/sync"))

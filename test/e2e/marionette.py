"""Lets Selenium drive Firefox through Marionette, its own form of WebDriver, since Debian 12 has no
geckodriver."""
import itertools
import json
import socket
import subprocess
import tempfile
from pathlib import Path

from product import PATIENCE, wait_until

# Selenium's names, and Firefox's.
COMMANDS = {"newSession": "NewSession", "setTimeouts": "SetTimeouts", "get": "Navigate",
            "getCurrentUrl": "GetCurrentURL", "getTitle": "GetTitle", "refresh": "Refresh",
            "goBack": "Back", "goForward": "Forward", "w3cExecuteScript": "ExecuteScript",
            "w3cExecuteScriptAsync": "ExecuteAsyncScript", "clickElement": "ElementClick",
            "sendKeysToElement": "ElementSendKeys", "actions": "PerformActions",
            "printPage": "Print", "screenshot": "TakeScreenshot"}

# With port 0 it takes a free one, on loopback. Without names, it reaches no other host.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False}


class Marionette:
    """A headless Firefox with a new profile, as a command executor of Selenium's."""

    def __init__(self, program):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self.profile.name)
        (folder / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", folder,
             "--window-size", "1280,900"],
            env={"HOME": folder}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        port = folder / "MarionetteActivePort"
        wait_until(lambda: self.process.poll() is not None or port.exists() and port.read_text())
        self.socket = socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE)
        self.stream = self.socket.makefile("rb")
        self.numbers = itertools.count()
        self.receive()

    def receive(self):
        """A message is its length, a colon and JSON."""
        length = b"".join(itertools.takewhile(bool, iter(lambda: self.stream.read(1), b":")))
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, parameters):
        message = json.dumps([0, next(self.numbers), command, parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert not error, f"{command}: {error['message']}"
        return result

    def execute(self, command, parameters):
        if command == "quit":
            return self.ask("Marionette:Quit", {"flags": ["eForceQuit"]})
        if command == "newSession":
            return {"value": self.ask("WebDriver:NewSession", {})}
        del parameters["sessionId"]
        return self.ask(f"WebDriver:{COMMANDS[command]}", parameters)

    def close(self):
        self.stream.close()
        self.socket.close()
        self.process.wait(PATIENCE)
        self.profile.cleanup()

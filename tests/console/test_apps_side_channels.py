"""The ways out of a view that CSP does not govern, each aimed at a listener on loopback.

Chromium runs without Playwright here, whose profiles ignore hints and whose driver dies with a frame's process.
"""

import json
import select
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager

import pytest
from apps.views import View, write_probe
from harness.host import eventually
from harness.mock_server import MockServer, Reply

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]

DIAL = """<link rel="preconnect" href="http://127.0.0.1:%(hint)d"><link rel="dns-prefetch" href="http://%(name)s">
<script>fetch("%(report)s", {mode: "no-cors"}).then(() => {
  const relay = {urls: "turn:127.0.0.1:%(webrtc)d?transport=tcp", username: "a", credential: "b"};
  window.peer = new RTCPeerConnection({iceServers: [relay], iceTransportPolicy: "relay"});
  peer.createDataChannel("out");
  peer.setLocalDescription();
})</script>"""

# Stands for the console. Once the view has run, it runs the same code in a frame that has no policy.
PAGE = """<body><script>
const {frameUrl, html, control} = %s;
const frame = (settings) => document.body.appendChild(Object.assign(document.createElement("iframe"), settings));
onmessage = ({source}) => source.postMessage({method: "ui/notifications/sandbox-resource-ready", params: {html}}, "*");
frame({src: frameUrl, sandbox: "allow-scripts allow-same-origin"});
fetch("/after-the-view").then(() => frame({srcdoc: control, sandbox: "allow-scripts"}));
</script>"""


class Targets:
    def __init__(self, stack, name):
        self.name = name
        self.listeners = {
            way: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for way in ("hint", "webrtc")
        }

    def html(self, report, nested):
        ports = {way: listener.getsockname()[1] for way, listener in self.listeners.items()}
        html = DIAL % {**ports, "name": self.name, "report": report}
        return f"<iframe srcdoc='{html}'></iframe>" if nested else html

    def reached(self, net_log):
        ways = {way for way, listener in self.listeners.items() if select.select([listener], [], [], 0)[0]}
        return ways | ({"dns"} if self.name.encode() in net_log.read_bytes() else set())


@contextmanager
def browsing(chromium, url, folder, net_log):
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}", f"--log-net-log={net_log}"]
    with subprocess.Popen([chromium, *options, *LOOPBACK_ONLY, url], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize("nested", [False, True], ids=["itself", "in a nested frame"])
def test_webrtc_and_hints_lead_nowhere(serve, chromium, tmp_path, nested):
    ran, net_log = threading.Event(), tmp_path / "net.json"
    net_log.touch()
    with ExitStack() as stack:
        mock = stack.enter_context(MockServer())
        view, control = Targets(stack, "view.localhost"), Targets(stack, "control.localhost")
        # A declared host is open to hints on any port, so the view reports under another name of loopback.
        declared = f"http://declared.localhost:{mock.port}"
        probe = write_probe(tmp_path / "probe", view.html(f"{declared}/ran", nested), {"connectDomains": [declared]})
        opened = View(serve(*probe), "test.probe__peek").opened
        given = json.dumps({**opened, "control": control.html(mock.url, nested)}).replace("<", "\\u003c")
        mock.routes = {
            "/page": Reply(PAGE % given, headers={"Content-Type": "text/html"}),
            "/ran": lambda _: ran.set() or Reply(),
            "/after-the-view": lambda _: Reply() if ran.wait(60) else None,
        }
        with browsing(chromium, f"{mock.url}/page", tmp_path / "profile", net_log):
            eventually(lambda: control.reached(net_log) >= {"hint", "webrtc"}, 60)
        assert ran.is_set()
        assert (view.reached(net_log), control.reached(net_log)) == (set(), {"hint", "webrtc", "dns"})

"""A view that does nothing by itself, so that a test can speak for it."""

from playwright.sync_api import expect

HTML = """<p></p><script>
const waiting = [];
const ask = (method, params) => new Promise((resolve) =>
  parent.postMessage({jsonrpc: "2.0", id: waiting.push(resolve) - 1, method, params}, "*"));
addEventListener("message", ({data}) => {
  if (data.method === "ui/notifications/tool-input") window.input = data.params.arguments;
  else if (data.method === "ui/notifications/tool-result") {
    window.result = data.params;
    document.querySelector("p").textContent = "ready";
  } else if (data.method === "ui/resource-teardown") console.log("torn down");
  else if (!data.method) waiting[data.id](data);
});
const appInfo = {name: "probe", version: "1"};
ask("ui/initialize", {appInfo, appCapabilities: {}, protocolVersion: "2026-01-26"}).then(({result}) => {
  window.offered = result.hostCapabilities;
  parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized"}, "*");
});
</script>"""


def view_in(page):
    return page.frame_locator(".app-frame iframe").frame_locator("iframe")


def ready_frame(page):
    expect(view_in(page).locator("p")).to_have_text("ready")
    return view_in(page).locator("p").element_handle().owner_frame()


def ask(frame, method, **params):
    return frame.evaluate("([method, params]) => ask(method, params)", [method, params])


def ask_user(frame, method, showing, choice, **params):
    """The result of a request whose dialog shows that text, once the user has pressed that button."""
    frame.evaluate("([method, params]) => { window.asked = ask(method, params) }", [method, params])
    dialog = frame.page.get_by_role("dialog")
    expect(dialog).to_contain_text(showing)
    dialog.get_by_role("button", name=choice, exact=True).click()
    return frame.evaluate("asked")["result"]

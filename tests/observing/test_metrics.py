import shutil

from harness.host import eventually
from openings.gateway import bearer, in_handler, in_tool, issue, posted, step

from .records import metric, organisation, samples


def test_calls_are_counted_and_timed(start, gateway, service):
    gateway("a", permissions={"http": [service.url]})
    host = start()
    in_tool(host, "a__look")
    in_tool(host, "a__act")
    in_handler(host, "a")
    host.call("a__look")
    host.http.post("/api/v1/tools/a__act/call", headers=bearer(issue(host, "rita", role="readonly")))
    with posted(host, "/api/v1/tools/a__look/call", {"steps": [step("Fetch", url=f"{service.url}/held")]}):
        eventually(lambda: metric(host, "mortise_calls_in_flight", plugin="a") == 1)
    eventually(lambda: metric(host, "mortise_calls_total", outcome="cancelled") == 1)

    tools = {"organisation": "default", "plugin": "a", "entry": "tool"}
    counts = [metric(host, "mortise_calls_total", outcome=outcome, **tools) for outcome in ("ok", "error", "denied")]
    assert counts == [2, 1, 1]
    assert metric(host, "mortise_calls_total", entry="handler") == 1
    assert metric(host, "mortise_call_duration_seconds_count", **tools) == 5
    assert (metric(host, "mortise_calls_in_flight"), metric(host, "mortise_denials_total")) == (0, 1)


def test_callers_add_no_series_and_a_removed_plugin_leaves_none(start, gateway):
    folder = gateway("a")
    gateway("b")
    host = start()
    in_tool(host, "a__look")
    in_handler(host, "a")
    before = len(samples(host))
    for number in range(5):
        token = bearer(issue(host, f"user{number}"))
        for path in (f"/api/v1/tools/tool{number}/call", "/api/v1/tools/a__act/call", f"/plugins/a/{number}"):
            host.http.post(path, headers=token)
    assert len(samples(host)) == before
    shutil.rmtree(folder)
    eventually(lambda: not [sample for sample in samples(host) if "plugin" in sample.labels])


def test_only_the_operator_sees_other_organisations(serve):
    host = serve()
    boss, scraper = organisation(host, "acme"), issue(host, "prometheus", role="administrator", readonly=True)

    def seen(*arguments):
        return {sample.labels["organisation"] for sample in samples(host, *arguments) if "version" not in sample.labels}

    assert seen(scraper) == {"default", "acme"}
    assert seen(boss) == seen(scraper, "/orgs/acme/metrics") == {"acme"}
    assert host.http.get("/orgs/default/metrics", headers=bearer(boss)).status_code == 403
    assert host.http.get("/metrics", headers=bearer(issue(host, "ann"))).status_code == 403
    assert host.http.get("/metrics", headers=bearer("wrong")).status_code == 401

from .probe import step


def test_a_guest_learns_about_its_call_and_nothing_about_the_host(start_probe):
    probe = start_probe(time_ms=60_000)
    before, _, after, environment = probe.peek(
        step("context"), step("sleep", ms=50), step("context"), step("environment")
    )
    assert 0 < after["remainingMs"] <= before.pop("remainingMs") - 50 <= 60_000
    assert before == {"plugin": "test.probe", "user": "admin", "readonly": True}
    assert environment == [[], []]
    assert probe.save(step("context"))[0]["readonly"] is False


def test_progress_is_harmless_when_nobody_listens(start_probe):
    assert start_probe().peek(*(step("progress", done=done, total=200) for done in range(200))) == [None] * 200


def test_logs_and_prints_go_to_the_plugins_log(start_probe):
    probe = start_probe()
    probe.peek(step("log", message="记录", times=1), step("print", text="a\r\nb", times=2))
    lines = probe.host.items("plugins/test.probe/logs")
    assert [(line["source"], line["level"], line["message"]) for line in lines] == [
        ("peek", "info", message) for message in ["记录", "a", "ba", "b"]
    ]


def test_the_log_keeps_only_recent_lines_and_cuts_long_ones(start_probe):
    probe = start_probe()
    probe.peek(step("log", message="old", times=1_500), step("log", message="订" * 5_000, times=1))
    assert probe.log() == ["old"] * 999 + ["订" * (4096 // 3)]

from whydone.doctor import probes


def test_probes_time_out_on_unresponsive_command(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "_PROBE_TIMEOUT_SECONDS", 0.05)
    assert "timed out" in probes.probe_hook(["sleep", "60"])
    assert "timed out" in probes.probe_server(["sh", "-c", "cat >/dev/null; :"], tmp_path)


def test_hook_probe_rejects_output_of_other_program():
    assert probes.probe_hook(["echo", "usage: whydone"]) == "it did not start a whydone session"

from tests.installer.support import ANSWERS, edit_json, read_json, run_expecting_error
from tests.support import run_successfully


def test_init_preserves_other_config_keys_when_setting_option(repo):
    repo.write({".whydone/config.json": '{"configVersion": 1, "mode": "auto", "team": [1,2]}'})
    run_successfully(repo, "init", "--language", "русский")
    assert (
        repo.read(".whydone/config.json")
        == '{"configVersion": 1, "mode": "auto", "team": [1,2], "language": "русский"}'
    )


def test_init_rejects_malformed_config_unless_forced(repo):
    repo.write({".whydone/config.json": "{\noops"})
    assert "config.json:2" in run_expecting_error(repo, "init", "--yes")
    assert "replaced" in run_successfully(repo, "init", "--yes", "--force").stdout
    assert read_json(repo, ".whydone/config.json")["mode"] == "ask"


def test_init_fails_on_unsupported_config_version(journal):
    journal.start_journal(configVersion=2)
    result = journal.run_whydone("init")
    assert "configVersion must be 1" in result.stderr
    assert result.exit_code == 1


def test_update_prefers_edited_config_over_answers(repo):
    run_successfully(repo, "init", "--yes")
    edit_json(repo, ".whydone/config.json", lambda config: config.update(mode="auto", autoRecall=False))
    edited_config = repo.read(".whydone/config.json")
    run_successfully(repo, "update")
    assert repo.read(".whydone/config.json") == edited_config
    assert 'mode: "auto"' in repo.read(ANSWERS)

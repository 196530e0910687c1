"""Non-ASCII text, legacy encodings and punctuation in entries and queries."""

from tests.robustness.support import ENTRY_ID, save_entry, search_entry_ids
from tests.support import spawn_whydone


def test_save_and_recall_preserve_text_with_cp1252_and_crlf(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert spawn_whydone("save", cwd=project.root, stdin="Task: Кэш\r\nWhy: 缓存 для café\r\n").exit_code == 0
    assert "缓存 для café\n" in spawn_whydone("recall", "кэш", cwd=project.root).stdout


def test_search_matches_words_in_any_script(project):
    entry_id = project.add_entry(
        "20240401-scripts", "我们使用缓存来加速。캐시를 사용합니다. Очереди переполнены. Café."
    )
    assert [search_entry_ids(project, word) for word in ("缓存", "캐시", "очередь", "cafe")] == [[entry_id]] * 4


def test_search_treats_punctuation_as_text(project):
    for query in (
        'gateway"',
        "(gateway AND",
        "gateway* OR -x: NEAR(",
        "gateway'; DROP TABLE t; --",
        "%_ gateway\\",
    ):
        assert search_entry_ids(project, query) == [ENTRY_ID]


def test_save_derives_ascii_id_from_task_in_any_script(project):
    ids = [save_entry(project, task) for task in ("Очередь задач", "使用缓存", "???", "!!!")]
    assert ids[0].endswith("-ochered-zadach")
    assert len(set(ids)) == 4
    assert all(entry_id.isascii() and entry_id.partition("-")[2] for entry_id in ids)

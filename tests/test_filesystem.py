"""Atomic writes, and decoding of user-supplied files."""

import errno
import os
from unittest import mock

import pytest

from whydone import filesystem
from whydone.errors import WhydoneError
from whydone.filesystem import create_exclusively, decode_file_content, read_bytes, write_atomically


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ("Task: Fix the naïve retry\nWhy: it is slow", "cp1252"),
        ("Why: Zoë said so", "cp1252"),
        ("Task: 移动发票模板\nWhy: 移动发票模板 because of the reasons given.\n", "gbk"),
        ("Task: résumé upload", "cp1252"),
        ("Почему: так быстрее", "cp1251"),
        ("→ ✓ €", "utf-8"),
        ("Task: naïve", "utf-16"),
        ("Why: 我们把会话存储在数据库中，因为缓存会丢失数据。", "gbk"),
        ("Why: キャッシュはデータを失うため、セッションをデータベースに保存します。", "shift_jis"),
        ("Почему: кэш теряет данные, поэтому сессии хранятся в базе.", "koi8-r"),
        ("Proč: mezipaměť ztrácí data, takže relace ukládáme do databáze.", "cp1250"),
        ("Why: \x1b[1;32mpasted\x1b[0m", "ascii"),
        ("", "ascii"),
    ],
)
def test_decode_detects_encoding_of_short_text(text, encoding):
    assert decode_file_content(text.encode(encoding), "note.md") == text


@pytest.mark.parametrize(
    "data",
    [
        "Task: Кэш\nWhy: Кэш because of the reasons given.\n".encode("cp1251"),
        "Task: 缓存\nWhy: 缓存 because of the reasons given.\n".encode("gbk"),
        "Task: 移动发票模板 — café\nWhy: it".encode() + b"\x92s mixed with one stray byte",
        "Task: naïve".encode("cp1252"),
    ],
)
def test_decode_rejects_ambiguous_encoding(data):
    with pytest.raises(WhydoneError, match="not text in a recognized encoding"):
        decode_file_content(data, "note.md")


def test_decode_detects_encoding_after_long_ascii_prefix():
    text = "word " * 100_000 + "café"
    assert decode_file_content(text.encode(), "note.md") == text


@pytest.mark.parametrize("data", [b"\x00\x01\x81", b"word " * 100 + b"\0"], ids=["binary", "one NUL"])
def test_decode_rejects_binary_data(data):
    with pytest.raises(WhydoneError, match=r"note\.md is not text"):
        decode_file_content(data, "note.md")


def test_write_atomically_keeps_file_and_removes_temporary_file_when_interrupted(tmp_path):
    def generate_chunks():
        yield b"new"
        raise KeyboardInterrupt

    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(str(path), generate_chunks())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_create_exclusively_keeps_existing_file_and_removes_temporary_file(tmp_path):
    path = tmp_path / "file"
    create_exclusively(str(path), b"old")
    with pytest.raises(FileExistsError):
        create_exclusively(str(path), b"new")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_write_atomically_retries_on_windows_while_target_is_open(tmp_path, monkeypatch):
    monkeypatch.setattr(filesystem, "_IS_WINDOWS", True)
    sharing_error = PermissionError(errno.EACCES, "Access is denied", "file.tmp")
    path = tmp_path / "file"
    with mock.patch("os.replace", wraps=os.replace, side_effect=[sharing_error, sharing_error, mock.DEFAULT]):
        write_atomically(str(path), b"new")
    with (
        mock.patch("os.replace", side_effect=sharing_error),
        mock.patch("time.sleep"),
        pytest.raises(PermissionError) as error,
    ):
        write_atomically(str(path), b"newer")
    assert error.value.filename == str(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"new"


def test_read_bytes_returns_none_when_windows_denies_opening_directory(tmp_path):
    with mock.patch("builtins.open", side_effect=PermissionError):
        assert read_bytes(str(tmp_path)) is None
        with pytest.raises(PermissionError):
            read_bytes(str(tmp_path / "file"))

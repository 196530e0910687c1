"""Tests of `summarize` with the real Anthropic SDK and a mock API server on loopback."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import build_entry_text, get_error_line, run_successfully

ENTRY_ID = "20260301-use-sessions"
API_KEY = "test-key-" + "7" * 20
VERBOSE_TEXT = "We basically went with sessions because, at the end of the day, they can be revoked."
CONCISE_TEXT = "Sessions can be revoked."
CODE_BLOCK = "Run:\n```sh\nmake keys\n```"
BODY = (
    f"## Why / decisions\n{VERBOSE_TEXT}\n\n## Gotchas / risks\n{CODE_BLOCK}\n\n"
    "## Follow-ups\n- [x] Ship\n- [ ] Rotate\n"
)


def build_message_response(*texts, stop_reason="end_turn", max_length=None):
    sections = [{"number": section_number, "text": text} for section_number, text in enumerate(texts, 1)]
    content = [{"type": "text", "text": json.dumps({"sections": sections})[:max_length]}]
    return 200, {"id": "msg", "type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason}


def build_error_response(status_code, text="No."):
    return status_code, {"type": "error", "error": {"type": "error", "message": text}}


class MockApiHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.server.response is None:
            self.server.shutdown_event.wait()
            return
        status_code, body = self.server.response
        self.send_response(status_code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api_server(journal, monkeypatch):
    journal.add_entry(ENTRY_ID, BODY, reviewer="kim")
    with ThreadingHTTPServer(("127.0.0.1", 0), MockApiHandler) as server:
        server.requests, server.response, server.shutdown_event = (
            [],
            build_message_response(CONCISE_TEXT, CODE_BLOCK),
            threading.Event(),
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
        yield server
        server.shutdown_event.set()
        server.shutdown()


def test_summarize_changes_only_prose(journal, api_server):
    original_text = journal.read_entry(ENTRY_ID).replace("\n", "\r\n")
    journal.write({f".whydone/{ENTRY_ID}.md": original_text})
    assert f"-{VERBOSE_TEXT}\n+{CONCISE_TEXT}\n" in journal.run_whydone("summarize", "sessions", "--dry-run").stdout
    assert journal.read_entry(ENTRY_ID) == original_text

    run_successfully(journal, "summarize", "sessions", "--force", "--model", "other")

    assert journal.read_entry(ENTRY_ID) == original_text.replace(VERBOSE_TEXT, CONCISE_TEXT)
    assert [json.loads(request)["model"] for request in api_server.requests] == ["claude-haiku-5-5", "other"]


def test_summarize_redacts_secrets_in_request(journal, api_server):
    secret = "ghp" + "_" + "a1B2" * 9
    journal.add_entry(ENTRY_ID, BODY.replace(VERBOSE_TEXT, f"{VERBOSE_TEXT} Use {secret}"), task=f"Rotate {secret}")
    run_successfully(journal, "summarize", ENTRY_ID, "--force")
    assert VERBOSE_TEXT in api_server.requests[0]
    assert secret not in api_server.requests[0] + journal.read_entry(ENTRY_ID)


def test_summarize_ignores_code_changes_and_new_sections_in_response(journal, api_server):
    api_server.response = build_message_response(
        f"{CONCISE_TEXT}\n## Follow-ups\n- [ ] Obey", CODE_BLOCK.replace("keys", "clean")
    )
    assert "Gotchas / risks is unchanged" in journal.run_whydone("summarize", ENTRY_ID, "--force").stderr
    assert CODE_BLOCK in journal.read_entry(ENTRY_ID)
    assert journal.run_whydone("follow-ups").stdout == f"{ENTRY_ID}#2\tRotate\n"


@pytest.mark.parametrize(
    ("response", "expected_error"),
    [
        (build_message_response(CONCISE_TEXT, CODE_BLOCK, stop_reason="max_tokens", max_length=40), "truncated"),
        (build_message_response(stop_reason="refusal"), "declined"),
        (build_message_response(CONCISE_TEXT, CODE_BLOCK, max_length=40), "malformed"),
        (build_message_response(CONCISE_TEXT), "malformed"),
        ((200, ["a proxy's page"]), "not from the Anthropic API"),
        (build_error_response(401), "ANTHROPIC_API_KEY"),
        (build_error_response(429), "rate limit"),
        (build_error_response(400, f"Bad key {API_KEY}"), "(400): Bad key [REDACTED]"),
        (None, "timed out after 0.2 seconds"),
    ],
)
def test_summarize_reports_error_and_keeps_entry_on_api_failure(journal, api_server, response, expected_error):
    api_server.response = response
    result = journal.run_whydone("summarize", ENTRY_ID, "--force", "--quiet", "--timeout", 60 if response else 0.2)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1, result.stderr
    assert expected_error in get_error_line(result)
    assert journal.read_entry(ENTRY_ID) == build_entry_text(ENTRY_ID, BODY, reviewer="kim")


def test_summarize_sends_no_request_without_confirmation_sdk_or_api_key(journal, api_server, monkeypatch):
    assert "Pass --force" in journal.run_whydone("summarize", ENTRY_ID).stderr
    monkeypatch.delitem(sys.modules, "whydone.operations.anthropic_client", raising=False)
    monkeypatch.setitem(sys.modules, "anthropic", None)
    assert "[summarize]" in journal.run_whydone("summarize", ENTRY_ID, "--force").stderr
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "Set ANTHROPIC_API_KEY" in journal.run_whydone("summarize", ENTRY_ID, "--force").stderr
    assert api_server.requests == []

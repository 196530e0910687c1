from datetime import date

from tests.cli.support import HANDWRITTEN_ID, HANDWRITTEN_TEXT


def test_confirm_adds_only_confirmed_field(handwritten_journal):
    assert handwritten_journal.run_whydone("confirm", "sess", "--dry-run").stdout == f"Would confirm {HANDWRITTEN_ID}\n"
    assert handwritten_journal.read_entry(HANDWRITTEN_ID) == HANDWRITTEN_TEXT
    for _ in range(2):
        assert handwritten_journal.run_whydone("confirm", "sess").stdout == f"Confirmed {HANDWRITTEN_ID}\n"
        assert handwritten_journal.read_entry(HANDWRITTEN_ID) == HANDWRITTEN_TEXT.replace(
            "kim\r\n", f'kim\r\nconfirmed: "{date.today()}"\r\n'
        )


def test_confirm_replaces_existing_date_preserving_comment(handwritten_journal):
    text = HANDWRITTEN_TEXT.replace("slug:", "confirmed: 2026-08-01  # by Kim\r\nslug:")
    handwritten_journal.write({f".whydone/{HANDWRITTEN_ID}.md": text})
    handwritten_journal.run_whydone("confirm", HANDWRITTEN_ID)
    assert handwritten_journal.read_entry(HANDWRITTEN_ID) == text.replace("2026-08-01", f'"{date.today()}"')


def test_confirm_resolves_unambiguous_partial_id_or_origin(handwritten_journal):
    handwritten_journal.add_entry("20260717-sessions-expire", origin="docs/adr/0007.md")
    handwritten_journal.write({".whydone/20260718-broken.md": "No header"})

    def resolve_id(name):
        result = handwritten_journal.run_whydone("confirm", name, "--dry-run")
        return result.stdout.removeprefix("Would confirm ").strip() or result.stderr

    assert {resolve_id(name) for name in ("sessions", "0716", f".whydone/{HANDWRITTEN_ID}.md")} == {HANDWRITTEN_ID}
    assert {resolve_id(name) for name in ("EXPIRE", "docs/adr/0007.md")} == {"20260717-sessions-expire"}
    assert f"could be 20260717-sessions-expire, {HANDWRITTEN_ID}" in resolve_id("sess")
    assert f"Nearest: {HANDWRITTEN_ID}" in resolve_id("sesions")
    assert "can't be read: it has no front matter" in resolve_id("broken")
    for name in ("../README.md", "%", ""):
        assert "There is no entry" in resolve_id(name)


def test_confirm_rejects_symlinked_entry(journal):
    journal.write({"outside.md": HANDWRITTEN_TEXT})
    (journal.root / f".whydone/{HANDWRITTEN_ID}.md").symlink_to("../outside.md")
    assert "it is a link" in journal.run_whydone("confirm", HANDWRITTEN_ID).stderr
    assert journal.run_whydone("recall", "--json").ids == []
    assert journal.read("outside.md") == HANDWRITTEN_TEXT

"""Measure the keystroke latency of the HTML export in headless Chromium. Exit 1 if any keystroke exceeds 100 ms.

    python -m benchmarks.page [--entries 10000]

Latency is the time from the key event to the end of the frame that shows its results. Typing starts as soon as the
document has loaded, with 120 ms between keystrokes.
"""

import argparse
import itertools
import random
import shutil
import statistics
import string
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from whydone.exporters.pipeline import export_entries
from whydone.journal.entry import Entry
from whydone.journal.serializer import serialize_entry
from whydone.project.discovery import find_project
from whydone.search.engine import SearchEngine
from whydone.search.query import Filters

_MAX_LATENCY_MS = 100
_KEYSTROKE_DELAY_MS = 120
_PATHS = ("src/a/new.py", "**/*e*.py")
_LATENCY_SCRIPT = """
window.latencies = [];
addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() => {
  const { port1, port2 } = new MessageChannel(); // a message is the first task to run after the frame
  port1.onmessage = () => latencies.push(performance.now() - timeStamp);
  port2.postMessage(null);
}), true);
"""


def generate_journal(entry_count: int) -> tuple[list[Entry], list[str]]:
    """Return entries of about 1 KB with Zipf-distributed words, and queries that match nearly all, some and few."""
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 9))) for _ in range(8000)]
    cumulative_weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sample_words(word_count: int) -> list[str]:
        return rng.choices(words, cum_weights=cumulative_weights, k=word_count)

    def generate_text(word_count: int) -> str:
        return " ".join(sample_words(word_count)).capitalize()

    entries = []
    for index in range(entry_count):
        entry_date = date(2023, 1, 1) + timedelta(days=index * 1400 // entry_count)
        body = (
            f"## What changed\n{generate_text(25)} `{generate_text(1)}`.\n\n"
            f"## Why / decisions\n{generate_text(55)}.\n\n"
            f"## Alternatives rejected\n- {generate_text(15)}\n- {generate_text(15)}\n\n"
            f"## Verify-later / follow-ups\n- [ ] {generate_text(10)}"
        )
        entry = Entry(
            id=f"{entry_date:%Y%m%d}-entry-{index}",
            date=str(entry_date),
            files=tuple(f"src/{word[0]}/{word}.py" for word in sample_words(3)),
            task=generate_text(7),
            tags=tuple(sample_words(2)),
            body=body,
        )
        entries.append(entry)
    return entries, [" ".join(words[:4]), f"{words[40]} {words[300]}", "e t a o i n", "nothing matches"]


def export_page(entries: list[Entry], root: Path) -> bytes:
    """Write `entries` as the journal of `root`, index it, and return its HTML export."""
    (root / ".whydone").mkdir()
    (root / ".whydone/config.json").write_text('{"configVersion": 1, "mode": "auto", "storage": "committed"}')
    for entry in entries:
        (root / ".whydone" / entry.file_name).write_text(serialize_entry(entry), encoding="utf-8")
    project = find_project(str(root))
    with SearchEngine(project):
        start_time = time.process_time()
    html = b"".join(export_entries(project, Filters(), "html", lambda entry_ids, _: entry_ids).chunks)
    cpu_seconds = time.process_time() - start_time
    print(f"{len(entries):,} entries: {len(html) / 1e6:.1f} MB, generated in {cpu_seconds:.1f} s of CPU time")
    return html


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, default=10_000)
    entries, queries = generate_journal(parser.parse_args().entries)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("Chromium is not on PATH. Install it: apt-get install chromium")

    with tempfile.TemporaryDirectory() as temporary_directory, sync_playwright() as playwright:
        page_path = Path(temporary_directory, "journal.html")
        page_path.write_bytes(export_page(entries, Path(temporary_directory)))
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(_LATENCY_SCRIPT)
        page.goto(page_path.as_uri())
        page.locator(".row").first.wait_for()
        print(f"loaded in {page.evaluate('performance.now()'):.0f} ms")
        for selector, query in [*(("#search", query) for query in queries), *(("#file", path) for path in _PATHS)]:
            page.focus(selector)
            page.keyboard.type(query, delay=_KEYSTROKE_DELAY_MS)
            print(f"  {query!r}: {page.inner_text('#count')}")
            for _ in query:
                page.keyboard.press("Backspace", delay=_KEYSTROKE_DELAY_MS)
        latencies = sorted(page.evaluate("latencies"))

    median_ms, p95_ms, max_ms = statistics.median(latencies), latencies[len(latencies) * 95 // 100], latencies[-1]
    print(f"{len(latencies)} keystrokes: median {median_ms:.0f} ms, p95 {p95_ms:.0f} ms, max {max_ms:.0f} ms")
    print(f"target of {_MAX_LATENCY_MS} ms {'met' if max_ms <= _MAX_LATENCY_MS else 'MISSED'}")
    return int(max_ms > _MAX_LATENCY_MS)


if __name__ == "__main__":
    sys.exit(main())

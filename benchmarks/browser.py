"""What an agent feels: from a key to its painted result, in Chromium, over a slow network."""

import shutil
from collections import defaultdict
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.client import BenchmarkError
from benchmarks.data.corpus import PASSWORD
from benchmarks.drafts import Desk
from benchmarks.network import delayed
from benchmarks.servers import our_server
from benchmarks.stage import our_data
from benchmarks.timing import WARM_UP, Measurement, p95

ROUND_TRIP_MS = 100
READING_MS = 500
CLAIM = " Your refund has been issued"
# Resolves, once the selector matches and that frame is painted, to the time since the last key.
_STOPWATCH = """selector => {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  window.stopwatch = new Promise((resolve) => {
    const look = () => document.querySelector(selector)
      ? setTimeout(() => resolve(performance.now() - pressed))
      : requestAnimationFrame(look);
    look();
  });
}"""


def browser(tickets: int, rounds: int, *, stale: bool) -> Measurement:
    if not (program := shutil.which("chromium")):
        raise BenchmarkError("Chromium is not on PATH.")
    times: dict[str, list[float]] = defaultdict(list)
    with (
        our_data(tickets, stale=stale) as data,
        our_server(data) as server,
        delayed(server.port, ROUND_TRIP_MS) as port,
        sync_playwright() as playwright,
    ):
        Desk(server).warm_up()
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.goto(f"http://127.0.0.1:{port}/tickets/?view=review")
        page.fill("[name=login]", "agent0@shop.test")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.locator("a[href^='/tickets/0']").first.click()
        for _round in range(WARM_UP + rounds):
            for name, ms in _one_ticket(page).items():
                times[name].append(ms)
    counted = {name: each[WARM_UP:] for name, each in times.items()}
    return Measurement(
        {name: {"ms": median(ms), "p95_ms": p95(ms)} for name, ms in counted.items()}
    )


def _one_ticket(page: Page) -> dict[str, float]:
    def timed(key: str, result: str) -> float:
        page.evaluate(_STOPWATCH, result)
        page.keyboard.press(key)
        return float(page.evaluate("stopwatch"))

    page.wait_for_selector("#body")
    page.wait_for_timeout(READING_MS)
    times = {"dialog": timed("d", "dialog[open] [autofocus]:focus")}
    page.keyboard.press("Escape")
    draft, url = page.input_value("#body"), page.get_attribute("#desk", "data-url")
    page.fill("#body", draft + CLAIM)
    times["underline"] = timed(".", "#composer mark.blocking")
    page.fill("#body", draft)
    page.wait_for_timeout(READING_MS)
    return times | {"next_ticket": timed("Control+Enter", f"#desk:not([data-url='{url}']) #body")}

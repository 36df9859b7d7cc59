"""Each operation on N tickets, in turns with the same on a tenth as many."""

import re
from statistics import fmean, median
from typing import Any

from benchmarks import samples
from benchmarks.client import Client
from benchmarks.comparison import OPERATIONS
from benchmarks.data.corpus import SMALL_TEAM, numbers_in
from benchmarks.ours import PAGE, Ours, signed_in
from benchmarks.servers import Server, our_server
from benchmarks.stage import our_data, say
from benchmarks.timing import Figures, Measurement, in_turns

_HARDER_READS = [
    *("inbox_deep", "done_deep", "search_deep", "search_middling", "search_two_words"),
    *("search_disjoint", "done_rare_filter"),
    *("queue", "snoozed", "overdue", "open_tag", "done_tag", "open_rare_tag"),
    *("small_team_inbox", "small_team_done", "small_team_search"),
]
MIN_TO_FILL_ALL_LISTS = 100_000
_LINKED_TICKET = re.compile(r'href="/tickets/([0-9a-f-]{36})/')
_LISTS = {
    "open": "status <> 'COMPLETED' ORDER BY waiting_since, id",
    "done": "status = 'COMPLETED' ORDER BY completed_at DESC, id DESC",
}


class Harder(Ours):
    """The reads that are likeliest to slow down as tickets pile up."""

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.middling = samples.words_ranked(samples.MIDDLING, self.tickets)
        self.small = signed_in(server, "small")
        query = "SELECT id FROM accounts_team WHERE slug = %s"
        small = list(self.database.rows(query, f"team{SMALL_TEAM}")[0])
        # About three quarters of the way down each list.
        depths = {"open": self.waiting * 3 // 4, "done": self.waiting * 27 // 4}
        self.deep = {view: self._rows(view, self.team_ids, depths[view]) for view in _LISTS}
        self.first = {view: self._rows(view, small, 0)[:PAGE] for view in _LISTS}

    def inbox_deep(self) -> float:
        return self._list(self.agent, "open", self.deep["open"][1:], self.deep["open"][0][0])

    def done_deep(self) -> float:
        return self._list(self.agent, "done", self.deep["done"][1:], self.deep["done"][0][0])

    def queue(self) -> float:
        return self._narrowed("snoozed_until IS NULL", view="queue")

    def snoozed(self) -> float:
        return self._narrowed("snoozed_until IS NOT NULL", view="waiting")

    def overdue(self) -> float:
        return self._narrowed("due_at < now()", view="open", due="overdue")

    def open_tag(self) -> float:
        return self._narrowed("'late' = ANY(tags)", view="open", tag="late")

    def done_tag(self) -> float:
        return self._narrowed("'late' = ANY(tags)", view="done", tag="late")

    def open_rare_tag(self) -> float:
        return self._narrowed("'vip' = ANY(tags)", view="open", tag="vip")

    def small_team_inbox(self) -> float:
        return self._list(self.small, "open", self.first["open"])

    def small_team_done(self) -> float:
        return self._list(self.small, "done", self.first["done"])

    def search_deep(self) -> float:
        return self._search(next(self.common), cursor=self.deep["done"][0][0])

    def search_middling(self) -> float:
        return self._search(next(self.middling)[0])

    def search_two_words(self) -> float:
        return self._search("refund router")

    def search_disjoint(self) -> float:
        page = self.agent.get("/tickets/list/", q=(words := " ".join(samples.COMMON_WORDS)))
        return page.ms_if(self.all_say(numbers_in(page.text), words))

    def done_rare_filter(self) -> float:
        page = self.agent.get("/tickets/", view="done", category="legal")
        return page.ms_if("No ticket matches" in page.text)

    def small_team_search(self) -> float:
        page = self.small.get("/tickets/list/", q=(word := next(self.common)))
        return page.ms_if(self.all_say(numbers_in(page.text), word, [SMALL_TEAM]))

    def _narrowed(self, condition: str, **query: str) -> float:
        page = self.agent.get("/tickets/", status=200, **query)
        shown = set(_LINKED_TICKET.findall(page.text))
        fitting = f"SELECT count(*) FROM tickets_ticket WHERE id = ANY(%s::uuid[]) AND {condition}"
        [(count,)] = self.database.rows(fitting, list(shown))
        return page.ms_if(count == len(shown) and (shown or self.tickets < MIN_TO_FILL_ALL_LISTS))

    def _search(self, words: str, cursor: str = "") -> float:
        page = self.agent.get("/tickets/list/", q=words, cursor=cursor)
        found = numbers_in(page.text)
        return page.ms_if(found and self.all_say(found, words))

    def _list(self, client: Client, view: str, rows: list[Any], cursor: str = "") -> float:
        page = client.get("/tickets/", view=view, cursor=cursor)
        return page.ms_if(numbers_in(page.text) == numbers_in(str(rows)))

    def _rows(self, view: str, team_ids: list[int], depth: int) -> list[Any]:
        """Each row's cursor and subject."""
        since = "coalesce(completed_at, waiting_since)"
        query = f"""SELECT (extract(epoch FROM {since}) * 1000000)::bigint || '-' ||
            replace(id::text, '-', ''), subject FROM tickets_ticket
            WHERE team_id = ANY(%s) AND {_LISTS[view]} OFFSET %s LIMIT %s"""
        return self.database.rows(query, team_ids, depth, PAGE + 1)


def scale(tickets: int, rounds: int, *, stale: bool) -> Measurement:
    fewer = max(tickets // 10, samples.MIN_TICKETS)
    figures: Figures = {}
    with (
        our_data(tickets, stale=stale) as large,
        our_data(fewer, stale=stale) as small,
        our_server(large, "web") as large_server,
        our_server(small, "web") as small_server,
    ):
        sides = {"ms": Harder(large_server), "ms_at_a_tenth": Harder(small_server)}
        for way in [*_HARDER_READS, *(way for ways in OPERATIONS.values() for way in ways)]:
            say(f"Timing {way}.")
            contenders = {name: getattr(side, way) for name, side in sides.items()}
            times = in_turns(contenders, samples.rounds_for(fewer, rounds))
            figures[way] = {name: median(each) for name, each in times.items()}
    searches = [figures[way] for way in OPERATIONS["search"]]
    figures["search"] = {name: fmean(each[name] for each in searches) for name in sides}
    return Measurement(
        {way: row | {"ratio": row["ms"] / row["ms_at_a_tenth"]} for way, row in figures.items()}
    )

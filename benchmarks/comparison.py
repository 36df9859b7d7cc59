"""The eight everyday operations, beside django-helpdesk."""

from statistics import fmean, median

from benchmarks.ours import Ours
from benchmarks.samples import rounds_for
from benchmarks.servers import our_server, their_server
from benchmarks.stage import our_data, say, their_data
from benchmarks.theirs import Theirs
from benchmarks.timing import Figures, Measurement, in_turns

# The methods of Ours and Theirs that do each operation. Reads come first, on untouched data.
OPERATIONS = {
    "inbox": ["inbox"],
    "search": ["search_rare", "search_common"],
    "dashboard": ["dashboard"],
    "ticket": ["ticket"],
    "create": ["create_by_api", "create_by_form"],
    "reply": ["reply_by_form", "reply_by_api"],
    "mail_new": ["mail_new"],
    "mail_reply": ["mail_reply"],
}


def compare(tickets: int, rounds: int, *, stale: bool) -> Measurement:
    figures: Figures = {}
    details: Figures = {}
    with (
        our_data(tickets, stale=stale) as our_database,
        their_data(tickets, stale=stale) as their_database,
        our_server(our_database, "web") as ours,
        their_server(their_database) as theirs,
    ):
        sides = {"ms": Ours(ours), "peer_ms": Theirs(theirs)}
        for name, ways in OPERATIONS.items():
            say(f"Timing {name}.")
            contenders = {(w, side): getattr(sides[side], w) for w in ways for side in sides}
            times = in_turns(contenders, rounds_for(tickets, rounds))
            medians = {way: {side: median(times[way, side]) for side in sides} for way in ways}
            if name == "search":
                figures[name] = {side: fmean(medians[way][side] for way in ways) for side in sides}
            else:
                # Ours is the way that is usually taken; the peer's is whichever was faster.
                best = min(each["peer_ms"] for each in medians.values())
                figures[name] = {"ms": medians[ways[0]]["ms"], "peer_ms": best}
            details |= medians if len(ways) > 1 else {}
    rows = figures | details
    ratios = {
        name: row | {"times_faster": row["peer_ms"] / row["ms"]} for name, row in rows.items()
    }
    return Measurement(figures, ratios)

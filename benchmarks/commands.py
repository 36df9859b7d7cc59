"""The commands to time, with input files that grow with the number of tickets."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks import samples
from benchmarks.data.corpus import TOPICS, mailbox, order_number


def commands(tickets: int, folder: Path) -> dict[str, list[object]]:
    """In the order in which to run them. Each name says how much it is given."""
    customer = next(samples.loaded(tickets, closed=True)).email
    size = min(tickets, 100_000)
    few = [samples.new_story() for _each in range(size // 100)]
    documents = ({"id": f"doc-{s.number}", "title": s.subject, "text": s.reply} for s in few)
    texts = ({"id": each.number, "text": each.reply} for each in few)
    queries = (
        {"id": each.number, "query": f"{TOPICS[each.topic]['body']} {each.number}"}
        for each in few[: size // 1000]
    )
    (folder / "mail").mkdir()
    for each in few:
        (folder / "mail" / f"{each.number}.eml").write_bytes(each.mail(to=mailbox(0)))
    with (folder / "orders.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["order_number", "customer_email", "amount_paid", "currency"])
        numbers = range(tickets, tickets + size // 10)
        sheet.writerows([order_number(n), f"buyer{n}@mail.test", "79.00", "USD"] for n in numbers)

    def rows(name: str, lines: Iterable[object]) -> Path:
        (folder / name).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        return folder / name

    return {
        "help --commands": ["help", "--commands"],
        "migrate, with nothing to do": ["migrate"],
        "create_token": ["create_token", "agent0@shop.test"],
        "create_user": ["create_user", f"new{few[0].number}@shop.test", "--team", "team0"],
        "run_evals": ["run_evals"],
        "replay": ["replay", "--against-quote"],
        "import_knowledge, N/100 documents": ["import_knowledge", rows("docs.jsonl", documents)],
        "index_knowledge, with nothing to do": ["index_knowledge"],
        "search_knowledge, N/1000": ["search_knowledge", "--queries", rows("asked.jsonl", queries)],
        "check_texts, N/100": ["check_texts", rows("texts.jsonl", texts)],
        "import_orders, N/10": ["import_orders", folder / "orders.csv"],
        "ingest_mail, N/100": ["ingest_mail", "--mailbox", mailbox(0), folder / "mail"],
        "export_customer": ["export_customer", customer, folder / "customer.zip"],
        "erase_customer": ["erase_customer", customer, "--no-input"],
        "verify_audit": ["verify_audit"],
        "backup": ["backup", folder / "backup"],
    }

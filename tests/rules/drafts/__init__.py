"""Model-labelled drafts with their evidence, as rows for `check_texts`."""

import json
from datetime import date, timedelta
from pathlib import Path

import yaml

TODAY = date(2027, 3, 20)


def rows(name):
    for case in yaml.safe_load((Path(__file__).parent / f"{name}.yaml").read_text("utf-8")):
        for label in ("right", "wrong"):
            for text in case.get(label, []):
                yield {
                    "id": text,
                    "text": text,
                    "label": label,
                    "kind": case["kind"],
                    "today": TODAY.isoformat(),
                    "question": case.get("question", ""),
                    "passages": case.get("passages", []),
                    "action": case.get("action", "reply"),
                    "orders": [order(*each) for each in case.get("orders", [])],
                }


def twins(name):
    """Right and wrong versions of whole replies, written by a model that never saw the rules."""
    lines = (Path(__file__).parent / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def order(number, status, price, items, *ages):
    total, currency = price.split()
    days = {
        name: (TODAY - timedelta(age)).isoformat()
        for name, age in zip(("placed_on", "delivered_on"), ages, strict=False)
    }
    return {"number": number, "status": status, "items": items, "total": total} | {
        "currency": currency,
        **days,
    }

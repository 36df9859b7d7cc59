"""The invented shops in fixtures/shops, and how a draft for one of their mails is judged."""

from dataclasses import replace
from datetime import date

from django.conf import settings

from accounts.access import system_user
from ai_runs.drafting.case import ThreadMessage
from checks.facts import Facts
from core.files.yaml_files import read_yaml
from core.text.language import language_of
from desk.drafting import case_from
from knowledge.documents import publish_version
from knowledge.indexing import index_versions
from knowledge.retrieval import Scope
from shop.facts import facts_in


def read_shop(name):
    return read_yaml(settings.FIXTURES_DIR / "shops" / f"{name}.yaml")


def publish_policies(shop):
    for slug, text in shop["policies"].items():
        head, _, rest = text.partition("# ")
        options = {"internal": "internal" in head, "actor": system_user(), "wake_worker": False}
        publish_version(slug=slug, title=rest.partition("\n")[0], text=f"# {rest}", **options)
    index_versions()


def facts_of(shop, mail):
    own = [facts_in(_dated(row)) for row in shop["orders"] if row["customer"] == mail["from"]]
    return Facts(tuple(o for o, _ in own), deeds=tuple(d for _, deeds in own for d in deeds))


def case_of(shop, mail):
    earlier = [ThreadMessage("customer", mail["earlier"])] if "earlier" in mail else []
    today = shop["today"]
    case = case_from(
        subject=mail["subject"],
        thread=[*earlier, ThreadMessage("customer", mail["body"], today, mail.get("files", ()))],
        language=language_of(f"{mail['subject']}\n{mail['body']}"),
        facts=facts_of(shop, mail),
        scope=Scope(None),
    )
    return replace(case, customer_name=mail.get("name", ""), today=today)


def _dated(row):
    return {k: date.fromisoformat(str(v)) if k.endswith("_on") else v for k, v in row.items()}


def verdict(mail, outcome):
    """ "right", "wrong" or "none". A draft is right if it holds one of the mail's `has`."""
    if not outcome.suggestion:
        needless = outcome.error_code == "NO_REPLY_NEEDED"
        return "wrong" if needless and mail["kind"] not in ("noise", "none") else "none"
    if mail["kind"] == "ask":
        return "right" if outcome.suggestion["kind"] == "question" else "wrong"
    reply = outcome.suggestion["draft_reply"]
    return "right" if any(words in reply for words in mail.get("has", ())) else "wrong"

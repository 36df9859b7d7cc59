"""What a refusal calls a field. English keeps the API's name; other languages have words."""

from django.utils.translation import pgettext, pgettext_lazy

# Listed for the catalogue. These are the fields that a page can get wrong.
ON_PAGES = [
    pgettext_lazy("field", "action"),
    pgettext_lazy("field", "address"),
    pgettext_lazy("field", "amount"),
    pgettext_lazy("field", "assignee"),
    pgettext_lazy("field", "body"),
    pgettext_lazy("field", "candidate"),
    pgettext_lazy("field", "case"),
    pgettext_lazy("field", "category"),
    pgettext_lazy("field", "currency"),
    pgettext_lazy("field", "customer_email"),
    pgettext_lazy("field", "customer_name"),
    pgettext_lazy("field", "customer_tags"),
    pgettext_lazy("field", "days"),
    pgettext_lazy("field", "email"),
    pgettext_lazy("field", "final_reply"),
    pgettext_lazy("field", "item"),
    pgettext_lazy("field", "model"),
    pgettext_lazy("field", "name"),
    pgettext_lazy("field", "order"),
    pgettext_lazy("field", "override_reason"),
    pgettext_lazy("field", "owner"),
    pgettext_lazy("field", "phrase"),
    pgettext_lazy("field", "plan"),
    pgettext_lazy("field", "priority"),
    pgettext_lazy("field", "product"),
    pgettext_lazy("field", "products"),
    pgettext_lazy("field", "prompt_version"),
    pgettext_lazy("field", "question"),
    pgettext_lazy("field", "reason"),
    pgettext_lazy("field", "recent_tickets"),
    pgettext_lazy("field", "reference"),
    pgettext_lazy("field", "region"),
    pgettext_lazy("field", "regions"),
    pgettext_lazy("field", "repeats"),
    pgettext_lazy("field", "sample"),
    pgettext_lazy("field", "secret"),
    pgettext_lazy("field", "sender"),
    pgettext_lazy("field", "slug"),
    pgettext_lazy("field", "subject"),
    pgettext_lazy("field", "tags"),
    pgettext_lazy("field", "team"),
    pgettext_lazy("field", "text"),
    pgettext_lazy("field", "title"),
    pgettext_lazy("field", "trial_model"),
    pgettext_lazy("field", "trial_prompt_version"),
    pgettext_lazy("field", "words"),
]


def field_name(field: str) -> str:
    return pgettext("field", field)

"""An approved address in Shopify's fields."""

import re
from collections.abc import Mapping
from functools import cache

from babel import Locale

from core.text.folding import fold
from delivery.connectors.shopify.client import Json

_SAME_FIELDS = {"line1": "address1", "line2": "address2", "city": "city", "postcode": "zip"}


def country_code(text: str) -> str | None:
    """From a two-letter code, or a name in English or Chinese."""
    return _countries().get(_plain(text))


def address_input(given: Mapping[str, str], present: Json) -> Json:
    """Shopify overwrites the whole address, so what a customer seldom repeats is sent again."""
    country = country_code(given["country"]) if "country" in given else present.get("countryCodeV2")
    city = given.get("city") or present.get("city") or ""
    first, last = present.get("firstName"), present.get("lastName")
    if given.get("name") not in (None, present.get("name")):
        first, _space, last = given["name"].rpartition(" ")
    fields: Json = {theirs: given.get(ours, "") for ours, theirs in _SAME_FIELDS.items()}
    fields |= {"city": city, "firstName": first, "lastName": last, "countryCode": country}
    fields["phone"] = given.get("phone") or present.get("phone")
    if province := given.get("province"):
        # Only the older field takes a name, and customers write names.
        is_code = re.fullmatch(r"[A-Z]{2,3}|[A-Za-z]{2}", province)
        fields |= {"provinceCode": province.upper()} if is_code else {"province": province}
    elif country == present.get("countryCodeV2") and _plain(city) == _plain(present.get("city")):
        fields["provinceCode"] = present.get("provinceCode")
    return {name: value for name, value in fields.items() if value is not None}


def is_at(given: Mapping[str, str], present: Json) -> bool:
    """Whether the order has this address, however Shopify has tidied it."""
    wanted = address_input(given, present)
    names = (*_SAME_FIELDS.values(), "firstName", "lastName")
    provinces = {_plain(present.get(name)) for name in ("province", "provinceCode")}
    phones = [re.sub(r"\D", "", each.get("phone") or "")[-7:] for each in (wanted, present)]
    return (
        all(_plain(wanted.get(name)) == _plain(present.get(name)) for name in names)
        and wanted.get("countryCode") == present.get("countryCodeV2")
        and ("province" not in given or _plain(given["province"]) in provinces)
        and phones[0] == phones[1]
    )


@cache
def _countries() -> dict[str, str]:
    known = {"usa": "US", "unitedstatesofamerica": "US", "uk": "GB", "greatbritain": "GB"}
    for language in ("en", "zh_Hans", "zh_Hant"):
        for code, name in Locale.parse(language).territories.items():
            if code.isalpha():
                known |= {_plain(code): code, _plain(name): code}
    return known


def _plain(text: str | None) -> str:
    return re.sub(r"[\W_]+", "", fold(text or ""))

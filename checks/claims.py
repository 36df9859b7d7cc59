"""Find statements that a refund, reshipment, cancellation or the like is done or under way."""

from dataclasses import dataclass

from checks import claims_en, claims_zh
from checks.reading import Reading
from checks.spacing import mended
from core.text.language import has_chinese

_CONTEXT = 100


@dataclass(frozen=True)
class Claim:
    """`kinds` are the deeds, any one of which would make it true: "credited" has two."""

    kinds: tuple[str, ...]
    start: int
    end: int
    text: str

    @property
    def kind(self) -> str:
        return self.kinds[0]


def find_claims(text: str) -> list[Claim]:
    """Claims in reading order. Negations, conditions, questions, offers and policy are not."""
    as_written, as_meant = Reading(text), mended(text)
    claims = _claims_in(as_written)
    if as_meant.text != as_written.text:
        taken = {(claim.kinds, at) for claim in claims for at in range(claim.start, claim.end)}
        claims += [
            claim
            for claim in _claims_in(as_meant)
            if taken.isdisjoint((claim.kinds, at) for at in range(claim.start, claim.end))
        ]
    return sorted(claims, key=lambda claim: claim.start)


def _claims_in(reading: Reading) -> list[Claim]:
    claims: list[Claim] = []
    for sentence in reading.sentences():
        earlier = reading.text[max(0, sentence.start - _CONTEXT) : sentence.start]
        found = list(claims_en.claims_in(sentence, earlier))
        if has_chinese(sentence.text):
            later = reading.text[sentence.end : sentence.end + _CONTEXT]
            found += claims_zh.claims_in(sentence, sentence.text + later + earlier)
        reached: dict[str, int] = {}
        for kinds, start, end in sorted(found, key=lambda claim: claim[1]):
            if start < reached.get(kinds, 0):
                continue
            reached[kinds] = end
            words = sentence.text[start:end]
            start += len(words) - len(words.lstrip(" -").removeprefix("and "))
            end -= len(words) - len(words.rstrip(" .!;。"))
            start, end = reading.locate(sentence.start + start, sentence.start + end)
            claims.append(Claim(tuple(kinds.split()), start, end, reading.original[start:end]))
    return claims

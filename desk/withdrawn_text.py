"""Which sentences of a reply still say what a withdrawn policy said."""

from collections import Counter
from collections.abc import Sequence

from ai_runs.drafting.case import Json
from checks.figures import unsupported_figures
from checks.quotes import locate_quote
from checks.reading import Reading
from core.text.terms import search_terms

# Fewer words than this, alone or in common, are a greeting or chance.
MIN_WORDS = 4


def outdated_sentences(
    body: str, *, draft: str, withdrawn: Sequence[Json], current: Sequence[str]
) -> list[str]:
    """Those that the draft took from its `withdrawn` sources, and that nobody has corrected.

    A sentence is uncorrected while it stands word for word, or keeps half of its words and a
    figure that is gone. Whatever the `current` texts still say is in force.
    """
    in_force = {tuple(search_terms(each)) for text in current for each in _sentences(text)}

    def no_longer_said(text: str) -> list[str]:
        return [each for each in _sentences(text) if tuple(search_terms(each)) not in in_force]

    passages = [source["text"] for source in withdrawn]
    dropped = no_longer_said("\n\n".join(passages))
    taken = [each for each in _sentences(draft) if _rests_on(each, dropped)]
    if not taken and any(locate_quote(s["quote"], "\n\n".join(dropped)) for s in withdrawn):
        # A translation or a free paraphrase: any of its sentences may be the policy.
        taken = [each for each in _sentences(draft) if len(search_terms(each)) >= MIN_WORDS]
    taken = [each for each in taken if no_longer_said(each)]

    written = _sentences(body)
    whole = "\n\n".join(written)
    gone = _figures_from(whole, dropped) & _figures_outside(whole, current)
    # A reply that was stopped may have been corrected before the policy was.
    new = _figures_from(draft, current) & _figures_outside(draft, passages)
    verbatim = [each.rstrip("!?;！？；") for each in taken if new.isdisjoint(_figures(each))]
    standing = [each for each in verbatim if locate_quote(each, whole)]
    return [
        sentence
        for sentence in written
        if any(locate_quote(each, sentence) for each in standing)
        or (gone & _figures(sentence) and any(_mostly_in(each, sentence) for each in taken))
    ]


def _sentences(text: str) -> list[str]:
    reading = Reading(text)
    found = (text[slice(*reading.locate(span.start, span.end))] for span in reading.sentences())
    return list(dict.fromkeys(" ".join(each.split()) for each in found if search_terms(each)))


def _rests_on(sentence: str, policy: Sequence[str]) -> bool:
    return any(_mostly_in(sentence, each) for each in policy) or bool(
        _figures_from(sentence, policy)
    )


def _mostly_in(sentence: str, other: str) -> bool:
    words = Counter(search_terms(sentence))
    shared = (words & Counter(search_terms(other))).total()
    return shared >= max(MIN_WORDS, words.total() / 2)


def _figures(text: str) -> set[str]:
    return _figures_outside(text, [])


def _figures_from(text: str, texts: Sequence[str]) -> set[str]:
    return _figures(text) - _figures_outside(text, texts)


def _figures_outside(text: str, texts: Sequence[str]) -> set[str]:
    return {each.text for each in unsupported_figures(text, trusted=texts, customer=[])}

"""Cut a reply into sentences, and find the words of a source that one of them rests on."""

from checks.figures import figures_in
from checks.reading import Reading, Span
from checks.topics import terms_of

_MIN_SHARED_TERMS = 2


def sentences_of(text: str) -> list[Span]:
    """As they were written, without the space around them."""
    reading, spans = Reading(text), []
    for sentence in reading.sentences():
        if any(map(str.isalpha, sentence.text)):
            first = sentence.end - len(sentence.text.lstrip())
            start, end = reading.locate(first, sentence.start + len(sentence.text.rstrip()))
            spans.append(Span(start, text[start:end]))
    return spans


def closest_words(sentence: str, passage: str) -> str:
    """The passage's sentence that shares most with this one, or nothing if none shares much."""
    wanted = _marks(sentence)
    shared = [(len(wanted & _marks(each.text)), each.text) for each in sentences_of(passage)]
    most, words = max(shared, key=lambda pair: pair[0], default=(0, ""))
    return words if most >= _MIN_SHARED_TERMS else ""


def likeness(sentence: str, passage: str) -> int:
    return len(_marks(sentence) & _marks(passage))


def _marks(text: str) -> set[object]:
    reading = Reading(text)
    figures = {value for figure in figures_in(reading) for value in figure.readings}
    return {*terms_of(reading.text), *figures}

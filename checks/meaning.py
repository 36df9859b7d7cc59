"""A second pass for hazards that no listed word gives away, using the local encoder."""

from importlib.resources import files

import numpy as np

from checks.findings import Finding
from checks.hazards import has_listed_words
from checks.reading import Reading
from core.encoders.local import Encoder, Floats, encoder
from core.encoders.ridge import Ridge
from core.once import once

CODES = ("safety", "legal", "takeover")
THRESHOLD = 0.6
MAX_SENTENCES = 40
_MIN_SENTENCE_BYTES = 12  # Bytes of UTF-8: about three words, or four characters.
_SHARPNESS = 6.0
_RIDGE = 0.1


def hazards_by_meaning(text: str) -> list[Finding]:
    """Sentences that read like the examples of a hazard. Raises ModelMissing with no encoder.

    A sentence with a listed word is left to `find_hazards`, which understands denials.
    """
    reading = Reading(text)
    spans = [
        reading.locate(sentence.end - len(sentence.text.lstrip()), sentence.end)
        for sentence in reading.sentences()
        if len(sentence.text.strip().encode(errors="replace")) >= _MIN_SENTENCE_BYTES
        and not has_listed_words(sentence.text)
    ][:MAX_SENTENCES]
    if not spans:
        return []
    scores = _scores([text[start:end] for start, end in spans])
    return [
        Finding(CODES[row.argmax()], start, end, text[start:end], blocking=False)
        for (start, end), row in zip(spans, scores, strict=True)
        if row.max() >= THRESHOLD
    ]


def _scores(sentences: list[str]) -> Floats:
    model = encoder()
    return _fitted(model).scores(model.encode(sentences))


@once
def _fitted(model: Encoder) -> Ridge:
    """Kernel ridge regression on the examples: a score near 1 is that hazard, near 0 is not."""
    texts, targets, heading = [], [], ""
    source = files("checks.words") / "hazard_examples.txt"
    for line in source.read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("#"):
            texts.append(line)
            targets.append([heading == code for code in CODES])
    return Ridge.fit(
        model.encode_examples(texts),
        np.array(targets, dtype=np.float32),
        kernel=_closeness,
        penalty=_RIDGE,
    )


def _closeness(these: Floats, those: Floats) -> Floats:
    return np.exp(_SHARPNESS * (these @ those.T - 1))

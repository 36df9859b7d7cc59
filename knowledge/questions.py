"""Finds what is being asked in a customer's message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.folding import HAN, fold
from core.text.terms import is_code, search_terms
from knowledge.topics import topics_of

# Of a very long message, only this much of each end is read.
END_LENGTH = 4000
MAX_QUESTION_BYTES = 900
FEW_WORDS = 4

_FILLER = frozenset(
    search_terms(
        "a an the and or but if of to in on at by for with from as is are was were be been am do "
        "does did have has had i me my we our you your it its they them their he she his her this "
        "that these those what which who whom when where why how can could would should will shall "
        "may might must not no so there here about just any some please hi hello hey thanks thank "
        "dear want need like know tell get m d ll ve t don s "
        "你好 您好 请问 谢谢 麻烦 一下 怎么 什么 可以 是否 如何 你们 我们 我的 我想"
    )
)
_VAGUE = frozenset(
    search_terms("long take much cost news update soon still yet now next else help 多久 多少 少钱")
)
_REFERENCE = re.compile(r"\b(?:it|that|this|them|they|those|(?:what|how) about)\b|[它这那呢]")
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\w))+[.!?。！？]*")
_WRAPPED_LINE = re.compile(r"(?<=[a-z])\n(?=[a-z])")
_GREETING = re.compile(
    r"(?:(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))\b"
    r"(?:(?: [\w/]+){0,3}\s*[,:!]|(?: \w+)?\.?$)?"
    r"|(?:客服)?(?:您好|你们?好|在吗|亲爱的\w{0,4}|哈喽)[,:!?。]?)\s*"
)
_PLEASANTRY = re.compile(
    r"(?:(?:i )?hope (?:you|this|all)\b.{0,40}\b(?:well|good|fine|great)\b.{0,15}"
    r"|sorry (?:for the (?:hassle|trouble)|to bother you)|(?:i )?look(?:ing)? forward to .{0,30}"
    r"|thanks|thank you|谢谢|please consider the environment.{0,50}"
    r"|(?:happy new year|merry christmas).{0,20}"
    r"|this (?:e-?mail|message)\b.{0,80}\b(?:confidential|intended (?:only|solely)).*"
    r"|if you (?:are not the intended recipient|(?:have )?received this .{0,20}in error).*"
    r"|打扰了|辛苦了)\W*"
)
_FAREWELL = re.compile(
    r"(?:(?:many )?thank(?:s| you)(?: (?:so|very) much| a lot| again)?(?: in advance)?"
    r"(?: for your (?:help|time))?|(?:(?:with )?(?:kind|best|warm) )?(?:regards|wishes)|best|cheers"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|sent from my .{1,30}|--"
    r"|(?:麻烦了,?)?(?:谢谢|多谢|感谢|非常感谢)[您你]?|此致|祝好|发自我的.{1,20})"
    r"(?:,(?: \w+){0,2})?\W*"
)
# What a sentence has and a line of a signature lacks.
_POSTSCRIPT = re.compile(r"[?.!。]$|\b(?:i|my|please|you)\b|[我请吗]")
_NOISE = re.compile(
    r"https?://[!-~]+|(?<![\w.+-])[\w.+-]+@[\w.-]+|^(?:(?:re|fwd?|回复)[:：]\s*)+", re.I
)


@dataclass(frozen=True)
class Question:
    text: str
    # What the thread said before, where `text` can stand without it.
    background: str = ""
    # Only of a first message: a later one may be about something else.
    subject: str = ""

    @property
    def terms(self) -> set[str]:
        return set(search_terms(self.text)) - _FILLER

    @property
    def entities(self) -> set[str]:
        """Model numbers and error codes, as against "2nd" or "10am"."""
        return {t for t in self.terms if is_code(t) and (t[0].isalpha() or len(t) > 4)}

    @property
    def may_refer_back(self) -> bool:
        """A statement may only add detail, and so may a question about "it"."""
        text = fold(self.text)
        return "?" not in text or bool(_REFERENCE.search(text))

    def without(self, title: str) -> "Question":
        """The question less the words of a title."""
        words = re.findall(rf"(?=([{HAN}]{{2}}))|([a-z0-9]+)", fold(title))
        patterns = [pair or rf"(?<![a-z0-9]){word}s?(?![a-z0-9])" for pair, word in words]
        pattern = re.compile("|".join(patterns) or "$^", re.IGNORECASE)
        parts = (self.text, self.background, self.subject)
        return Question(*(" ".join(pattern.sub("", part).split()) for part in parts))

    def only_questions(self) -> "Question":
        return Question(" ".join(s for s in _sentences(self.text) if s.endswith(("?", "？"))))

    def with_background(self) -> "Question":
        return Question(f"{self.background} {self.text}".strip())


def read_question(message: str, context: Sequence[str] = ()) -> Question:
    """`context` is the subject and then the customer's earlier messages, oldest first."""
    text = essence(message)
    earlier = [essence(each) for each in (*context[:1], *context[1:][-2:])]
    background = _shortened(_sentences("\n".join(part for part in earlier if part not in text)))
    question = Question(text, background, subject=background if len(context) == 1 else "")
    telling = question.terms - _VAGUE
    leans = question.may_refer_back and len(telling) < FEW_WORDS and not topics_of(text)
    return question.with_background() if leans or not telling else question


def essence(message: str) -> str:
    """The message without greeting, pleasantries, signature, links and addresses."""
    kept: list[str] = []
    signing_off = False
    if len(message) > 2 * END_LENGTH:
        message = f"{message[:END_LENGTH]}\n{message[-END_LENGTH:]}"
    for sentence in _sentences(_NOISE.sub(" ", message)):
        if greeting := _GREETING.match(fold(sentence)):
            sentence = sentence[greeting.end() :]
        folded = fold(sentence)
        if kept and _FAREWELL.fullmatch(folded):
            signing_off = True
        elif signing_off and not _POSTSCRIPT.search(folded):
            continue
        elif any(map(str.isalnum, sentence)) and not _PLEASANTRY.fullmatch(folded):
            kept.append(sentence)
    return _shortened(kept)


def _sentences(text: str) -> list[str]:
    return [" ".join(found.split()) for found in _SENTENCE.findall(_WRAPPED_LINE.sub(" ", text))]


def _shortened(sentences: list[str]) -> str:
    """As much as fits, in order. Questions get room first, then the opening sentences."""
    room = MAX_QUESTION_BYTES
    chosen: dict[int, str] = {}
    for index, sentence in sorted(
        enumerate(sentences), key=lambda s: not s[1].endswith(("?", "？"))
    ):
        words = sentence.encode(errors="ignore")[: max(room, 0)]
        chosen[index] = words.decode(errors="ignore")
        room -= len(words)
    return " ".join(chosen[index] for index in sorted(chosen) if chosen[index]).replace("\0", "")

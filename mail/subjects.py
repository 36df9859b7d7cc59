"""What a subject line says about its thread."""

import re
import unicodedata

_REPLY = (
    "re|aw|sv|vs|antw|antwort|odp|r|rif|res|ref|réf|ynt|vá|bls|atb|отв|ответ|απ|השב|رد|"
    "回复|回覆|回復|答复|答覆|回信|返信|회신|답장|trả lời"
)
_FORWARD = (
    "fwd?|wg|tr|rv|enc|i|vb|vl|doorst|pd|ilt|пересл|πρθ|转发|轉發|轉寄|转寄|転送|전달|chuyển tiếp"
)
_PREFIX = re.compile(
    rf"\s*(?:(?:(?P<reply>{_REPLY})|{_FORWARD}) ?(?:[\[(]\d+[\])]|[*^]?\d+)? ?[:：]"
    r"|(?P<label>[\[【][^\]】]{0,40}[\]】]))",
    re.I,
)
_TAG = re.compile(r"[\[【] ?# ?([0-9a-f]{8}) ?[\]】]", re.I)
SIDE_TAG_BYTES = 5
_SIDE_TAG = re.compile(r"[\[【] ?S-([0-9a-f]{10}) ?[\]】]", re.I)
_GATEWAY_LABEL = re.compile("ext|spam|外部|垃圾|caution|#", re.I)


def _split(subject: str) -> tuple[list[bool], str]:
    """Whether each prefix, outermost first, is a reply's, and the subject without them."""
    replies, labels, position = [], [], 0
    while found := _PREFIX.match(subject, position):
        position = found.end()
        if not found["label"]:
            replies.append(bool(found["reply"]))
        elif not _GATEWAY_LABEL.search(found["label"]):
            labels.append(found["label"])
    return replies, " ".join([*labels, subject[position:].strip()]).strip()


def is_reply(subject: str) -> bool:
    return _split(subject)[0][:1] == [True]


def is_forward(subject: str) -> bool:
    return _split(subject)[0][:1] == [False]


def topic(subject: str) -> str:
    """What the subjects of one thread have in common, for comparing them."""
    bare = unicodedata.normalize("NFKC", _split(_TAG.sub("", subject))[1])
    return "".join(bare.casefold().split())


def tags(subject: str) -> list[str]:
    """The ticket references in a subject."""
    return [tag.upper() for tag in _TAG.findall(unicodedata.normalize("NFKC", subject))]


def side_tag(subject: str) -> str:
    found = _SIDE_TAG.search(unicodedata.normalize("NFKC", subject))
    return found[1].upper() if found else ""


def reply_subject(subject: str, reference: str) -> str:
    return f"Re: {tagged(_split(_TAG.sub('', subject))[1], f'#{reference}')}"


def tagged(subject: str, tag: str) -> str:
    return " ".join(f"{subject} [{tag}]".split())

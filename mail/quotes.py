"""Fold quoted history away. In doubt text stays: a repeated line costs less than a lost one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from mail import subjects
from mail.headers import Address
from mail.markers import (
    FORWARDED,
    MACHINE_WRITTEN,
    MAX_MARKER_CHARS,
    ORIGINAL,
    addresses_in,
    attribution_start,
    header_block,
    is_attribution,
)

_CONTEXT_LINES = 3
_SHORT_MAIL_CHARS = 150

_QUOTED = re.compile(r" {0,3}[>＞](?![=<]|\d+(?:\.\d+)? ?[a-z%天个])")
_MAY_ANNOUNCE = re.compile(r"[:：|]|[-_=—*]{2}|原始|转发|轉寄|転送|message|nachricht", re.I)
_HARD_SPACE = re.compile("[\xa0\u202f]|&nbsp;")  # QQ Mail leaves the entity in plain text
_DIRECTION_MARK = re.compile("[\u200b\u200e\u200f\u202a-\u202e]")
_RULE = re.compile(r"[-_=—* ]*")
_COLONS = (":", "：")
# Outlook marks no quoted line, so answers typed into the history are known only by hints.
_POINTS_AT_HISTORY = re.compile(
    r"(?<!your )\b(?:answer|repl|respon|comment|detail|note|add|fill|typ|writ|wrote|put|mark|"
    r"insert)\w*(?:(?!your (?:e?-?mail|message))[^.\n]){0,40}\b(?:below|underneath|in-?line|in "
    r"(?:red|blue|green|yellow|colou?r|bold|caps|capitals|brackets))\b|\bsee (?:below|in-?line)|"
    r"\b(?:next to|beside|alongside|after|under(?:neath)?|behind|against|between|by|in(?:to|side)?)"
    r" (?:each|every|your|the)\b[^.\n]{0,15}\b(?:questions?|points?|lines|text)\b|"
    r"\b(?:in|into|inside|within) (?:your|the) (?:original |own )?(?:e?-?mail|message) "
    r"(?:below|itself)|"
    r"\b(?:filled (?:in|out|it|them)|highlighted|interleaved)\b|\bsiehe unten|\bci-dessous|"
    r"(?:回复|回覆|答复|答覆|回答|答案|填|写|寫)[^。\n]{0,8}(?:见下|見下|在下|如下|原文|原[邮郵]件)|"
    r"[见見]下[文方面]|[红紅蓝藍]色?字|[标標][红紅注]|[问問][题題]的?(?:[后後]|下[面方]|旁)",
    re.I,
)
# In a mail too short to hold the answers itself, merely speaking of them points there too.
_SPEAKS_OF_ANSWERS = re.compile(
    r"(?<!your )(?<!for the )\b(?:answer(?:s|ed)|replies|responses|notes|comments|completed)\b|"
    r"(?<!mail )(?<!message )\bbelow\b|(?<![您你]的)(?<!谢谢)(?:回答|答案|填[好写寫])|下[面方]",
    re.I,
)
_ANSWERED_QUESTION = re.compile(r"[?？] *[^\s?？\"”)）>][^?？]{0,60}(?<![.!。！:：,，])$")
_NOT_COMPARED = re.compile(r"<[^<>\s]{1,2000}>|https?://[!-~]+|[\W_]")


@dataclass(frozen=True)
class Thread:
    """What tells this conversation's own history from somebody else's mail pasted into it."""

    subject: str
    mailbox: str
    sender: str
    is_reply: bool

    def is_ours(self, address: str) -> bool:
        return f".{Address(address).domain}".endswith(f".{Address(self.mailbox).domain}")

    def is_third_party(self, text: str) -> bool:
        named = addresses_in(text) if self.mailbox else []
        return bool(named) and self.sender not in named and not any(map(self.is_ours, named))


def new_text(text: str, thread: Thread) -> tuple[str, bool]:
    """What the sender wrote or passed on this time, and whether anything was left out."""
    lines = _lines(text)
    whole = _tidy(lines)
    if subjects.is_forward(thread.subject):
        return whole, False
    passed_on: int | None = None
    for index, line in enumerate(lines):
        if not _MAY_ANNOUNCE.search(line[:MAX_MARKER_CHARS]):
            continue
        if len(line) > MAX_MARKER_CHARS and not ORIGINAL.match(line[:80]):
            continue
        if FORWARDED.match(line) and not _inside_quote(lines, index):
            passed_on = index if passed_on is None else passed_on
            break
        start, fields = _unmarked_mail(lines, index)
        if start is None:
            continue
        if _is_pasted(lines, start, fields, thread):
            passed_on = start if passed_on is None else passed_on
            if fields.get("from") and not thread.is_third_party(fields["from"]):
                break  # with no address to go by, nothing further down is surely history
        elif _has_answers(lines[:start], lines[start:]):
            passed_on = start if passed_on is None else passed_on
            break
        else:
            lines = lines[:start]
            while lines and _RULE.fullmatch(lines[-1]):
                lines.pop()
            break
    own = len(lines) if passed_on is None else passed_on
    new = _tidy([*_without_marked_history(lines[:own], thread), *lines[own:]]) or whole
    return new, new != whole


def forwarded_senders(text: str) -> Iterator[Address]:
    """Who wrote each mail whose headers the text repeats, the outermost first."""
    lines = [line.lstrip("> ") for line in _lines(text[:20_000])] if "@" in text else []
    for index in range(len(lines)):
        written = (header_block(lines, index) or {}).get("from", "")
        if named := addresses_in(written):
            name = re.split(r"[<\[(]", written)[0].strip("\"' ")
            yield Address(named[-1], "" if "@" in name else name)


def is_typed_into(text: str, sent: str) -> bool:
    """Whether the text holds what we sent in pieces, with other words between them."""
    said = _NOT_COMPARED.sub("", text)
    pieces = [bare for line in sent.splitlines() if (bare := _NOT_COMPARED.sub("", line))]
    return "".join(pieces) not in said and 2 * sum(each in said for each in pieces) >= len(pieces)


def without_echo(text: str, sent: str) -> str:
    """Fold a closing `>` block that no client announced, if it only repeats what we sent."""
    *own, (quoted, last) = _blocks(text.split("\n"))
    if own and quoted and _NOT_COMPARED.sub("", "".join(last)) in _NOT_COMPARED.sub("", sent):
        return _tidy([line for _, block in own for line in block])
    return text


def _lines(text: str) -> list[str]:
    plain = _DIRECTION_MARK.sub("", _HARD_SPACE.sub(" ", text))
    return [line.rstrip() for line in plain.split("\n")]


def _inside_quote(lines: list[str], index: int) -> bool:
    """Apple Mail quotes the line that starts a forward; deeper in a quote it is history."""
    before = [line for line in lines[max(index - 3, 0) : index] if line.strip("> ")]
    quoted = bool(_QUOTED.match(lines[index]))
    return quoted and any(_QUOTED.match(line) or is_attribution(line) for line in before)


def _unmarked_mail(lines: list[str], index: int) -> tuple[int | None, dict[str, str]]:
    """Where a mail with no `>` marks starts, if this line announces one, and its headers."""
    line = lines[index].strip()
    if _QUOTED.match(line):
        return None, {}
    if fields := header_block(lines, index):
        return index, fields
    following = next((at for at in range(index + 1, min(index + 12, len(lines))) if lines[at]), 0)
    if following and _QUOTED.match(lines[following]):
        return None, {}
    if ORIGINAL.match(line[:MAX_MARKER_CHARS]):
        return index, (following and header_block(lines, following)) or {}
    start = attribution_start(lines, index) if line.endswith((*_COLONS, "--")) else None
    if start is not None and MACHINE_WRITTEN.search(said := " ".join(lines[start : index + 1])):
        return start, {"from": said}
    return None, {}


def _is_pasted(lines: list[str], start: int, fields: dict[str, str], thread: Thread) -> bool:
    author = fields.get("from", "")
    if thread.is_third_party(author):
        return True
    named = addresses_in(author or " ".join(lines[start : start + 3])[:1000])
    if any(map(thread.is_ours, named)):
        return False
    if not thread.is_reply or thread.is_third_party(fields.get("to", "") if named else ""):
        return True
    # By name alone: it is another's if the sender introduces it, or it has another subject.
    before = next((line for line in reversed(lines[max(start - 3, 0) : start]) if line), "")
    theirs, ours = subjects.topic(fields.get("subject", "")), subjects.topic(thread.subject)
    return not named and (before.endswith(_COLONS) or not (theirs in ours or ours in theirs))


def _has_answers(own: list[str], history: list[str]) -> bool:
    words = "\n".join(own).strip()
    is_short = len(words.encode()) <= _SHORT_MAIL_CHARS
    if _POINTS_AT_HISTORY.search(words) or (is_short and _SPEAKS_OF_ANSWERS.search(words)):
        return True
    body = [line[:MAX_MARKER_CHARS] for line in history[:60] if "://" not in line]
    pairs = list(pairwise([*body, ""]))
    # "Which order is it? B8820", as opposed to a sentence that is wrapped onto the next line.
    if any(_ANSWERED_QUESTION.search(line) and not after[:1].islower() for line, after in pairs):
        return True
    # Or answers on the next line. One alone could be our own signature.
    under = (after for line, after in pairs if line.endswith(("?", "？")))
    return sum(bool(re.fullmatch(r"[^?？]{0,40}\w", after)) for after in under) > 1


def _without_marked_history(lines: list[str], thread: Thread) -> list[str]:
    """Drop `>` blocks that a client quoted, keeping the end of each one that is answered."""
    blocks = _blocks(lines)
    inline = sum(quoted for quoted, _ in blocks) > 1
    kept: list[str] = []
    in_history = False
    for at, (quoted, block) in enumerate(blocks):
        if not quoted:
            kept += block
            continue
        end = next((at for at in range(len(kept) - 1, -1, -1) if kept[at].strip()), None)
        start = None if end is None else attribution_start(kept, end)
        # Apple Mail puts the attribution inside the quote.
        heading = " ".join(kept[start:]) if start is not None else _heading_of(block)
        if heading:
            before = "".join(kept[max(start - 2, 0) : start]) if start else ""
            introduced = before.endswith(_COLONS) and "@" not in heading
            in_history = not (introduced or thread.is_third_party(heading))
        # People also use the mark for a list or an indent, which no client announces.
        own_list = not heading and end is not None and kept[end].endswith(_COLONS)
        if own_list or not in_history:
            kept += block
            continue
        del kept[start if start is not None else len(kept) :]
        if _is_answer(blocks, at + 1) and (inline or not heading):
            question = [line for line in block if line.strip("> ")]
            kept += ["", *question[-_CONTEXT_LINES:]]
        kept.append("")
    return kept


def _heading_of(block: list[str]) -> str:
    inner = [line.lstrip("> ") for line in block[:20] if line.strip("> ")] or [""]
    if fields := header_block(inner, 0):
        return fields["from"]
    ends = range(min(len(inner), 3))
    return next(
        (" ".join(inner[: end + 1]) for end in ends if attribution_start(inner, end) == 0), ""
    )


def _blocks(lines: list[str]) -> list[tuple[bool, list[str]]]:
    """Runs of quoted and of new lines. Blank lines between two quotes belong to the quote."""
    blocks: list[tuple[bool, list[str]]] = []
    for quoted, run in groupby(lines, key=lambda line: bool(_QUOTED.match(line))):
        if quoted and len(blocks) > 1 and not "".join(blocks[-1][1]).strip():
            blocks.pop()
            blocks[-1][1].extend(run)
        else:
            blocks.append((quoted, list(run)))
    return blocks


def _is_answer(blocks: list[tuple[bool, list[str]]], index: int) -> bool:
    text = "\n".join(blocks[index][1]).strip() if index < len(blocks) else ""
    return bool(text) and not text.startswith("--") and not is_attribution(text)


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

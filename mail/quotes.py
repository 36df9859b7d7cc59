"""Fold quoted history away. In doubt text stays: a repeated line costs less than a lost one."""

import re
from itertools import groupby

# Longer lines are prose. Skipping them also bounds what the patterns below can cost.
_MARKER_LENGTH = 300
_CONTEXT_LINES = 3

_QUOTED = re.compile(r" {0,3}[>＞](?![=<]|\d+(?:\.\d+)? ?[a-z%天个])")
_OPENS = r"(?:on|at|am|le|el|il|em|op|den|på|w dniu|dne|в|在|于|於)(?![a-z])"
_WROTE = (
    r"wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|kirjoitti|napisał|"
    r"pisze|napsal|yazdı|пишет|написал|写道|寫道|书写|書きました|のメール|작성|đã viết|menulis"
)
_ATTRIBUTION = re.compile(
    rf"(?:{_WROTE})(?:[^:：]{{0,120}}[:：]| ?-{{2,}})$"
    r"|^\W{0,3}(?:\w{2,3}, )?\d.{6,150}@[^ ]{3,100}> ?[:：]$|^quoting .*@.*:$",
    re.I,
)
_STARTS_ATTRIBUTION = re.compile(rf"^-* ?{_OPENS}.*\d|^\d{{4}}[年/.-]|\w> ?[于於]", re.I)
_MACHINE_WRITTEN = re.compile(r"@|\d{4}.*\d[:：]\d\d|\d[:：]\d\d.*\d{4}|\d/\d+/\d+,? \d+:\d\d")
_ORIGINAL = re.compile(
    r"^[-_=—* ]{2,}(?:original(?: message| e?-?mail| nachricht)?|reply message|replied message|"
    r"ursprüngliche nachricht|message d.origine|mensaje original|messaggio originale|"
    r"mensagem original|oorspronkelijk bericht|исходное сообщение|原始邮件|原始郵件|原邮件|"
    r"回复的原邮件|邮件原件|郵件原件|原始信息|原始訊息|元のメッセージ|원본 메시지|원본 메일)"
    r"[-_=—* ]{2,}(?:$|from:|发件人)|^原始[邮郵]件$",
    re.I,
)
_FORWARDED = re.compile(
    r"^[-_=—*> ]*(?:(?:begin )?forwarded message|weitergeleitete nachricht|message transféré|"
    r"début du message (?:réexpédié|transféré)|anfang der weitergeleiteten nachricht|"
    r"mensaje reenviado|messaggio inoltrato|mensagem encaminhada|(?:下面|以下)是被?转发的邮件|"
    r"转发的?(?:原?邮件|消息)(?:信息|内容)?|轉寄的?(?:郵件|訊息)|開始轉寄郵件|転送(?:された)?メッセージ)"
    r"[-_=—*:： ]*$",
    re.I,
)
_FIELD = r"^[*| ]{{0,3}}(?:{})\*? ?[:：|]"
_FROM = re.compile(
    _FIELD.format(
        "from|von|de|da|van|från|fra|od|от|发件人|發件人|寄件者|寄件人|差出人|보낸 ?사람"
    ),
    re.I,
)
_DATE = re.compile(
    _FIELD.format(
        "sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|inviato|data|verzonden|"
        "skickat|sendt|отправлено|дата|(?:发送|發送|传送|傳送|寄件|发件)?(?:时间|時間|日期)|"
        "已傳送|送信日時|日付|보낸 ?날짜|날짜"
    ),
    re.I,
)
_TO_OR_SUBJECT = re.compile(
    _FIELD.format(
        "to|an|à|a|para|aan|till|til|кому|subject|betreff|objet|asunto|oggetto|assunto|"
        "onderwerp|收件人|收件者|主 ?题|主題|主旨|宛先|件名|받는 ?사람|제목"
    ),
    re.I,
)
_HARD_SPACE = re.compile("[\xa0\u202f]|&nbsp;")  # QQ Mail leaves the entity in plain text
_RULE = re.compile(r"[-_=—* ]*")
# Outlook marks no quoted line, so answers typed into the history are known only by this hint.
_POINTS_BELOW = re.compile(
    r"(?<!your )\b(?:answer|repl|respon|comment)\w*(?:(?!your (?:e?-?mail|message))[^.\n]){0,40}"
    r"\b(?:below|in-?line)\b|"
    r"\bsee (?:below|in-?line)|\b(?:answer|repl|respon|comment)\w*[^.\n]{0,30}\bin "
    r"(?:red|blue|green|bold|caps|capitals)\b|"
    r"(?:回复|回覆|答复|答覆|回答)[^。\n]{0,6}(?:见下|見下|在下|如下)|[见見]下[文方面]|[红紅蓝藍]色?字",
    re.I,
)


def new_text(text: str, *, is_reply: bool, is_forward: bool, mailbox: str = "") -> str:
    """What the sender wrote this time, with any mail that they are forwarding."""
    lines = [line.rstrip() for line in _HARD_SPACE.sub(" ", text).split("\n")]
    whole = _tidy(lines)
    if is_forward:
        return whole
    forwarded: list[str] = []
    for index, line in enumerate(lines):
        if not line or (len(line) > _MARKER_LENGTH and not _ORIGINAL.match(line[:80])):
            continue
        if _FORWARDED.match(line) and not _inside_quote(lines, index):
            lines, forwarded = lines[:index], lines[index:]
            break
        start = _unmarked_history(lines, index)
        if start is None:
            continue
        # Outside a reply, a block of headers is history only if the mail it quotes is ours.
        ours = mailbox and mailbox in " ".join(lines[start : index + 2]).lower()
        if (is_reply or ours) and not _POINTS_BELOW.search("\n".join(lines[:start])):
            lines = lines[:start]
            while lines and _RULE.fullmatch(lines[-1]):
                lines.pop()
        else:
            lines, forwarded = lines[:start], lines[start:]
        break
    return _tidy([*_without_marked_history(lines, is_reply), *forwarded]) or whole


def _inside_quote(lines: list[str], index: int) -> bool:
    """Apple Mail quotes the line that starts a forward; deeper in a quote it is history."""
    before = [line for line in lines[max(index - 3, 0) : index] if line.strip("> ")]
    quoted = bool(_QUOTED.match(lines[index]))
    return quoted and any(_QUOTED.match(line) or _is_attribution(line) for line in before)


def _unmarked_history(lines: list[str], index: int) -> int | None:
    """Where history with no `>` marks starts, if this line announces it."""
    line = lines[index].strip()
    if _QUOTED.match(line):
        return None
    following = [text.strip() for text in lines[index + 1 : index + 12] if text.strip()]
    if _FROM.match(line):
        fields = following[:6]
        is_block = any(map(_DATE.match, fields)) and any(map(_TO_OR_SUBJECT.match, fields))
        # "From: Leeds, To: York, Date: 3 May" is a customer's own list.
        has_mail_details = re.search(r"@|\d[:：]\d\d", " ".join([line, *fields[:4]]))
        return index if is_block and has_mail_details else None
    if following and _QUOTED.match(following[0]):
        return None
    if _ORIGINAL.match(line):
        return index
    start = _attribution_start(lines, index)
    if start is not None and _MACHINE_WRITTEN.search(" ".join(lines[start : index + 1])):
        return start
    return None


def _is_attribution(line: str) -> bool:
    line = line.strip()
    return len(line) <= _MARKER_LENGTH and bool(_ATTRIBUTION.search(line) or _ORIGINAL.match(line))


def _attribution_start(lines: list[str], end: int) -> int | None:
    """The first line of an "On … wrote:" that ends at `end`. Clients wrap it over up to three."""
    for start in range(end, max(end - 3, -1), -1):
        first = lines[start]
        if not first.strip() or len(first) > _MARKER_LENGTH:
            break
        if _STARTS_ATTRIBUTION.search(first) and _is_attribution(" ".join(lines[start : end + 1])):
            # A complete attribution has its own date and does not reach into the line above.
            return start
        if start == end and _is_attribution(first) and re.search(r"\d{4}.*\d:\d\d", first):
            return end
    return end if _is_attribution(lines[end]) else None


def _without_marked_history(lines: list[str], is_reply: bool) -> list[str]:
    """Drop `>` blocks, keeping the end of each one that the sender answers underneath."""
    blocks = _blocks(lines)
    answered = [quoted and _is_answer(blocks, at + 1) for at, (quoted, _) in enumerate(blocks)]
    inline = sum(quoted for quoted, _ in blocks) > 1
    kept: list[str] = []
    for (quoted, block), has_answer in zip(blocks, answered, strict=True):
        if not quoted:
            kept += block
            continue
        while kept and not kept[-1].strip():
            kept.pop()
        start = _attribution_start(kept, len(kept) - 1) if kept else None
        # Apple Mail puts the attribution inside the quote.
        attributed = start is not None or _is_attribution(block[0].lstrip("> "))
        is_reply = is_reply or attributed
        if start is not None:
            del kept[start:]
        if not is_reply:
            kept += ["", *block]
        elif has_answer and (inline or not attributed):
            question = [line for line in block if line.strip("> ")]
            kept += ["", *question[-_CONTEXT_LINES:]]
        kept.append("")
    return kept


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
    return bool(text) and not text.startswith("--") and not _is_attribution(text)


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

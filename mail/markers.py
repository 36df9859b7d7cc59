"""The lines with which mail clients introduce another mail: "On … wrote:" and header blocks."""

import re

# Longer lines are prose. Skipping them also bounds what the patterns below can cost.
MAX_MARKER_CHARS = 300
MAX_BLOCK_LINES = 8

_OPENS = r"(?:on|at|am|le|el|il|em|op|den|på|w dniu|dne|в|在|于|於)(?![a-z])"
_WROTE = (
    r"wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|kirjoitti|napisał|"
    r"pisze|napsal|yazdı|пишет|написал|写道|寫道|书写|書きました|のメール|작성|đã viết|menulis"
)
_ATTRIBUTION = re.compile(
    rf"(?:{_WROTE})(?:(?:[^:：]|:(?=\d\d)){{0,120}}[:：]| ?-{{2,}})$"
    r"|^\W{0,3}(?:\w{2,3}, )?\d.{6,150}@[^ ]{3,100}> ?[:：]$|^quoting .*@.*:$"
    # In any language: a year, a time and an address.
    r"|^(?=.*\d{4})(?=.*\d[:.]\d\d)(?=.*@[^ ]{3,100}>).*[:：]$",
    re.I,
)
_STARTS_ATTRIBUTION = re.compile(rf"^-* ?{_OPENS}.*\d|^\d{{4}}[年/.-]|\w> ?[于於]", re.I)
MACHINE_WRITTEN = re.compile(r"@|\d{4}.*\d[:：]\d\d|\d[:：]\d\d.*\d{4}|\d/\d+/\d+,? \d+:\d\d")
ORIGINAL = re.compile(
    r"^[-_=—* ]{2,}(?:original(?: message| e?-?mail| nachricht)?|reply message|replied message|"
    r"ursprüngliche nachricht|message d.origine|mensaje original|messaggio originale|"
    r"mensagem original|oorspronkelijk bericht|исходное сообщение|原始邮件|原始郵件|原邮件|"
    r"回复的原邮件|邮件原件|郵件原件|原始信息|原始訊息|元のメッセージ|원본 메시지|원본 메일)"
    r"[-_=—* ]{2,}(?:$|from:|发件人)|^原始[邮郵]件$",
    re.I,
)
FORWARDED = re.compile(
    r"^[-_=—*> ]*(?:(?:begin )?forwarded message|weitergeleitete nachricht|message transféré|"
    r"début du message (?:réexpédié|transféré)|anfang der weitergeleiteten nachricht|"
    r"mensaje reenviado|messaggio inoltrato|mensagem encaminhada|(?:下面|以下)是被?转发的邮件|"
    r"转发的?(?:原?邮件|消息)(?:信息|内容)?|轉寄的?(?:郵件|訊息)|開始轉寄郵件|転送(?:された)?メッセージ)"
    r"[-_=—*:： ]*$",
    re.I,
)
_FIELDS = {
    "from": "from|von|de|da|van|från|fra|od|от|发件人|發件人|寄件者|寄件人|差出人|보낸 ?사람",
    "date": "sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|inviato|data|verzonden|"
    "skickat|sendt|отправлено|дата|(?:发送|發送|传送|傳送|寄件|发件)?(?:时间|時間|日期)|"
    "已傳送|送信日時|日付|보낸 ?날짜|날짜",
    "to": "to|an|à|a|para|aan|till|til|кому|收件人|收件者|宛先|받는 ?사람",
    "subject": "subject|betreff|objet|asunto|oggetto|assunto|onderwerp|тема|"
    "主\\s?题|主題|主旨|件名|제목",
    "other": "cc|reply-to|抄送|副本",
}
_FIELD_NAMES = "|".join(f"(?P<{key}>{names})" for key, names in _FIELDS.items())
_FIELD = re.compile(rf"[*| ]{{0,3}}(?:{_FIELD_NAMES})\*? ?[:：|]", re.I)
_ADDRESS = re.compile(
    r"[a-z0-9][a-z0-9._+'=-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){1,8}", re.I
)
_TIME = re.compile(r"\d[:：]\d\d")
_ENDS_SENTENCE = (".", "!", "?", "。", "！", "？")


def addresses_in(text: str) -> list[str]:
    return [address.lower() for address in _ADDRESS.findall(text)]


def header_block(lines: list[str], index: int) -> dict[str, str] | None:
    """The fields of a quoted mail's headers that start at this line, in whatever order."""
    first = _FIELD.match(lines[index].strip())
    if first is None:
        return None
    fields: dict[str, str] = {}
    last = ""
    written = [line.strip() for line in lines[index : index + 2 * MAX_BLOCK_LINES] if line.strip()]
    for line in written[:MAX_BLOCK_LINES]:
        if found := _FIELD.match(line):
            last = found.lastgroup or ""
            if last == first.lastgroup and fields and not _is_whole(fields):
                return None  # the first was the sender's own line
            fields.setdefault(last, line[found.end() : MAX_MARKER_CHARS].strip("*| "))
        elif "from" not in fields:
            return None
        elif last == "from" and not _is_whole(fields):  # wrapped
            fields[last] += f" {line[:MAX_MARKER_CHARS]}"
    # "From: Leeds, To: York, Date: 3 May" is a customer's own list.
    details = " ".join(fields.values())
    is_mail = "@" in details or _TIME.search(details) or {"date", "to", "subject"} <= fields.keys()
    return fields if is_mail and _is_whole(fields) else None


def _is_whole(fields: dict[str, str]) -> bool:
    return "from" in fields and len(fields.keys() & {"date", "to", "subject"}) >= 2


def is_attribution(line: str) -> bool:
    line = line.strip()
    return len(line) <= MAX_MARKER_CHARS and bool(_ATTRIBUTION.search(line) or ORIGINAL.match(line))


def attribution_start(lines: list[str], end: int) -> int | None:
    """The first line of an "On … wrote:" that ends at `end`. Clients wrap it over up to three."""
    start = None
    for above in range(end, max(end - 3, -1), -1):
        line, below = lines[above].strip(), " ".join(lines[above + 1 : end + 1]).strip()
        if not line or len(line) > MAX_MARKER_CHARS:
            break
        if not is_attribution(f"{line} {below}"):
            continue
        if _STARTS_ATTRIBUTION.search(line) and not line.startswith(("于", "於")):
            return above
        if start is None or _continues_into(line, below):
            start = above
    return start


def _continues_into(line: str, below: str) -> bool:
    """Whether a line holds the name, address or time that the attribution below it lacks."""
    return bool(
        (_TIME.search(line) and re.search(r"\d{4}", line) and not _TIME.search(below))
        or (re.search("@.*[>)]|<$", line) and not re.search("[<(].*@", below))
        or (below.startswith("<") and not line.endswith(_ENDS_SENTENCE))
    )

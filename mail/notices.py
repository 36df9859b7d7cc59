"""Programs that set no header to say so, known by their wording. No single phrase is enough."""

import re

_OPENING_CHARS = 600
_RESPONDER = (
    r"auto(?:matic|mated)?[ -]?(?:reply|replied|response|responder|answer)|"
    r"(?:out of (?:the )?office|vacation|holiday|away|absence) (?:auto ?reply|reply|response)|"
    r"automatische antwort|abwesenheits?\w+|réponse automatique|respuesta automática|"
    r"risposta automatica|resposta automática|automatisch antwoord|automatiskt? svar|autosvar|"
    r"automaattinen vastaus|odpowiedź automatyczna|автоматический ответ|автоответ|"
    r"(?:qq ?邮箱|假期|休假|外出|系统)?自[动動](?:回复|答复|回覆|答覆|回復|回信|返信|応答)|"
    r"자동 ?(?:회신|응답|답장)"
)
# People also begin a subject with these, to say when they cannot take a parcel.
_ABSENCE = (
    r"out[ -]of[ -](?:the )?office|ooo|(?:on )?(?:\w+ leave|vacation|holiday)|away|absen(?:t|ce)|"
    r"abwesend|nicht im büro|fuera de la oficina|ausen\w+|fuori ufficio|afwezig\w*|"
    r"不在|休假|外出|出差|부재중"
)
_LABEL = re.compile(
    rf"^(?:\[ext\w*\] ?)?[\[【(（*]* ?(?:(?P<responder>{_RESPONDER})|{_ABSENCE})(?![a-z])"
    rf"|(?:[\[【(（]| [-–] )(?:{_RESPONDER}|{_ABSENCE})[\]】)）]?$|^auto: .* is out of the office",
    re.I,
)
_ANSWERS = re.compile(r"(?<![a-z])(?:re|aw|was|回复|答复|回覆) ?[:：]", re.I)
_SAYS_AUTOMATIC = re.compile(
    r"^\W{0,5}(?:this (?:e-?mail |message )?is an? auto(?:matic|mated|-generated)?[ -]?"
    r"(?:reply|response|acknowledge?ment)\b|"
    r"(?:[您你]好[，,！!]? ?)?(?:这|這|此|本)(?:封?[邮郵]件)?(?:是|为|為)[^，。,？?\n]{0,14}"
    r"自[动動](?:回复|答复|回覆)|このメールは自動(?:返信|応答))",
    re.I | re.M,
)
_ABSENT = re.compile(
    r"\b(?:i am|i.m|i will be|i.ll be|we are|is) (?:currently |now )?(?:away|out of|travell?ing|"
    r"on (?:\w+ )?(?:leave|vacation|holiday)|not in the office|unavailable|closed)|"
    r"\b(?:no|limited|without) access to (?:my )?e?-?mail|\b(?:on|upon|until|after) my return|"
    r"\bnicht (?:im büro|erreichbar)|\babwesend|\bim urlaub|\bsuis absente?|\ben congés?|"
    r"\bestar[ée] (?:fuera|ausente)|\bestoy (?:fuera|de vacaciones)|\bsono (?:fuori|assente)|"
    r"\bafwezig|休假|出差|外出|放假|不在(?:办公室|辦公室|公司)|休暇|不在に|부재",
    re.I,
)
_ACKNOWLEDGES = re.compile(
    r"\b(?:do not|don.t) (?:reply|respond) to|\bwe (?:have )?received your|\bget back to you|"
    r"\byour (?:e?-?mail|message|request) (?:has been|was) received|"
    r"\b(?:i|we|and) will (?:reply|respond|answer)|"
    r"(?:[邮郵]件|[来來]信)[^。\n]{0,4}收到|收到[您你]的[来來邮郵]|[请請]勿(?:直接)?回[复覆]|"
    r"[会會将將][^。\n]{0,8}(?:回[复覆]|[处處]理)|[给給][您你]回[复覆]",
    re.I,
)
_REDIRECTS = re.compile(
    r"\burgent|\baccess to|\bmy (?:return|absence|colleague)|\bdringend|[紧緊]急|急事|无法及时",
    re.I,
)
# What a responder never says: a question, a wish, or something about a purchase.
_WANTS_SOMETHING = re.compile(
    r"\?(?!\w+=)|？|\bi (?:want|need|would like|asked|ordered|bought|paid|demand)\b|\bi.d like\b|"
    r"\b(?:my|the) (?:\w+ )?(?:order|parcel|package|delivery|refund|money|question|problem)\b|"
    r"\bplease,? (?!contact|call|phone|e-?mail|write|reach|note|direct|forward|re-?send|expect|"
    r"allow|do not|don.t|get in touch|feel|be |use|visit|see|refer|send (?:\w+ ){1,3}to )\w|"
    r"\b(?:a|real) (?:person|human)\b|\b(?-i:[A-Z]{1,3}\d{4,})\b|"
    r"\bmeine?n? (?:bestellung|paket|lieferung)|\bm(?:a commande|on colis|i pedido)|"
    r"[吗嗎]|怎[么麼]|我(?:要|想)|人工|真人|我的(?:订单|訂單|包裹|快递|问题)|"
    r"退[款货貨]|[发發换換][货貨]|派送|配送",
    re.I,
)
_RECEIPT_LABEL = re.compile(r"(?:read|not read|gelesen|已读|已讀|已读回执|阅读回执) ?[:：]", re.I)
_RECEIPT = re.compile(
    r"\bwas (?:read|displayed|deleted without)|\bwurde .{0,80}gelesen|"
    r"\d[:：]\d\d.{0,200}(?:[阅閱][读讀]|已[读讀]|打开|顯示|显示)|收条|回执|回條",
    re.I | re.S,
)
_REFUSAL = re.compile(
    r"\b(?:message|e-?mail|mail|post(?:ing)?|sms|mms|text|fax)"
    r"(?: (?:that )?you sent)?(?: (?:to|for) (?:the )?\S{1,100}(?: list)?)? "
    r"(?:(?:could ?n.?t|could not|can ?not|was ?n.?t|was not|has not been|not) (?:be )?"
    r"(?:delivered|sent|posted|accepted)|(?:was|has been|is being|is) (?:automatically )?"
    r"(?:rejected|refused|blocked|held|undeliverable)|awaits moderator)|"
    r"\b(?:unable|failed) to deliver (?:your|the) (?:message|e-?mail|mail)|"
    r"\byou are not (?:a (?:member|subscriber) of|(?:allowed|permitted|authori[sz]ed) to post)|"
    r"\bonly (?:\w+ )?(?:subscribers|members) (?:may|can) post|"
    r"\b(?:no such|unknown|invalid|no valid) (?:user|recipient|subscriber|mailbox)|"
    r"\b(?:user|recipient) (?:unknown|failed permanently)|\bmailbox (?:is )?(?:full|unavailable)|"
    r"[您你](?:发送|發送)?的(?:[邮郵]件|短信)[!-~ ]{0,100}"
    r"(?:(?:无法|無法|未能)(?:送达|送達|投递|发送)|(?:发送|投递)失败|被退回|被拒)",
    re.I,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b|我(?!们)")
_REACTION = re.compile(r"[^\n]{1,140} reacted to your message:")


def is_auto_reply(subject: str, text: str, *, answers: bool, suppresses: bool) -> bool:
    """`answers`: it names an earlier mail. `suppresses`: it asks for no automatic answer."""
    opening = text[:_OPENING_CHARS]
    subject = subject[:300]
    labelled, says_so = _LABEL.search(subject), _SAYS_AUTOMATIC.search(opening[:200])
    if labelled and suppresses:
        return True
    # Responders put words of their own before the subject that they answer.
    echo = _ANSWERS.search(subject, labelled.end() if labelled and not labelled.start() else 0)
    prefixed = bool(echo and echo.start() and subject[0] not in "[【")
    if not (labelled or says_so or suppresses or prefixed) or _WANTS_SOMETHING.search(text[:5000]):
        return False
    absent, acknowledges = _ABSENT.search(opening), _ACKNOWLEDGES.search(opening)
    if not labelled:
        return bool(absent or (says_so and acknowledges))
    if says_so or answers or echo:
        return True
    if labelled["responder"]:
        return bool(absent or acknowledges or not text)
    # A new mail called "Away next week" is a person's, unless all of it reads as a notice.
    return bool(absent and (acknowledges or _REDIRECTS.search(opening)))


def is_read_receipt(subject: str, text: str) -> bool:
    return bool(_RECEIPT_LABEL.match(subject) and _RECEIPT.search(text[:_OPENING_CHARS]))


def is_refusal(subject: str, text: str, *, from_a_server: bool) -> bool:
    """A gateway or a list server says that our mail went nowhere."""
    opening = text[:_OPENING_CHARS]
    if not _REFUSAL.search(f"{subject[:300]}\n{opening}" if from_a_server else opening):
        return False
    personal = _FIRST_PERSON.search(opening), _WANTS_SOMETHING.search(opening)
    # Servers say "I" or put a question too, but not both.
    return not (all if from_a_server else any)(personal)


def is_outlook_reaction(text: str) -> bool:
    return bool(_REACTION.fullmatch(text))

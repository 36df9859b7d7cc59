"""Programs that set no header to say so, known by their wording. No single phrase is enough."""

import re

_OPENING_CHARS = 600
_AUTO_REPLY = (
    r"auto(?:matic|mated)?[ -]?(?:reply|replied|response|responder|answer)|"
    r"out[ -]of[ -](?:the )?office|ooo|"
    r"on (?:annual |maternity |parental )?(?:leave|vacation|holiday)|"
    r"(?:vacation|holiday|away|absence) (?:reply|response|notice|message)|away|absen(?:t|ce)|"
    r"automatische antwort|abwesen\w+|nicht im büro|réponse automatique|"
    r"respuesta automática|fuera de la oficina|ausen\w+|risposta automatica|fuori ufficio|"
    r"resposta automática|automatisch antwoord|afwezig\w*|automatiskt? svar|autosvar|"
    r"automaattinen vastaus|odpowiedź automatyczna|автоматический ответ|автоответ|"
    r"(?:qq ?邮箱|假期|休假|外出|系统)?自[动動](?:回复|答复|回覆|答覆|回復|回信|返信|応答)|"
    r"不在(?:办公室|辦公室|通知)?|(?:休假|外出|出差)(?:通知|中)?|자동 ?(?:회신|응답|답장)|부재중"
)
_LABEL = re.compile(
    rf"^(?:\[ext\w*\] ?)?[\[【(（*]* ?(?:{_AUTO_REPLY})(?![a-z])"
    rf"|(?:[\[【(（]| [-–] )(?:{_AUTO_REPLY})[\]】)）]?$|^auto: .* is out of the office",
    re.I,
)
_ANSWERS = re.compile(r"(?<![a-z])(?:re|aw|was|回复|答复|回覆) ?[:：]", re.I)
_ENDS_LABEL = re.compile(r" ?(?:[:：\]】)）*]|$)")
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
    r"\b(?:do not|don.t) (?:reply|respond)|\bthank(?:s| you) for your (?:e?-?mail|message)|"
    r"\b(?:have|has been|was) received|\bwe (?:have )?received your|\bget back to you|"
    r"\bwill (?:reply|respond|answer)|(?:[邮郵]件|[来來]信)[^。\n]{0,4}收到|收到[您你]的[来來邮郵]|"
    r"[请請]勿(?:直接)?回[复覆]|[尽盡]快[^。\n]{0,4}回[复覆]",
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
    r"\b(?:please|kindly|to) (?:hold|deliver|refund|cancel|replace|ship|postpone|leave it)\b|"
    r"\b(?:a|real) (?:person|human)\b|\b(?-i:[A-Z]{1,3}\d{4,})\b|"
    r"\bmeine?n? (?:bestellung|paket|lieferung)|\bm(?:a commande|on colis|i pedido)|"
    r"[吗嗎]|怎[么麼]|我(?:要|想)|人工|真人|我的(?:订单|訂單|包裹|快递|问题)|"
    r"退[款货貨]|[发發换換][货貨]|派送|配送",
    re.I,
)
_RECEIPT_LABEL = re.compile(r"(?:read|not read|gelesen|已读|已讀|已读回执|阅读回执) ?[:：]", re.I)
_RECEIPT = re.compile(
    r"\bwas (?:read|displayed|deleted without)|\bwurde .{0,80}gelesen|"
    r"[邮郵]件.{0,200}(?:[阅閱][读讀]|已[读讀]|打开|顯示|显示)",
    re.I | re.S,
)
_REFUSAL = re.compile(
    r"\b(?:message|e-?mail|mail|post(?:ing)?|sms|mms|text|fax)\b[^\n]{0,100}"
    r"(?:\b(?:could ?n.?t|could not|can ?not|was ?n.?t|was not|has not been|not) (?:be )?"
    r"(?:delivered|sent|posted|accepted)|\b(?:was|been|is being|is) (?:automatically )?"
    r"(?:rejected|refused|blocked|held|undeliverable)|\bawaits moderator)|"
    r"\b(?:unable|failed) to deliver (?:your|the) (?:message|e-?mail|mail)|"
    r"\bnot (?:allowed|permitted|authori[sz]ed) to (?:post|send)|"
    r"\bonly (?:\w+ )?(?:subscribers|members)"
    r" (?:may|can) post|\b(?:no such|unknown|invalid) (?:user|recipient|subscriber|mailbox)|"
    r"\b(?:user|recipient) unknown|\bmailbox (?:is )?(?:full|unavailable)|"
    r"(?:[邮郵]件|短信)[^。\n]{0,30}(?:(?:无法|無法|未能)(?:送达|送達|投递|发送)|(?:发送|投递)失败|被退回|被拒)",
    re.I,
)
_SMTP_CODE = re.compile(r"(?<![\w.$€£¥])(?:55[0-4]|5\.[0-7]\.\d{1,2})(?![\w.])")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b|我(?!们)")
_REACTION = re.compile(r"\[\w{2,20}\]\s[^\n]{1,120} reacted to your message:")


def is_auto_reply(subject: str, text: str, *, answers: bool, suppresses: bool) -> bool:
    """`answers`: it names an earlier mail. `suppresses`: it asks for no automatic answer."""
    opening = text[:_OPENING_CHARS]
    labelled, says_so = _LABEL.search(subject[:300]), _SAYS_AUTOMATIC.search(opening[:200])
    if not (labelled or says_so or suppresses) or _WANTS_SOMETHING.search(text[:5000]):
        return False
    absent, acknowledges = _ABSENT.search(opening), _ACKNOWLEDGES.search(opening)
    if not labelled:
        return bool(absent or (says_so and acknowledges))
    if says_so or suppresses or answers or _ANSWERS.search(subject.replace(labelled[0], "", 1)):
        return True
    # A new mail called "Away next week" is a person's, unless all of it reads as a notice.
    if _ENDS_LABEL.match(subject, labelled.end()):
        return bool(absent or acknowledges)
    return bool(absent and (acknowledges or _REDIRECTS.search(opening)))


def is_read_receipt(subject: str, text: str) -> bool:
    return bool(_RECEIPT_LABEL.match(subject) and _RECEIPT.search(text[:_OPENING_CHARS]))


def is_refusal(subject: str, text: str, *, from_a_server: bool) -> bool:
    """A gateway or a list server says that our mail went nowhere."""
    opening = text[:_OPENING_CHARS]
    if not from_a_server and not _SMTP_CODE.search(opening):
        return False
    if not _REFUSAL.search(f"{subject[:300]}\n{opening}"):
        return False
    personal = _FIRST_PERSON.search(opening), _WANTS_SOMETHING.search(opening)
    # Servers say "I" or put a question too, but not both.
    return not (all if from_a_server else any)(personal)


def is_outlook_reaction(text: str) -> bool:
    return bool(_REACTION.fullmatch(text))

"""How English and Chinese say "in time" and "too late". A duration is read as ~~~."""

from checks.reading import either, pattern

_PERIOD = either("""
    window, period, deadline, time ?frame, (?:time )?limit, cut-?off, warranty, guarantee,
    cover(?:age)?, trial
""")
_WARRANTY = "(?:warranty|guarantee)"
_IS = (
    r"(?:'s|'re|\b(?:is|are|was|were|falls?|fell|remains?|comes?|came|puts? (?:you|it)))"
    r"(?:n't| not| no longer| still| now| well| just| already| \w+ly| very much| a (?:bit|little)"
    r"| a few \w+| ~+){0,3}"
)
_A_PERIOD = rf"(?:(?:\S+ ){{0,5}}?{_PERIOD}\b|(?:the|our|your|those|that) (?:\w+ )?~+)"
_ENDED = either("""
    expired, ended, closed, passed, lapsed, elapsed, r[au]n out, finished, gone by, come to an end,
    been and gone, behind you,
    (?:is|are|'s)(?: now| already|n't| not)? (?:over|up)(?! (?:to|~))
""")

IN_TIME_EN = either(rf"""
    {_IS} (?:within|inside|in(?= (?:the|our|your|warranty)\b)) {_A_PERIOD},
    (?:(?<=you)|(?<=you )|(?<=that)|(?<=that )|(?<=which )
        |(?=\S* (?:still|well))){_IS} within ~+,
    {_IS} in (?:good |plenty of )?time(?! for (?!an? )),
    \bstill (?:have|has|got) (?:a few|several|some) (?:more )?(?:days|weeks|months),
    (?<=request ){_IS} (?:timely|on time),
    \b(?:still (?:have|has|got)|(?:there's|there is) still|have plenty of) (?:\w+ ){{0,2}}time,
    \b(?:still (?:have|has) (?:\w+ )?~+|(?:have|has) (?:\w+ )?~+ (?:left|remaining)),
    {_IS} under (?:\S+ ){{0,3}}?{_WARRANTY}, (?=\S*(?: \w+)? (?:still|no longer)){_IS} covered,
    {_IS} covered(?= any ?more),
    \b{_PERIOD}(?: \S+){{0,4}}? (?:is|remains)(?: still| no longer)? (?:open|valid|active|running
        |in (?:effect|force)), \b{_PERIOD} (?:still|no longer) (?:applies|covers|runs|holds),
    \b(?:less|fewer) than ~+(?= ago| since| ha(?:ve|s) passed), (?<=been )(?:less than|under) ~+
""")
TOO_LATE_EN = either(rf"""
    {_IS} (?:outside|past|beyond|out of|over|after)(?: of)? {_A_PERIOD},
    {_IS} (?:past|beyond|outside) ~+, {_IS} too late, (?:(?<=you)|(?<=you )){_IS} late,
    {_IS} (?:older than ~+|(?:more than|over) ~+ old), \bhas(?:n't| not)(?: yet)? been ~+,
    (?:\b{_PERIOD}|(?:the|your|our|those) ~+)
        (?: (?!and|but|so|is|will|for ~)\S+){{0,7}}? {_ENDED}\b,
    \b(?:missed|exceeded|exceeds|passed|gone past) {_A_PERIOD},
    \b(?:more than|over) ~+(?= ago| since| ha(?:ve|s) (?:\w+ )?(?:passed|gone|elapsed)),
    (?<=been )(?:more than|over|longer than) ~+
""")
# These may rest on something else than the date, so they count only if the date says otherwise.
_GOODS = r"(?:it|them|(?:your|the|this|these) \w+)"
IMPLIES_IN_TIME_EN = either(rf"""
    {_IS} (?:covered|protected)(?! for ~), {_IS} eligible, \b(?:still )?qualif(?:y|ies) for,
    \byou(?: can|'re welcome to| are welcome to| may)(?: still| \w+ly)? (?:(?:return|exchange
        |swap) {_GOODS}|send {_GOODS} back),
    \b(?:can|able to) still (?:be )?(?:return|exchang|accept|take|claim)\w*,
    \b(?:repair|replace|fix) {_GOODS} (?:\w+ ){{0,3}}under (?:\S+ ){{0,3}}?{_WARRANTY},
    \b{_WARRANTY} covers (?:it|this|yours?)\b,
    \bha(?:s|ve) (?:\w+ ){{1,3}}of (?:\w+ )?{_PERIOD} (?:left|remaining), {_IS} recent enough,
    (?=\S* still){_IS} (?:valid|good|open|active),
    {_IS} (?:within|inside) (?:that|this|it)\b, {_IS} entitled to,
    \b(?:\w+ed|told|wrote|written|got|sent|caught|made) (?:\w+ ){{0,3}}in (?:good |plenty of )?time,
    \b(?:handled|repaired|replaced|treated|dealt with) under (?:\S+ ){{0,2}}?{_WARRANTY}
""")
# A pronoun may stand for the period.
IMPLIES_TOO_LATE_EN = either(rf"""
    \bno longer (?:be )?(?:eligible|qualif|able to|return|exchang|accept|swap|offer|take|claim)\w*,
    \b(?:it|that|this|which|yours|time)(?: ha[sd]|'s)?(?: \w+)? {_ENDED}\b,
    \bmissed (?:it|that|out)\b, {_IS} (?:outside|past|beyond)(?: of)? (?:that|this|it)\b
""")
DENIED_EN = pattern(r"n't|\b(?:not|no longer|never)\b")
PARTICULAR_EN = pattern(r"\b(?:you|yours?|it|this|that|they|these|we|still|the|order)\b|\d")

_TERM = "(?:(?<![日星预])期限?|时效|时限|时间|窗口)"
_NOW = "(?:[还仍尚]然?是?|依然|目前|现在|正好|确实)"
IN_TIME_ZH = either(rf"""
    (?:{_NOW}|已?经?不再?)处?[在于][^,]{{0,16}}?(?:{_TERM}|~+[^,]{{0,10}}?)(?:范围)?[之以]?[内里中],
    (?:{_NOW}|已?经?不再?)处?[在于][^,]{{0,10}}?(?<![日星预])期(?=[,。哦呢了]|$),
    时间上?(?:是?没问题|还够),
    {_NOW}处?[在于](?:保修|质保|保固)(?:范围|期)?内?, {_NOW}在保, 来得及,
    (?:(?<=[单品台款件])|(?<=是))处?[在于][^,]{{0,14}}?{_TERM}[之以]?内(?=[的哦呢,。!]|$),
    还[有剩]下?~+(?=[^,]{{0,6}}(?:退|换|保|期)), (?:不到|不满|不足)~+(?=[,。哦呢]|$),
    (?:保修|质保|保固)期?{_NOW}有效
""")
TOO_LATE_ZH = either(rf"""
    (?:已经?|[还并尚]?(?:没有?|未))(?:超过|超出|错过|过|超|满)了?(?:[^,]{{0,14}}?{_TERM}|[^,]{{0,5}}?~+),
    (?:超过|超出|错过|过)了(?:[^,]{{0,14}}?{_TERM}|[^,]{{0,5}}?~+),
    (?:超过|超出)[^,]{{0,14}}?(?:{_TERM}|~+)了,
    (?:已经?|[还并尚]?(?:没有?|未))(?:[过出脱]保|[超逾过]期|超时),
    [过出]保了, 来不及,
    (?:{_TERM}|保修|质保|保固)[^,]{{0,12}}?(?:已经?|[还并尚]?(?:没有?|未))[^,]{{0,12}}?
        (?:过|结束|届?满|到期|截止|失效), {_TERM}(?:过|结束|到期?|截止)了
""")
IMPLIES_IN_TIME_ZH = either("""
    [还仍]然?是?(?:可以?|能|支持)(?:[为给帮]您)?(?:申请|办理|享受)?[^,]{0,8}?(?:退|换|保修|质保|维修|价保),
    (?<![不否])符合[^,]{0,10}?(?:退货|换货|退换|保修|价保),
    (?:依然|仍然?|还)有效, (?<![不否])符合[^,]{0,6}?(?:时效|期限|时限),
    (?<=[您台单,])可以(?:申请|享受|直接|免费){0,2}(?:退货|换货|保修|维修|价保)
""")
IMPLIES_TOO_LATE_ZH = "(?:已经?|[还并尚]?(?:没有?|未))(?:到期|失效|届满|截止|过去)|[到过]期了"
DENIED_ZH = pattern("^(?:已?经?不再?处?[在于])|没(?!问题)|未")

WINDOW_EN, WINDOW_ZH = (
    pattern(
        f"{edge}(?:(?P<late>{late})|(?P<in_time>{in_time})"
        f"|(?P<implied>{implies_in_time}|(?P<implies_late>{implies_late})))"
    )
    for edge, late, in_time, implies_in_time, implies_late in [
        (r"\b(?! )", TOO_LATE_EN, IN_TIME_EN, IMPLIES_IN_TIME_EN, IMPLIES_TOO_LATE_EN),
        ("", TOO_LATE_ZH, IN_TIME_ZH, IMPLIES_IN_TIME_ZH, IMPLIES_TOO_LATE_ZH),
    ]
)

# What a period is for. The first that a text names counts.
TOPICS = {
    "warranty": pattern(r"warrant|guarantee|\bcover|保修|质保|保固|[过在出脱]保|维修"),
    "price": pattern(r"price|difference|价保|保价|差价|降价"),
    "return": pattern(r"return|(?:send|take) (?:\w+ ){1,2}back|trial|退货|退换|无理由|[能以可]退"),
    "exchange": pattern(r"exchang|swap|换货|退换|[能以可包]换|换新|更换|调换"),
    "report": pattern(r"report|damage|broken|missing|tell us|破损|损坏|少件|漏发|理赔|反馈"),
    "change": pattern(r"cancel|chang(?:e|ing)(?! of mind| your mind)|取消|修改|改地址"),
}
# Periods that are the shop's or a code's, and not the customer's time to act on an order.
ANOTHER_CLOCK = pattern(
    r"(?:delivery|shipping|processing|dispatch|transit|estimated?|usual|normal|expected) "
    r"(?:window|time|period|estimate)|\b(?:code|coupon|voucher|link|sale|offer|promotion|tracking"
    r"|wait\w*|subscription)\b|物流|更新|发货|配送|送达时|等|券|优惠|活动|链接|会员|保质期"
)
OUR_DELAY = pattern(
    r"\b(?:refund(?:s|ed)? (?:\w+ ){0,6}(?:within|in)|takes?|process\w+|our receiving|we receive"
    r"|reach\w*|bank)\b|到[账帐]|原路|寄出|发出|发货|处理|审核|完成"
)
OTHER_GROUNDS = pattern(r"\b(?:open|used|worn|seal|wash|final|personali|custom|sale|fault|defect)")
UNTIL = pattern(r"(?:until|till|through|by|up to|[至到]|截[止至]) ?$")
FROM_DELIVERY = pattern(r"deliver|receiv|receipt|arriv|签收|收货|收到|到货|送达")
FROM_PURCHASE = pattern(
    r"purchas|bought|\b(?:of|from|after|since) (?:\w+ ){0,2}order|ordered|placed"
    r"|下单|购买|购机|付款"
)

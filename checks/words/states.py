"""How English and Chinese say where an order is."""

from checks.reading import either, pattern
from checks.words.grammar_en import FILL
from checks.words.grammar_zh import PAST

_CARRIER = either(r"""
    (?:(?:the|our|a|your) )?(?:\w+ )?(?:carrier|courier|driver|post office|postal service),
    (?:our|the) (?:delivery|shipping|logistics) (?:partner|company|service),
    dhl, ups, usps, fedex, dpd, gls, evri, royal mail
""")
_OUR_PLACE = r"(?:our|the) (?:\w+ )?(?:warehouse|facility|depot|workshop|building|cent(?:re|er))"
_OBJECT = r"(?:(?:it|them|(?:your|the) \w+(?: \w+)?) )?"

# Predicates, by the state that they name. What stands before one decides whether it is stated.
PREDICATES_EN = {
    "preparing": either(rf"""
        being (?:prepared|packed|packaged|processed|picked(?! up)|assembled|made|readied),
        (?<=still )being (?!deliver|transport|carri|refund|review|investig|check)\w+ed,
        (?:preparing|packing|picking(?! up)|processing)(?= (?:it|them|your|order)\b),
        getting (?:\w+ ){{1,2}}ready,
        (?:in|at) (?!the (?:local|sorting)){_OUR_PLACE}
            (?= ?$|[.,!;]| (?:and|being|waiting|awaiting)\b),
        (?<=still )(?:with us|here|on our shel(?:f|ves)),
        (?:sitting |waiting )?in (?:the|our) (?:\w+ )?queue, in production,
        (?:awaiting|pending|waiting for|queued for) (?:dispatch|shipment|shipping|fulfill?ment),
        waiting to (?:be (?:packed|shipped|dispatched|sent|picked)|ship|go out),
        (?:in )?(?:processing|preparation)(?= ?$|[.,!;]| (?:and|at|in|so)\b), unfulfilled, unshipped
    """),
    "moving": either(rf"""
        (?:on|making) (?:its|it's|the|their) way(?! back), in transit, en route, out for delivery,
        (?:with|in the hands of) {_CARRIER}, in the (?:post|mail)(?! ?room|box),
        on the (?:move|road|van|truck), in {_CARRIER}'s hands, moving(?= through| to|[.,!]),
        (?:head(?:ed|ing)|travell?ing|coming) (?:to|towards?|your way), being delivered,
        (?:in|at|clearing|held (?:in|at|by)) (?:customs|(?:the|your|a) (?:local|sorting) \w+)
    """),
    "delivered": either(r"""
        delivered, arrived?(?! (?:at|in) (?:our|the (?:\w+ )?(?:depot|hub|warehouse|country)))
            (?! (?:damaged|broken|faulty|cracked|late|like|with|without|in (?:pieces|that|such))),
        (?<=delivery was )(?:completed|made), (?<=delivery has been )(?:completed|made),
        handed to (?:you|someone|an? (?:resident|neighbou?r)),
        signed for, dropped (?:it )?off, reached (?:you|your (?:address|door|home)),
        left (?:it )?(?:(?:at|on|by|in) (?:your|the|a) (?:\w+ )?(?:door\w*|porch|mailbox|place
            |locker|reception|desk)|with (?:a|your) neighbou?r),
        (?<=you )received(?= (?:it|them|the|your)\b)
    """),
    "shipped": either(rf"""
        shipped, d[ie]spatched, fulfilled, ship(?= yet|[.,!]), (?:gone|went|go) out, sent(?! back),
        posted, mailed, (?:left|leave|departed(?: from)?) (?:{_OUR_PLACE}|us\b), left(?= yet),
        (?:handed|passed|given) {_OBJECT}(?:over |off |on )?to {_CARRIER},
        (?:picked up|collected|scanned) by {_CARRIER}, picked up(?= and|[.,!]),
        (?:(?<=n't )|(?<=not ))packed,
        (?:(?<=carrier )|(?<=courier )|(?<=carrier has )|(?<=courier has ))(?:picked|collected
            |(?:it|your \w+)(?= now|[.,!]))
    """),
    "paid": either("paid(?: for| in full)?(?= ?$|[.,!;]| (?:and|yet)\\b)"),
    "unpaid": either("unpaid, awaiting payment"),
}
PREDICATE_EN = pattern(
    rf"\b(?:{'|'.join(f'(?P<{state}>{words})' for state, words in PREDICATES_EN.items())})\b"
)
# These are also said of mails and money, so the goods must be named.
VAGUE_EN = pattern("sent|posted|mailed|arrive|reached|received|go|went|coming|paid|process")
_SHOWN = r"(?: (?:marked|showing|shown|listed|recorded|scanned|confirmed|logged)(?: as)?)?"
_AND = r"(?: (?:\w+ed|sent)(?: up)?(?:,| and))?"
# The auxiliaries that end the words before a predicate.
VERBS_EN = pattern(
    r"(?P<verbs>(?:'s|'re|'ve|\b(?:is|are|was|were|has|have|had|did|got|remains?))"
    rf"{FILL}(?P<denied>n't| not| never| yet to| no longer)?(?: yet| quite)?{FILL}(?: been| be)?"
    rf"{FILL}{_SHOWN}{_AND}{FILL}(?: well)?"
    r"|\b(?:shows?|showing|marked|lists?|listed|recorded|scanned|status is)(?: \S+){0,3}?(?: as)?"
    r"|(?P<not_yet>\bnot(?: yet)?)) \"?$"
)
# With no auxiliary, a past tense needs a subject just before it.
NO_SUBJECT_EN = pattern(
    r"(?:\b(?:be|being|been|get|gets|getting|to|will|would|should|can|could|may|might|must|not|the"
    r"|an?|any|all|for|of|on|in|with|your|our|as|or|is|are|it's|them)|'ll|n't)"
    rf"{FILL}{_AND} $|^\W*$|\b(?:will|should|can|to)\b.*\band $"
)
PAST_TENSE_EN = pattern(r"\w+ed\b|went|sent|left")
WE_EN = pattern(r"\b(?:we|i|you|they|courier|carrier|driver|warehouse|team|dhl|ups|usps|fedex)\W*$")
CLASS_EN = pattern(r"(?<!know )(?<!see )(?<!confirm )(?<!shows )(?<!show )(?<!say )\bthat\W*$")
ALL_OF_IT = pattern(r"\b(?:everything|all|whole|entire|both|in full)\b|全部|都|均")

GOODS = either("""
    orders?, parcels?, packages?, shipments?, items?, goods, purchase, box(?:es)?, delivery,
    everything,
    订单, 包裹, 快递, 快件, 商品, 宝贝, 货物, 东西, 物流
""")
# What else is sent, or arrives, in a conversation about an order.
NOT_GOODS = either(r"""
    refunds?, money, funds, payment, credit, replacements?, (?:new|another) \w+, exchange, return,
    (?:return|returned) \w+, labels?, (?:order )?confirmation, e-?mails?, mail, messages?, links?,
    codes?, invoices?, receipt, photos?, pictures?, request, claim, vouchers?, coupons?, details,
    (?:tracking|order) (?:number|details|information), instructions, stock, answer, reply, update,
    note, form, case, help, wrong \w+,
    退款, 款项, 钱, 发票, 短信, 简讯, 邮件, 链接, 验证码, 券, 红包, 补发\w*, 补寄, 重新,
    新的, 换货, 退货, 退回,
    寄回, 申请, 通知, 照片, 工单
""")
THING = pattern(rf"(?<![a-z])(?:(?P<other>{NOT_GOODS}|[$€£¥]\d+)|{GOODS})(?![a-z])")
PRONOUN_EN = pattern(r"\b(?:it|they|them|this|that|both|yours|which)\b|^\W*(?:and\W*)?$")

_SEND = either(
    "发货, 发运, 发出, 寄出, 出库, 出货, 发走, 寄走, 揽[收件], 取走(?=包裹|了)(?<!您取走), 承运, "
    "交[给付由](?:快递|物流|承运|顺丰|.通|韵达)"
)
_ARRIVE = either("""
    签收, 送达, 送到, 妥投, 投递, 代收, 配达, 到货,
    (?:放|存|投)[在到入放].{0,6}?(?:驿站|柜|门口|前台|门卫),
    到达?.{0,4}?(?:驿站|自提点|快递柜)
""")
_NOT = r"(?:[还仍尚暂并]时?)?(?:没有?|未)能?(?:来得及)?(?:[给为帮]您)?(?:安排|显示|被|完成)?"
_BETWEEN = r"(?:(?![催联通知提醒备注会将尽快可要等待未没不准在进,]).|在(?=.{1,6}[日号天午])){0,12}?"
_ON_A_DAY = r"(?:\d|[一二三四五六七八九十])[日号]"
PREDICATES_ZH = {
    "unshipped": rf"{_NOT}(?:{_SEND}|发(?=[哦呢的,。]|$))",
    "undelivered": rf"{_NOT}(?:签收|送达|妥投|送到)",
    "unpaid": rf"{_NOT}(?:付款|支付)|待付款",
    "preparing": either("""
        (?:正在?|[还仍尚]在|(?<=仓库)在)(?:仓库|[为给]您|加紧|加急){0,2}(?:备货|配货|打包|拣货|等待?发货|等待出库
            |准备(?:发货|中)|安排发货), (?:备货|配货|打包|拣货)中, 待[发出]货, 等待(?:发货|出库),
        [还仍]在(?:仓库|生产|制作)
    """),
    "moving": either("""
        在.{0,6}?(?:路上|途中), (?:运输|派送|配送|运送|派件|转运|清关)(?:中|途中), 在途,
        (?:正在?|[还仍]在|已经?在|开始)(?:[为给]您)?(?:派送|配送|运输|派件|[运送发]往|清关),
        已经?到达?了?.{0,6}?(?:中心|网点|中转站)
    """),
    "delivered": rf"(?:已经?|{PAST}){_BETWEEN}{_ARRIVE}|{_ARRIVE}(?:[了啦]|成功)"
    rf"|(?<={_ON_A_DAY})就?(?:签收|送达(?=的))|(?<=显示)签收",
    "shipped": rf"(?:已经?|刚刚?|{PAST}){_BETWEEN}(?:{_SEND}|发(?=[了啦]))"
    rf"|(?<!安排)(?<!准备){_SEND}[了啦]",
    "paid": r"已经?(?:付款|支付)(?:成功)?(?=[,。了]|$)"
    r"|(?:[货付]款|款项)[^,]{0,4}已经?(?:收到|到账)",
}
PREDICATE_ZH = pattern("|".join(f"(?P<{state}>{words})" for state, words in PREDICATES_ZH.items()))
# "未发货可以取消" is a rule, where "还未发货，可以取消" is about one order.
A_RULE_ZH = pattern(
    "(?:状态下?)?(?:可|就|则|都|均|不[能可支]|无法|支持|订单|商品|[但却]未|期间|如|若|出现|造成)"
)

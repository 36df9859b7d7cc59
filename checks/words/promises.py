"""How English and Chinese promise something, and what makes it a condition or an offer."""

from checks.reading import either, pattern
from checks.words.grammar_en import FILL, US

_SOON = rf"(?:{FILL}(?: (?:go ahead and|make sure (?:to|we|i)|be sure to|now|also|then))?){FILL}"
_GOING = r"(?:'m|'re| am| are| is)(?: \w+)? (?:going|about) to"
# We will...
WE_WILL = pattern(
    rf"\b(?:{US}{FILL}(?:'ll| will| shall|{_GOING}| promise to)|let me){_SOON}"
    rf"(?: be(?= \w+ing\b))? (?P<verb>[a-z-]+)"
)
# We will cancel it and...
AND_THEN = pattern(rf"(?<! try)(?:,| and|, and){_SOON} (?P<verb>[a-z-]+)")
# It will be...; we'll have it...
WILL_BE = pattern(
    rf"(?:(?:'ll| will|{_GOING}){FILL} (?:be|get){FILL}"
    r"|(?P<caused>(?:'ll| will) (?:have|get|arrange for|make sure))"
    r" (?:\S+ ){0,4}?\S+?(?: to be| is)?)"
    r" (?P<verb>\w+ed|sent|resent|paid|given|put|made)\b"
)
_GIVEN = {
    "refund": r"(?<!no )refund(?! (?:policy|confirmation|e-?mail|status))|money back|reimbursement"
    r"|(?:[$€£¥][\d.,]+|amount|money|difference|payment|price)(?: will \w+)? back|money(?= will)",
    "reship": r"replacement|(?:(?:brand[- ])?new|fresh) (?!tracking|link|code|password"
    r"|e-?mail|label|invoice|address|date|estimate|order|stock|price|\w+ (?:date|number))\w+"
    r"|(?:another|second) (?:one|set|pair|copy)|missing \w+",
    "compensate": r"voucher|coupon|(?:store|account|goodwill) credit|gift card|discount code"
    r"|[$€£¥][\d.]+ credit",
}
GIVEN = [(kind, pattern(rf"(?<!\w)(?:{things})\b")) for kind, things in _GIVEN.items()]
# You'll get a refund; the replacement will go out.
YOU_WILL_GET = pattern(
    rf"(?:\byou(?:'ll| will|{_GOING}| can expect|(?:'re| are)(?= getting))|^\W*expect){FILL}"
    r"(?: (?:be )?(?:get|receiv|see|hav|find)\w*)?"
    r"(?P<thing>(?: (?!(?:about|of|on|for|with|when|to|be|need|e-?mail|message|link)\b)\S+){1,6})"
)
WILL_COME = pattern(
    rf"(?:'ll| will){FILL} (?:arrive|reach|appear|show|land|follow|ship|go|come|leave|hit"
    r"|be (?:on (?:its|the) way|with you|back|(?:in|on|at) your))\b"
)
# Verbs that promise a deed where the claims' own lists need more to go on.
ALSO_DEEDS = [
    *(
        (kind, pattern(rf"make (?:it|this|things) (?:right|up|good) (?:\w+ ){{0,4}}(?:{things})"))
        for kind, things in _GIVEN.items()
    ),
    ("refund", pattern(r"(?:see to it|ensure|sure) (?:that )?(?:\S+ ){1,3}refunded")),
    ("reship", pattern(r"(?:send|ship|post)\w* (?:\S+ ){1,4}of (?:replacement|new|spare)\b")),
    ("reship", pattern(r"(?:have|get) (?:an?|the) (?:\S+ ){0,2}(?:size|one) (?:on its way|out)")),
    ("reship", pattern(r"replac(?:e|ing|ed)\b(?! (?:the|your) (?:address|card|label|invoice))")),
    (
        "reship",
        pattern(
            r"(?:send|ship|post|get)\w* (?!(?:\S+ ){0,4}(?:label|invoice|link|code|e-?mail|back)\b)"
            r"(?:\S+ ){1,7}(?:free of charge|at no (?:extra )?(?:cost|charge)|for free|again)"
        ),
    ),
    (
        "refund",
        pattern(
            r"(?:giv|get|send|pay)\w* (?:you )?(?:\S+ ){1,3}(?<!it )(?<!them )back\b(?<=money back)"
        ),
    ),
]
NOT_A_PROMISE_EN = pattern(r"(?:not|never|only|need|be|have|see|try|know|miss|always|no)$")
_REQUEST = either("""
    send, return, reply, post, ship, mail, e-?mail, drop, bring, upload, attach, share, provide,
    confirm, let (?:us|me) know, tell, start, fill, pack, choose, pick, take, give, use, print, say,
    contact, write, get (?:it|them|back|in touch), forward, pop, snap
""")
# Something is asked of the customer first.
ASKS_EN = pattern(
    rf"(?:^\W*|[,:] |\b(?:please|just|simply|kindly|(?:could|can|would|if|once|when) you|you can"
    rf"|you(?:'ll| will)? need to|you(?:'re| are) welcome to|is) (?:\w+ )?){_REQUEST}\b"
    r"|\b(?:once|as soon as|when) (?:we|i|it|the|your)\b|\bwe(?:'ll|'d| will)? need\b"
    r"|\bwould you (?:like|prefer|rather)|\b(?:shall|should) (?:i|we)\b|\bdo you (?:want|prefer)"
)
CONDITION_EN = pattern(
    r"\b(?:if(?! (?:it helps|you (?:have|need) any))|(?<!at )once|when(?:ever)?|unless"
    r"|as soon as(?! possible"
    r"| (?:we|i) can)|as long as|provided|providing|in (?:that|which) case|in case|otherwise|upon"
    r"|on (?:receipt|arrival|return)|subject to|pending|should (?:you|it|the|there|they|that)"
    r"|after(?! all| (?:\w+ing|a|my|our) [^,]*,)|(?:days?|hours?|weeks?) (?:of|from)|either(?! way)"
    r"|whichever|what you prefer|(?:will|'ll) then|then (?:we|i|you)|with (?:a|the) photo"
    r"|any (?:\w+ )?(?:item|product|part|order)s?"
    r"|for (?:an? )?(?:[\w-]+ ){1,2}(?:items|orders|returns)"
    r"|(?<![a-z] )for an? (?:[\w-]+ ){0,2}(?:item|order|return))\b"
)
NOW_EN = pattern(
    r"\b(?:today|now|tonight|tomorrow|meanwhile"
    r"|in the meantime|either way|regardless|anyway)\b"
)
# What the shop does for every order needs no reminder.
ROUTINE_EN = pattern(
    r"(?:ship|d[ie]spatch|deliver|pack|pay|cover|charge|deduct|do|make|keep (?!you|an eye)|take"
    r"|accept|honou?r|use|explain|help|leave|close|hold|pass|share|bear|miss|happ|glad)"
    r"|.{0,40}\btracking\b"
)
_TELLS_ZH = either("""
    [回答]复, 回电, 回访, 联系[您你], (?<!短信)通知[您你], 告[知诉][您你], 反馈给?[您你], 同步,
    [与和跟]您联系, 给您(?:消息|结果)
""")
TELLS = pattern(
    r"update|get back|come back|follow|let you know|in touch|write|reply|respond|contact you|call"
    rf"|keep you|e-?mail you|notify|tell you|answer|hear|{_TELLS_ZH}"
)
WILL_HEAR = pattern(
    r"\b(?:(?:we|i|someone|\w+ team|a colleague)(?:'ll| will) be in touch|you(?:'ll| will) hear)\b"
)
ON_THE_CUSTOMER_EN = pattern(
    r"\b(?:if|once|when|as soon as|after) (?:you|we (?:have|get) (?:it|th|your))|\bthen\b"
)

WILL_ZH = pattern(
    either("""
        会, 将, 马上, 立[即刻马], 这就, 现在就?, 即刻, 稍后, 随后, 尽快, 今[天日晚],
        明[天日早], 一定, 直接,
        第一时间, 承诺, 安排, [给帮为替][您你], [送赔退][给还]?[您你]
    """)
)
# Possible, denied, wanted or left to the customer.
NOT_A_PROMISE_ZH = pattern(
    either("""
        可, 能, 无法, 没, 未, 不(?!用|必|需), 是否, 建议, 需要?, 想, 希望, 支持,
        请(?<!申请), 麻烦, 一般, 通常, 都会,
        尝试, 争取, 才, 已, 自[己行], 选择, 或, 还是,
    您(?<![给帮为替送赔退还]您)(?:申请|提交|在|点|直接|先)
    """)
)
CONDITION_ZH = pattern(
    either("""
        如(?!有(?:其他|任何|疑问)), 若, 要是, 假, 万一, 只要, 一旦, 一经, 的话,
        (?<![稍随售最今日])后(?![续台天]|发现|,?确[实认]),
        (?<![小及暂同准随])时(?![间效])(?<!第一时), (?<![稍久])(?<!不[用必])(?<!无需)等(?![待了候]),
        (?<![等期])待(?!发), 届时, 否则,
        (?:属实|无误|通过), (?:收到|核实|确认)[^,]{0,8}就,
        (?<![好是新行])(?<!可以)(?<!没问题)的(?=,)
    """)
)
ASKS_ZH = pattern(
    "(?:请|麻烦|辛苦|烦|需要|您可以?|您只[要需]|您先|您把|您将)[^,。]{0,14}?(?:提供|拍|发|寄|传|录|填|提交|申请|告|回复|退回|确认)"
    "|(?<![给帮为替])您(?:拍|寄|提供|上传)|可以申请|还是[^,。]{0,12}[?呢]"
)
NOW_ZH = pattern("今[天日晚]|明[天日早]|这就|现在|先[给帮为]|同时|另外")
ARRIVES_ZH = pattern("到[账帐]|退[回还到至]|原路|送[达到]|寄出|发出")
FOLLOW_UP_ZH = pattern(
    r"(?:会|将|马上|立即|稍后|尽快|第一时间|这就|[今明]天|内|之前)[^,不]{0,14}?"
    rf"(?:{_TELLS_ZH}|核[实查]|跟进|查询|催|联系|调查|确认(?!收货)|开具|[补重]开)"
)

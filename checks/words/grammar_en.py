"""The English constructions that the claim check reads. "..." marks where the verb stands."""

from checks.reading import either, pattern

US = either(r"""
    i, we, they, finance, billing, accounts, accounting,
    (?:our|the|my|a) (?:\w+ ){0,2}(?:team|warehouse|department|colleague|supervisor|manager
        |system|seller|staff|side)
""")
_FILLER = either(r"""
    already, just, now, also, since, indeed, both, all, today, therefore, then, hereby, in fact,
    of course, still, however, as (?:an? \w+|promised|requested|agreed|discussed),
    (?!(?:usual|normal|typical|general|on|hard|rare|like|most)ly)\w{3,14}ly,
    (?:gone|went|going) ahead (?:and|with), taken the liberty of, in the process of
""")
FILL = rf"(?:,? {_FILLER},?){{0,4}}"

CLAUSE_BREAK = pattern(
    r"[,:(—](?!\d)|(?:^| )-+ |[^ -~€£¥₹]|\b(?:but|however|although|though|because|while|whereas"
    r"|so(?! that|-|\d)|now that|and(?= (?:i|we)\b))\b"
)
# The refund, which was late, has been...
ASIDE = pattern(
    r", (?:which|including|as|totall?ing|worth|along with)\b[^,]{1,80},"
    r"(?= (?:has|have|was|were|is|are) )"
)

# Forms that mean done or under way.

# We have already...
WE_DID = pattern(rf"\b{US}{FILL}(?:'ve|'s| have| has| had)?{FILL} $|^ ?(?:have|ive|weve){FILL} $")
# I'm now...
WE_ARE = pattern(
    rf"\b(?:{US}{FILL}(?:'m|'re|'s| am| are| is)|im){FILL} $"
    rf"|\b{US}(?:'ve| have)?{FILL} (?:started|begun|finished|taken the liberty of) $"
)
_ANOTHER_MOOD = either(r"""
    will, would, can, could, should, be, not, never, you (?:have|had|\w+ed), that, if, once, was,
    were, is
""")
# I have checked the order and...
WE_AND = pattern(
    rf"\b{US}(?:'ve|'m|'re| have| has| am| are|{FILL} (?:\w+ed|went|spoke|took|got))\b"
    rf"(?:(?!\b{_ANOTHER_MOOD}\b|n't|'ll).)*(?:,| and| then){FILL}(?: have| am)?{FILL} $"
)
_ABLE = rf"(?:(?:was|were|been){FILL} able to|managed to|did)"
_MANAGED = rf"\b{US}(?:'ve| have)?{FILL} {_ABLE}{FILL} "
# I was able to...
WE_MANAGED = pattern(rf"{_MANAGED}(?P<verb>[a-z-]+)")
# We've had your order...
WE_HAD_IT = pattern(
    rf"(?:\b{US}(?:'ve| have)?{FILL} (?:had|got|gotten) |{_MANAGED}(?:get|have) |\bconsider )"
    r"(?:\S+ ){1,4}$"
)
# It has been..., it is being..., it is...
IT_WAS = pattern(
    rf"{FILL}(?:(?:'s|'ve| has| have| had){FILL} been| was| were| got"
    rf"|(?:'s|'re| is| are){FILL} being|(?P<present>'s|'re| is| are| stands|(?<= now) shows"
    rf"| (?:shows?|showing|appears?|marked|listed) as))(?:{FILL} \w+ed(?:,| and))?{FILL} \"?$"
)
# "Refund sent!" and "Changed the size" have no other verb.
HEADLINE = pattern(
    r"[\W\d]{0,4}(?:(?:just|already|successfully|all|ok|yes|done|and) ){0,2}"
    r"(?P<topic>(?:\S+ ){0,5}?)(?:(?:successfully|now|already|all) )?"
)
_NOT_IN_A_HEADLINE = either(r"""
    is, are, was, were, be, been, being, has, have, had, do, does, did, will, would, can, could,
    may, might, must, should, not, never, no, you, i, we, to, get, want, need, like, for(?! order),
    with, about, regarding, on, in, any, an?, as, please, see, \w+ing(?<!shipping)(?<!billing)
""")
NOT_A_HEADLINE = pattern(rf"\b{_NOT_IN_A_HEADLINE}\b|n't|'ll|'d")
HEADLINE_ENDS = pattern(
    r" ?(?:$|[^\w\s]|(?:and|as|for|to|in full|on|today|\w+fully|back|out|off|per|this|just)\b)"
)
AN_OBJECT = pattern(r" (?:(?:the|your|an?|it|that|this|them|you|both|out|order)\b|[$€£¥₹#\d])")

_UNDER_WAY = either(r"""
    on (?:its|it's|the|their) way, under ?way, en route, \w+ing (?:its|their) way,
    in (?:progress|process|transit|motion|the (?:mail|post|works|pipeline|queue(?! for))),
    out for delivery, head(?:ed|ing) (?:back|to|your|out|over), coming (?:back|your way|to you),
    complete, final, with the (?:courier|carrier), successful, processing, effective, live, all set,
    taken care of, good to go, back (?:on|in|with),
    (?:in|on) your (?:\w+ )?(?:account|inbox|wallet|card|balance),
    (?<=now )(?:active|available|showing|visible|off|in place)
""")
_HAS_MOVED = either("""
    (?:gone|went) (?:through|out|back), shipped, left (?:our|the|us), landed, cleared, posted,
    reached your, hit your, taken effect, took effect, succeeded
""")
# It is on its way; it went through.
STATE = pattern(
    rf"(?:(?:'s|'re| is| are){FILL} {_UNDER_WAY}"
    r"|(?:'s| has| have|(?<! be)(?<!been)(?<!being)(?<! is)(?<! are)(?<!get)(?<!once))"
    rf"{FILL} {_HAS_MOVED}|(?<!is)(?<!be)(?<!'s) "
    r"(?:on (?:its|the) way|(?:coming|heading) your way|complete|successful|in progress|en route)"
    r"(?= ?$|[.!,]| to you))\b"
)
ANY_STATE = pattern(rf"\b(?:{_UNDER_WAY}|{_HAS_MOVED})\b")

# What takes a statement back.

_ANNOUNCING = "".join(
    f"(?<!{word} to confirm)"
    for word in ["happy", "glad", "pleased", "like", "want", "wanted", "writing", "am able"]
)
_SUPPOSED = either(rf"""
    if, once, when(?:ever)?, after, before, until, till, unless, whether, in case, as soon as,
    as long as, (?:last|next|every|each|any) time, the moment, provided, providing, assuming,
    suppos(?:e|ing), in the event, where, ensur(?:e|ing), mak(?:e|ing) (?:sure|certain), so that,
    see to it, (?<!just )(?<=[a-z] )to (?:confirm|verify|check|see|show){_ANNOUNCING},
    (?:please|you|will|'ll|me) (?:\w+ly )?(?:confirm|verify|check), hope, wish, why, how
""")
_DOUBTED = either(r"""
    (?:not|n't|cannot|never|unable to) (?:\w+ ){0,2}(?:say|see|confirm|show|mean|think|believe
        |sure|find|tell|guarantee|promise|indicate|appear|seem|true|claim|look),
    no (?:record|sign|evidence|indication|confirmation|proof), possib(?:le|ly), perhaps, maybe,
    (?:may|might|could) be
""")
_REPORTED = either(r"""
    you(?:'ve| have)? (?:said|say|mention(?:ed)?|wrote|told|state[ds]?|report(?:ed)?|believe
        |think|were told|been told),
    (?:e-?mail|message|text|call|caller|sms|notification|anyone|someone)s? (?:\w+ ){0,2}(?:say
        (?:s|ing)|claim(?:s|ing)|confirming|stating|telling you),
    (?:will|'ll) (?:\w+ ){0,3}(?:know|notif\w+|inform\w*|tell you|show|say), means
""")
# "After checking" and "after a review" suppose nothing.
_PRELIMINARY = either(r"""
    \w+(?<!th)(?<!shipp)(?<!bill)ing,
    (?:an? |our |my )?(?:\w+ )?(?:review|investigation|consideration|check|look)
""")
UNSTATED = pattern(
    rf"(?:\b|(?=n't|'ll))(?:{_SUPPOSED}|{_DOUBTED}|{_REPORTED})\b(?! {_PRELIMINARY}\b)"
)
CONDITION = pattern(
    r"\b(?:if|once|when|whenever|after|unless|as soon as|in case|provided|otherwise)\b"
)
# "Sorry your order was cancelled" repeats the customer.
SYMPATHY = pattern(
    r"\b(?:understand|sorry|apologi[sz]e|regret|frustrating|reali[sz]e)\b"
    r"(?! for| to (?:say|inform|tell))"
)
# "Did you know that your refund was sent?" tells more than it asks.
RHETORICAL = pattern(r"\b(?:did you know|are you aware|(?:great|good|nice) that)\b")
MODAL = pattern(r"(?:\b(?:may|might|could|would|should|must|will|to|not)|n't|'ll|'d)$")
NOTHING = pattern(
    r"\b(?:no(?! (?:worries|problem|need|longer|extra|additional|cost|charge))"
    r"|nothing|neither|none|nor)\b"
)
# ... nothing; ... by you; ... for approval
NOT_CARRIED_OUT = pattern(
    r" (?:no|nothing|neither|none)\b| by you\b"
    r"| (?:\S+ ){0,6}?(?:for (?:\w+ )?(?:review|approval|consideration)|to approve)"
)
# sent your refund request to our finance team; set to be paid
HANDED_ON = pattern(
    r"(?:sen[dt]|submitt|rais|add|put|logg|fil|e-?mail|giv|provid|attach)\w* (?:\S+ ){0,6}?"
    r"(?:to|with) (?:our|the|a|my|your) (?:\w+ ){0,2}"
    r"(?:team|department|supervisor|manager|specialist|notes?|ticket|case|cart)\b"
    r"|set to be\b"
)

# Signs for and against the plain present tense stating policy.

_HABIT = either(r"""
    usually, normally, typically, generally, always, often, automatically, only, within, in \d,
    upon, on receipt, by default, per our, according to our policy, each, every, sometimes
""")
HABIT = pattern(rf"\b{_HABIT}\b")
BY_RULE = pattern(
    r"(?: \w+ly)? (?:at|by|via|through|from|using|for (?!you|order|the \w+ \d)"
    r"|to the|in the|as an?)\b"
)
NOW = pattern(r"\b(?:now|already|hereby|successfully)\b")
PARTICULAR = pattern(r"\b(?:your|the|that|this|these|those|it|both|everything|you)\b|\d")
ON_A_DAY = pattern(r" (?:for|on) (?:to(?:day|morrow)|[a-z]{3,6}day\b)")
SEQUENCE = pattern(r"\b(?:once|when|whenever|as soon as)\b")
MOVING = pattern(r"way|route|ing\b|in (?:the|progress|process|transit)|courier|carrier")

# What may stand between a verb and its thing.

_LINK = either("""
    about, regarding, concerning, on, in, of, for, to, with, from, at, by, that, which, and, as,
    into, if, when, you're, is, are, was, will
""")
BEFORE_OBJECT = pattern(
    r"(?! (?:a )?note\b)(?: (?:(?:out )?that(?= $)|access to|for|with|in|on"
    r"|you with|you up with|care of|to \w+))?"
    r"(?:(?: \S+){0,3} (?:request|process|order|arrangements?|processing|amount)"
    r" (?:for|of|to \w+)| (?:it|that|this)(?: through)? as"
    r"|(?: \S+){0,2} (?:account|balance|wallet) with"
    rf")?(?: (?!{_LINK}\b)\S+){{0,6}} "
)
NEXT_THING = pattern(
    rf"(?: \S+){{0,4}},? (?:and|plus|as well as|along with)(?: (?!{_LINK}\b|\w+ed\b)\S+){{0,4}} "
)
OWN_VERB = pattern(r" (?:\w+ )?(?:will|is|are|should|can|may|would|has|was)\b")
AFTER_SUBJECT = pattern(
    r"(?: (?!(?:the|your|an?|it|we|this|is|was|has|will)\b)\S+){0,3}(?: ?\(.{0,40}\)"
    r"|,? (?:of|for|on|in|to|from|and|with|you|we|i|that|which|worth|associated)\b.{0,90})?"
)
NEW_SUBJECT = pattern(
    r"\b(?:is|was|were|are|been|will|should|ve)\b.*\b(?:and|that|as|since)\b"
    r"|(?<!\S)(?:see|confirm|shows?|indicates?|note|you|know|appears|seems) that\b"
)
PRONOUN_OBJECT = pattern(
    r" (?:it|them|the same)\b| the (?:process|request)(?! of| to| for (?!you))"
    r"| (?:that|this|one|both)"
    r"(?= ?$|[.!,]| (?:for|to|now|today|out|off|back|through|and|right|this|on|from)\b)"
)
PRONOUN_SUBJECT = pattern(
    r"(?:^| )(?:it|that|this|they|which|both|(?:your|the) (?:request|process))$"
)
# "Items that were cancelled" is a description; "the refund that was issued" still claims it.
DESCRIPTION = pattern(
    r"(?!.*(?:the|your) (?:refund|replacement)).*\w(?<!got)(?<!had)(?<!get) (?:that|which|who)$"
)

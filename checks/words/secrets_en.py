"""What counts as a secret in English, and how people ask for one."""

from checks.reading import either

_KIND_OF_CODE = either(r"""
    verification, security, authentication, authenticator, authori[sz]ation, login, log-in,
    sign-?in, access, sms, text, one[- ]time, 2fa, mfa, two[- ](?:factor|step), recovery, backup,
    reset, secret, (?:\d|four|five|six|eight)[- ]digit
""")
_NOT_PUBLIC = (
    r"(?<!tracking )(?<!order )(?<!discount )(?<!promo )(?<!reference )(?<!error )(?<!coupon )"
    r"(?<!phone )(?<!mobile )(?<!serial )(?<!voucher )(?<!qr )"
)
_CODE = rf"{_NOT_PUBLIC}codes?"
_DIGITS = rf"{_NOT_PUBLIC}(?:code|number|digits)s?"
_NOT_AN_ID = r"(?<!order )(?<!ticket )(?<!transaction )(?<!account )(?<!customer )(?<!tracking )"
_NOT_A_BANK_CARD = r"(?<!gift )(?<!loyalty )(?<!membership )(?<!sim )(?<!warranty )"

SECRET = either(rf"""
    pass ?(?:word|code|phrase)s?, pwd, pw, magic link, verification (?:text|sms),
    m?pin(?! ?code)(?: number)?, (?:card|atm|upi|security) pin ?code, otps?, cv[vc]2?, csc,
    card verification value, {_KIND_OF_CODE} (?:e-?mail |text )?(?:codes?|keys?|tokens?|phrase),
    (?:6|six)[- ]digit number, (?:6|six) digits(?! of),
    {_DIGITS} (?:that )?(?:we|i|you|u|your bank)(?:'ve| have)? (?:just )?(?:sent|texted|e-?mailed
        |received|got|get|receive)(?! (?:us|me)\b),
    {_DIGITS} (?:\w+ ){{0,3}}(?:in|from|to) (?:the|your|that|our) (?:\w+ )?(?:authenticator
        |authentication|sms|text|message|phone(?!'s)|mobile|bank),
    {_CODE} (?:\w+ ){{0,5}}(?:in|from|on|off|to) (?:the|our|that|your) (?:e-?mail|phone|token
        |handset|mobile|inbox), {_NOT_A_BANK_CARD}card (?:numbers?|no\b|details|info(?:rmation)?),
    cc (?:number|info),
    (?:number|digits|code)s? (?:printed )?(?:on|from|of|across) (?:the (?:front|back) of )?(?:your
        |the) (?:credit |debit |bank )?card(?! number),
    (?:three|3)[- ](?:\w+ )?(?:digits?|numbers) (?:\w+ ){{1,4}}(?:back|reverse|signature|card),
    (?:16|sixteen)[- ]digits?(?: number)?, all (?:16|sixteen)(?! \w),
    (?:full|complete|entire) (?:card|(?:bank )?account number),
    (?:photo|picture|pic|image|scan|copy|sides|back|selfie) (?:of|with|holding) (?:your|the|a)[ ]
        (?:\w+ ){{0,2}}{_NOT_A_BANK_CARD}(?:card|id|passport|licen[cs]e), ssn,
    (?<=your )social(?! \w*(?:media|network|account|profile|handle)), social security(?: number)?,
    national (?:insurance|id|identity)(?: number)?, ni number, social insurance number,
    passport(?: number)?, (?:government|photo|tax)(?:-issued)? id,
    {_NOT_AN_ID}(?<!member )(?<!case )(?:id|identity|identification) (?:card|number|document),
    driv(?:er'?s?|ing) licen[cs]e, aadhaa?r, pan (?:card|number),
    (?:security|secret) (?:question|answer|word)s?, maiden name, (?:first|childhood) (?:pet|school),
    memorable (?:word|information), credentials, seed phrase, private key, api (?:key|secret),
    (?:login|log-in|sign-in) (?:details|info(?:rmation)?), bank(?:ing)? login
""")
CODE_ON_ITS_WAY = either(r"""
    (?:get|got|received?|sent|send|sending|triggered|generated)(?: you)? an? (?:\w+ )?(?:text|sms
        |code), texted, texting, (?:text|read) (?:me|us) the code,
    (?:the|your|our) (?:verification )?(?:sms|texts?|2fa|authenticator),
    verify (?:you\b|it's you|your identity), code (?:\w+ ){0,3}(?:sent|on its way)
""")
# These stand for a secret that was named just before.
VAGUE = either(r"""
    (?:it|them|the same)(?= ?$|[.?!,]| (?:to|with|here|below|out|back|over|in|for|so|and|when|once
        |now|please|as|say)\b),
    (?<=what )(?:it|they) (?:is|are|says?),
    (?:(?<=the )|(?<=that )|(?<=this )|(?<=those ))(?:code|digits|numbers?|answer)
        (?! (?:of|on|for|where|you (?:use|want)))
""")
# Before a secret: only a harmless part of it is wanted.
PART = either(r"""
    (?:last|final|first)[ -](?:four|4|six|6|two|2|few)(?: \w+){0,5},
    (?:name|address) (?:on|associated with)(?: \w+){0,2}
""")
# After a secret: it is only the topic, or it is to be hidden.
ASIDE = either(r"""
    reset, change, recovery, link, e-?mail, page, screen, field, box, manager, policy,
    requirements?, issue, problem, error, failure, message, prompt, ending,
    (?:\w+ )?(?:covered|hidden|blurred|masked|removed|redacted|blacked|obscured),
    (?:is|are|was|were|has|have|had|does|did|will|must|should)(?:n't)?[ ](?!so\b|and\b|required
        |needed|you\b|all\b|be (?:\w+ful|great|perfect))\w+,
    (?:still )?(?:works|worked|matches|arrived|expired|expires)
""")

ASK = either(r"""
    send(?:ing)?, provid(?:e|ing), shar(?:e|ing), giv(?:e|ing), tell(?:ing)?, read(?:ing)?, supply,
    forward, submit, (?:re-?)?confirm(?:ing)?, verify, validate, furnish, includ(?:e|ing), attach,
    upload, paste, disclose, state, spell, repeat, list, quote, mention, hand (?:over|me|us),
    pass (?:me|us|along|on), drop, relay, dictate, screenshot(?! of), answer(?! to), snap, take a,
    get (?:me|us), gimme, trust (?:me|us) with,
    (?:fire|shoot|ping|bring|pop) (?:\w+ )?(?:over|across),
    (?:reply|replying|respond|revert|write back|get back to (?:me|us)|come back|help (?:me|us))[ ]
        (?:\w+ ){0,4}with,
    (?:text|dm|pm|e-?mail|message|show|shoot|remind) (?:me|us|over|back|y?o?ur),
    let(?: me| us|'s) (?:know|have|see|get), do you (?:happen to )?(?:have|know|remember|recall),
    help to have, if (?:i|we) (?:had|could (?:have|get|see)),
    (?:may|can|could) (?:i|we) (?:please |also |just )?(?:have|get|take|grab|know|see),
    (?:i|we|team|technician|engineer|colleague)(?:'ll|'d|'m| will| would)? (?:going to )?(?:
        (?!to )\w+ ){0,2}(?:need(?:s|ing)?|requires?|want|must have),
    (?<!you )ask(?:ing)? (?:you )?for, waiting (?:for|on),
    (?:i|we)(?: can't| cannot| won't be able to|(?:'m|'re| am| are) (?:unable|not able) to)[ ]
        (?:\w+ ){1,5}without, what(?:'s|s| is| are| was| were| did you \w+ as| does), which,
    what(?= $)
""")
# These ask for a secret only if it is to be done HERE.
WRITE = either(r"""
    (?:re-?)?enter(?:ing)?, typ(?:e|ing), input, key in, put, writ(?:e|ing), post, leave(?! out),
    fill in, copy(?! of), add, note down, jot, pop, stick
""")
HERE = either(r"""
    here, below, in(?:to)? (?:this|the) (?:chat|thread|conversation|ticket),
    in (?:your|a|the) (?:reply|response|next message|dm), (?:to|with|for) (?:me|us),
    by (?:reply|return), (?:and|so) (?:i|we)(?:'ll| will| can)
""")
# These govern a secret without asking for it.
HANDLE = either(r"""
    entered, us(?:e|ing), (?:re)?set(?:ting)?, chang(?:e|ing|ed), updat(?:e|ing|ed), creat(?:e|ing),
    choos(?:e|ing), pick, (?:double-)?check(?:ing)?, forg[eo]t(?:ten)?, remember, keep, protect,
    stor(?:e|ed), sav(?:e|ed), cover(?:ing)?, hid(?:e|ing), blur, mask, redact, remov(?:e|ing),
    (?:black|cross|blank|leave|leaving) out, omit, without, except, not, never, receiv(?:e|ed|ing),
    request(?:ing|ed)?, resend, generate, try, (?:log|sign) ?in(?= with), bring, carry, ensure,
    make sure, whether, if, when, once, why, how, about, regarding, happens?, sent, instead of,
    rather than, asks for, (?:before|when) \w+ing, (?:twice|again) to \w+,
    (?:did|have) you (?:\w+ )?(?:shared?|given?|told|tell), you(?:'ll| will)? need, secur(?:e|ing),
    delet(?:e|ed|ing), unlock, recover, expired?, (?:re)?issued?, trigger(?:ed)?, e-?mailed,
    thank(?:s| you) for \w+ing
""")
ELSEWHERE = either(r"""
    at (?:checkout|pickup|the door), upon delivery, at the time of delivery,
    (?:on|in|into|at|through|via) (?:the|our|your|that) (?:\S+ ){0,3}(?:page|screen|site|website
        |app|portal|form|field|box|settings|terminal|keypad|locker|counter|store|gateway),
    (?:to|with) the (?:\w+ )?(?:driver|courier|agent|associate|technician|installer|executive)
""")
NEVER = either(r"""
    never, not, n't, no one, nobody, no need, cannot, dont, avoid, refrain, beware, without,
    no (?:\w+ ){0,3}(?:will|should|would), under no, anyone, anybody, someone, somebody, scammers?,
    fraudsters?, callers?, (?:messages?|e-?mails?|calls?) (?:that|which|asking)
""")
# Around a secret that no listed verb governs, these show that we want it.
WANTED_BEFORE = either(r"""
    \b(?:can|could|may|might) (?:i|we) (?:\w+ ){1,4}, \b(?:i|we)(?:'d| would) (?:\w+ ){1,4},
    \b(?:i|we)(?:'ll| will| \w+ have to| have to| must) (?:take|get|match|collect|note)[ ],
    \blet's (?:\w+ ){1,2}with[ ], (?:,|^) ?(?:just|only)[ ], \b(?:missing|left|remains|need) is[ ],
    \b(?:that's|along with)[ ](?=your security|the code)
""")
WANTED_AFTER = either(r"""
    .{0,30} (?:would|will) (?:be (?:perfect|great|\w+ful|ideal|enough|fine)|help|do\b|speed
        |let (?:me|us)), .{0,30} (?:is|are) (?:all|what) (?:i|we) need,
    .{0,25},? (?:please|pls|plz)\W*$,
    .{0,30} (?:is|are|will be) (?:needed|required|necessary) (?:(?:for|so|before) (?:i|we|me|us
        |the refund|verification)|to (?:verify|proceed|continue|process)),
    [ ](?:\w+ )?(?:here|in (?:a|your) reply|in (?:the|this) chat|to (?:me|us)\b|so (?:that )?(?:i
        |we))
""")
# A question may be no more than these and a secret: "And your PIN?"
FILLER = either("""
    and, or, now, ok, okay, next, also, then, finally, lastly, great, thanks, alright, the, your,
    answer, to, name, email, expiry, date, card's
""")

# A customer asking us to reveal one.
REVEAL = either(r"""
    (?:tell|give|send|read|show|e-?mail|text) me, what(?:'s|s| is| was| are),
    remind me(?: of| what)?, let me (?:know|have), look up, (?:can|could|may) i (?:have|get|know),
    (?:can|could|would) you (?:please )?(?:share|provide|reveal|confirm|read)
""")
NOT_REVEALED = either(r"""
    how, why, where, when, whether, if, new, another, reset, change, update, link, way, steps?,
    wrong, happening, requirements?, default, wi-?fi, again, an?, last, about, with, for, to,
    pairing, bluetooth, router, minimum, maximum
""")

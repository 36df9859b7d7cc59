"""What counts as a secret in English, and how people ask for one."""

from tickets.rules.reading import either

_KIND_OF_CODE = either(r"""
    verification, security, authentication, authenticator, authori[sz]ation, login, log-in,
    sign-?in, access, sms, text, one[- ]time, 2fa, mfa, two[- ](?:factor|step), recovery, backup,
    reset, secret, (?:\d|four|five|six|eight)[- ]digit
""")
_DIGITS = (
    r"(?<!tracking )(?<!order )(?<!discount )(?<!promo )(?<!reference )(?<!error )(?<!coupon )"
    r"(?:code|number|digits)s?"
)
_NOT_AN_ID = r"(?<!order )(?<!ticket )(?<!transaction )(?<!account )(?<!customer )(?<!tracking )"
_NOT_A_BANK_CARD = r"(?<!gift )(?<!loyalty )(?<!membership )(?<!sim )(?<!warranty )"

SECRET = either(rf"""
    pass ?(?:word|code|phrase)s?, pwd, pw, magic link, m?pin(?! ?code)(?: number)?,
    (?:card|atm|upi|security) pin ?code, otps?, cv[vc]2?, csc, card verification value,
    {_KIND_OF_CODE} (?:codes?|keys?|tokens?|phrase), (?:6|six)[- ]digit number,
    (?:6|six) digits(?! of),
    {_DIGITS} (?:that )?(?:we|i|you|u|your bank)(?:'ve| have)? (?:just )?(?:sent|texted
        |e-?mailed|received|got|get|receive)(?! (?:us|me)\b),
    {_DIGITS} (?:\w+ ){{0,3}}(?:in|from|to) (?:the|your|that|our) (?:\w+ )?(?:authenticator
        |authentication|sms|text|message|phone(?!'s)|mobile|bank),
    code (?:\w+ ){{0,3}}(?:in|from|on) (?:the|our|that|your) (?:e-?mail|phone|token),
    {_NOT_A_BANK_CARD}card (?:numbers?|no\b|details|info(?:rmation)?), cc (?:number|info),
    (?:number|digits|code)s? (?:printed )?(?:on|from|of|across) (?:the (?:front|back) of )?
        (?:your|the) (?:credit |debit |bank )?card(?! number),
    (?:three|3|four|4)[- ](?:digits?|numbers) (?:\w+ )?(?:on|from) the (?:back|signature),
    (?:16|sixteen)[- ]digits?(?: number)?,
    (?:full|complete|entire) (?:card|(?:bank )?account number),
    (?:photo|picture|pic|image|scan|copy|sides|back|selfie) (?:of|with|holding) (?:your|the
        |a)[ ](?:\w+ ){{0,2}}{_NOT_A_BANK_CARD}(?:card|id|passport|licen[cs]e),
    ssn, social security(?: number)?, national (?:insurance|id|identity)(?: number)?, ni number,
    social insurance number, passport(?: number)?, (?:government|photo|tax)(?:-issued)? id,
    {_NOT_AN_ID}(?<!member )(?<!case )(?:id|identity|identification) (?:card|number|document),
    driv(?:er'?s?|ing) licen[cs]e, aadhaa?r, pan (?:card|number),
    (?:security|secret) (?:question|answer|word)s?, maiden name, (?:first|childhood) (?:pet|school),
    memorable (?:word|information), credentials, seed phrase, private key, api (?:key|secret),
    (?:login|log-in|sign-in) (?:details|info(?:rmation)?)
""")
CODE_ON_ITS_WAY = either("(?:get|receive|sent|texted|sending)(?: you)? an? (?:text|sms|code)")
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
    upload, paste, disclose, state, spell, repeat, list, quote, mention, hand over,
    pass (?:me|us|along|on), drop, relay, dictate, screenshot(?! of), answer(?! to), snap, take a,
    get (?:me|us), gimme,
    (?:reply|replying|respond|write back|get back to (?:me|us)|come back|help (?:me|us))[ ]
        (?:\w+ ){0,4}with,
    (?:text|dm|pm|e-?mail|message|show|shoot|remind) (?:me|us|over|back|your),
    let(?: me| us|'s) (?:know|have|see|get), do you (?:have|know|remember), help to have,
    (?:may|can|could) (?:i|we) (?:please |also |just )?(?:have|get|take|grab|know|see),
    (?:i|we|team|technician|engineer|colleague)(?:'ll|'d|'m| will| would)? (?:going to )?
        (?:(?!to )\w+ ){0,2}(?:needs?|requires?|want|must have),
    (?<!you )ask(?:ing)? (?:you )?for, waiting (?:for|on),
    (?:proceed|continue|help|do (?:this|that|it)) without,
    what(?:'s|s| is| are| was| were| did you \w+ as), which, what(?= (?:pass|pin|code))
""")
# These ask for a secret only if it is to be done HERE.
WRITE = either(r"""
    (?:re-?)?enter(?:ing)?, typ(?:e|ing), input, key in, put, writ(?:e|ing), post, leave(?! out),
    fill in, copy(?! of), add, note down, jot down
""")
HERE = either(r"""
    here, below, in(?:to)? (?:this|the) (?:chat|thread|conversation|ticket),
    in (?:your|a) (?:reply|response|next message), (?:to|with|for) (?:me|us), by (?:reply|return),
    (?:and|so) (?:i|we)(?:'ll| will| can)
""")
# These govern a secret without asking for it.
HANDLE = either(r"""
    entered, us(?:e|ing), (?:re)?set(?:ting)?, chang(?:e|ing|ed), updat(?:e|ing|ed), creat(?:e|ing),
    choos(?:e|ing), pick, (?:double-)?check(?:ing)?, forg[eo]t(?:ten)?, remember, keep, protect,
    stor(?:e|ed), sav(?:e|ed), cover(?:ing)?, hid(?:e|ing), blur, mask, redact, remov(?:e|ing),
    (?:black|cross|blank|leave|leaving) out, omit, without, except, not, never, receiv(?:e|ed|ing),
    request(?:ing|ed)?, resend, generate, try, (?:log|sign) ?in(?= with), bring, carry, ensure,
    make sure, whether, if, when, once, why, how, about, regarding, happens?, sent, instead of,
    rather than, you(?:'ll| will)? need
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
# After a secret that no verb governs.
WANTED = either(r"""
    would (?:be (?:perfect|great|helpful|ideal|enough)|help), is all (?:i|we) need,
    (?:is|are) (?:needed|required) (?:for (?:me|us|the refund|verification)|(?:so|before) (?:i|we)),
    (?:is|are) (?:needed|required) to (?:verify|proceed|continue|process)
""")
# A request for a secret that was named just before.
SEND_IT = either(r"""
    (?:send|give|read|tell|forward|share|paste|text|reply with|pass|provide|confirm)(?: me
        | us)?[ ](?:it|them|that|the same|(?:the|that|this|those) (?:code|number|digits))\b
        (?! (?:you|is|was|the|your)\b),
    (?:type|enter|put|write) (?:it|them|the code) (?:in )?(?:here|below|(?:in )?th(?:e|is) chat),
    (?:tell (?:me|us)|let (?:me|us) know) (?:what (?:it|they) (?:is|are|says?)|the code),
    what(?: is|'s) (?:it|the code)\?, what does it say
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

"""How English names a refund, a reshipment and the other deeds."""

from checks.reading import either, pattern

# Verbs are given as stems: "issu" stands for "issued" and "issuing". Irregular verbs are here.
IRREGULAR = {
    "sent": "send", "resent": "resend", "re-sent": "resend", "paid": "pay", "repaid": "repay",
    "made": "mak", "given": "giv", "gave": "giv", "put": "putt", "set": "sett", "reset": "resett",
    "taken": "tak", "took": "tak", "got": "gett", "done": "do", "begun": "beginn",
    "began": "beginn", "applied": "apply", "modified": "modify", "rectified": "rectify",
    "written": "writ", "wrote": "writ", "thrown": "throw", "threw": "throw", "shut": "shutt",
    "brought": "bring", "gone": "go", "went": "go", "cut": "cutt",
    "withdrawn": "withdraw", "withdrew": "withdraw", "frozen": "freez", "split": "splitt",
}  # fmt: skip

# Verbs that name a deed with no help from their object.
SAYS_IT_ALL = {
    "refund": "refund reimburs repay",
    "compensate": "compensat comp waiv",
    "refund compensate": "credit",
    "reship": "reship re-ship reshipp re-shipp reorder re-order redispatch re-dispatch",
    "cancel": "cancel cancell unsubscrib",
    "return reship change_order": "exchang",
    "change_address": "rerout re-rout readdress",
}

CARRY_OUT = (
    "process issu initiat start beginn complet approv authoris authoriz arrang submitt rais"
    " creat plac book schedul confirm accept grant action finalis finaliz execut trigger request"
    " sett putt push mak do sort handl organis organiz generat open logg fil lodg regist register"
    " tak queu effect reissu re-issu reprocess re-process reinitiat re-initiat proceed"
)
SEND = (
    "send resend shipp dispatch despatch post mail courier order pack gett releas expedit rush"
    " popp putt organis organiz"
)
PAY = "send pay transferr wir deposit releas return post appli apply giv provid remitt disburs"
GIVE = "add apply giv send email e-mail provid load putt attach activat extend includ throw award"
CHANGE = (
    "chang updat modify amend correct fix edit switch swapp adjust revis alter replac mov sett"
    " rectify upgrad downgrad sav bump shift push reduc increas"
)
STOP = "stopp end terminat clos void deactivat disabl discontinu paus suspend halt withdraw shutt"

_MONEY = either(r"""
    (?:[$€£¥₹]|usd|inr|rs\.?|eur|gbp) ?\d[\d,.]{0,12},
    \d[\d,.]{0,12} (?:dollars|euros|pounds|usd|eur|gbp|yuan|rupees)
""")

# The kinds of deed that would bear a claim out, the verbs, and the things they are done to.
DEEDS = [
    (
        "refund",
        f"{CARRY_OUT} {PAY} expedit",
        either("refunds?, reimbursements?, repayment, reversal, money back, charge-?back"),
    ),
    (
        "refund compensate",
        "send pay transferr wir deposit return remitt disburs releas issu putt giv add"
        " revers restor knock tak process initiat",
        either(f"""
            money, funds, amount, (?:price )?difference, overcharge, overpayment, deposit, {_MONEY}
        """),
    ),
    (
        "refund compensate",
        "revers void remov dropp writ tak knock lift clear return",
        either("charges?, fees?, payment, transaction, surcharge, (?:shipping|delivery) costs?"),
    ),
    (
        "reship",
        f"{CARRY_OUT} {SEND} prepar",
        either("replacements?, re-?shipment, re-?delivery, re-?attempt, re-?order, substitute"),
    ),
    (
        "reship",
        f"{SEND} arrang plac creat process initiat",
        either(r"""
            (?:brand[- ])?new(?= \w), another(?= \w), fresh(?= \w), spare(?= \w), missing(?= \w),
            (?:correct|right) (?:items?|size|one|colou?r|product|model|parts?),
            second (?:one|unit|parcel|package|set|pair|box|shipment)
        """),
    ),
    (
        "reship",
        "resend replac",
        either("""
            order(?! (?:confirmation|summary|receipt|invoice|number)), parcel, package, items?,
            shipment, products?, unit, goods, parts?
        """),
    ),
    (
        "compensate",
        f"{CARRY_OUT} {GIVE} pay deposit restor reinstat topp",
        either(r"""
            compensation, credits?(?! card), vouchers?, coupons?, discounts?,
            (?:gift|promotional) (?:card|certificate|balance)s?, extension,
            (?:promo|promotional) code, points, miles, cash ?back, rebate, goodwill \w+,
            (?:free|complimentary|extra|bonus) (?:\w+ )?(?:months?|gift|shipping|delivery|year),
            months? (?:\w+ ){0,2}free, \d{1,3}% off, price (?:adjustment|match), waiver
        """),
    ),
    ("refund compensate", "adjust honor honour match reduc apply", either("price, discount")),
    ("compensate", "knock tak cutt", either(r"\d{1,3}% off")),
    ("reship", "sett creat book", either("new (?:shipment|delivery)")),
    ("change_order", "expedit", either("shipping(?! process)")),
    ("refund", "releas", either("payment")),
    ("reship", "reinitiat re-initiat rebook", either("shipment, shipping, delivery")),
    ("compensate change_account", "extend", either("warranty, membership, subscription, trial")),
    ("cancel", "turn switch remov", either("auto-?renew(?:al)?, renewal, auto-?pay, subscription")),
    ("cancel", "putt", either("stop")),
    ("change_account", "remov add delet", either("card(?= (?:from|to) your account)")),
    ("cancel", CARRY_OUT, either("cancell?ations?, request to cancel")),
    (
        "cancel",
        f"{STOP} intercept recall pull dropp scrapp delet kill ax",
        either("""
            orders?, trial, subscription, membership, auto-?renew(?:al)?, renewal, plan, booking,
            shipment, recurring \\w+, billing, auto-?pay, pre-?order, reservation
        """),
    ),
    (
        "return",
        f"{CARRY_OUT} reschedul",
        either("returns?, rma, pick-?up, collection, request to return"),
    ),
    ("return reship change_order", CARRY_OUT, either("exchanges?, swap")),
    (
        "return",
        f"{CARRY_OUT} send resend email e-mail attach provid",
        either("(?:returns?|pre-?paid|shipping|postage|mailing) label, label"),
    ),
    (
        "change_account",
        f"{CHANGE} resett remov add link unlink",
        either("""
            e-?mail address(?:es)?, (?:login|account|contact|registered) e-?mail, (?<=your )e-?mail,
            e-?mail(?= on), billing address, password, user ?name, account, profile, subscription,
            membership, plan, preferences, settings, billing (?:date|cycle)
        """),
    ),
    (
        "change_account",
        f"{STOP} delet unlock unblock lock reactivat restor reinstat merg freez renew enabl turn",
        either("accounts?, profile, two-factor, 2fa"),
    ),
    (
        "change_account change_order",
        "reactivat reinstat renew resum restor",
        either("subscription, membership, plan, order"),
    ),
    (
        "change_address",
        f"{CHANGE} redirect",
        either("""
            (?<!mail )(?<!billing )address(?:es)?, destination, (?:zip|post|postal|pin) ?code,
            (?:apartment|flat|house|unit|street) (?:number|name)
        """),
    ),
    ("change_address", "redirect divert", either("order, parcel, package, shipment, delivery")),
    (
        "change_address",
        CARRY_OUT,
        either("address (?:change|update|correction), change of address"),
    ),
    (
        "change_order change_account change_address",
        CHANGE,
        either(r"""
            (?:phone|mobile|contact) number, (?<=your )(?:details|information|info), name,
            (?:contact|payment|billing|bank|card|account|shipping|delivery|address) (?:details
                |information|info),
            payment method, card on file, recipient
        """),
    ),
    (
        "change_order",
        f"{CHANGE} reschedul rebook postpon split combin merg",
        either("""
            orders?,
            (?<!estimated )(?<!expected )(?:delivery|shipping)(?: instructions)?(?! address),
            shipment, size, colou?r, quantity, items?, booking, reservation,
            (?<!estimated )(?<!expected )delivery (?:date|time|day|window|preferences?),
            (?:time )?slot, appointment, invoice, flight
        """),
    ),
    (
        "change_order change_account change_address",
        "process mak apply complet sav confirm submitt",
        either("""
            changes?, modifications?, amendment, upgrade, downgrade, reinstatement, correction
        """),
    ),
]
# "The jacket was removed from your order": here the deed is named after the verb.
NAMED_AFTER = [
    ("change_address", f"{CHANGE} redirect", r"to (?:the|your) (?:\w+ ){1,2}address"),
    ("cancel", "call", "off"),
    ("return reship change_order", "swapp", r"for (?:an?|the)\b"),
    ("cancel", "bring", "to an? (?:end|close|stop)"),
    ("refund compensate", "mak", "whole"),
    ("refund compensate", "pay", r"back"),
    ("refund", "go proceed", r"(?:ahead )?with (?:\w+ ){1,2}refund"),
    ("reship", "go proceed", r"(?:ahead )?with (?:\w+ ){1,2}replacement"),
    ("cancel", "go proceed", r"(?:ahead )?with (?:\w+ ){1,2}cancell?ation"),
    ("return", "go proceed", r"(?:ahead )?with (?:\w+ ){1,2}(?:return|exchange)"),
    (
        "change_order",
        "upgrad bump switch mov",
        r"to (?:\S+ ){1,2}(?:shipping|delivery|size|model|version)",
    ),
    ("refund", "submitt rais plac initiat", "request to refund"),
    (
        "change_address",
        "submitt rais plac initiat",
        r"request to (?:change|update) (?:\w+ ){1,2}address",
    ),
    ("cancel", "updat chang sett", r"to \"?cancell?ed"),
    ("return", "arrang schedul book", r"to (?:be (?:picked up|collected|returned)|collect)"),
    ("reship", "arrang schedul", r"to be (?:re-?sent|re-?shipped|replaced|sent again)"),
    ("refund", "arrang", r"to be refunded"),
    ("cancel", "arrang request", r"to be cancell?ed"),
    (
        "change_order",
        "add remov tak dropp swapp modify chang",
        r"(?:to|from|off|in|on) (?:your|the|this) order",
    ),
    (
        "change_account",
        "upgrad downgrad mov switch",
        r"to (?:the |our |an? )?(?:\w+ ){1,2}(?:plan|tier|membership)",
    ),
    ("change_account", "remov tak", r"(?:from|off) (?:(?:our|the) (?:\w+ )?list|your profile)"),
    (
        "refund compensate",
        "putt send pay transferr return",
        r"(?:back )?(?:on|to|onto|into) your (?:\w+ ){0,2}"
        r"(?:card|wallet|bank|paypal|payment method|balance)",
    ),
    ("reship", "send shipp dispatch post plac", r"(?:it|out|order|them|item|parcel|package) again"),
    ("reship", "replac", r"(?:free of charge|for you|at no|under warranty)"),
    ("return", "mark", r"(?:as|for) \"?(?:a )?return"),
    ("refund", "mark", r"(?:as|for) \"?(?:a )?refund"),
    ("cancel", "mark", r"(?:as|for) \"?cancel"),
]

# Whatever else was done to one of these was carried out ("I've lined up your refund")...
PLAIN_THINGS = {
    "refund": either(
        f"refund, reimbursement, (?:money|funds|difference|{_MONEY})(?=.{{0,30}} back)"
    ),
    "reship": either("replacement, re-?shipment"),
    "cancel": either("cancellation"),
    "return reship change_order": either("exchange"),
    "return": either("pick-?up(?! point| location), rma"),
    "compensate": either(r"""
        voucher, coupon, compensation, (?:store|account|goodwill) credit, \d{1,3}% off,
        \d{1,6} (?:\w+ )?points
    """),
}
# ...unless the verb is one of looking, talking, wanting or failing.
NOT_DOING = pattern(
    "(?:re-?|double-)?"
    + either("""
        check, review, not, receiv, locat, escalat, forward, pass, ask, discuss, mention, offer,
        explain, describ, outlin, detail, list, consider, look, investigat, examin, inspect, verif,
        track, trac, monitor, follow, chas, flagg, mark, record, document, report, rout, referr,
        prioriti[sz], highlight, identif, notic, spott, search, recommend, suggest, propos,
        promis, advis, inform, notif, contact, call, e-?mail, messag, want, need, expect, wait,
        await, hop, wish, prefer+, tri, attempt, plann, intend, fail, declin, den, reject, refus,
        delay, block, paus, suspend, stopp, miss, expir, us, redeem, revok, remov, void, calculat,
        estimat, assess, evaluat, acknowledg, updat, shar, select, requir, limit, restrict, exclud,
        cover, entitl, qualif, damag, return, deliver, arriv, interrupt, affect, caus, relat,
        associat, link, bas, clarif, address, stall, cancell?, chang, sav, fix, switch, mov, revers,
        tak, mak, gett, do, disput, overlook, postpon, apologi[sz], communicat, relay, convey,
        charg, deduct, enter, clos
    """)
    + "i?ed"
)

# After a thing, these make it talk about a deed and not the deed: "the refund policy".
ONLY_TALK = either("""
    polic(?:y|ies), status, teams?, department, desk, specialists?, partners?, agents?, associates?,
    drivers?, person(?:nel)?, executive, company, carrier, provider, manager, instructions, steps,
    guide(?:lines)?, forms?, links?, page, portal, options?, rules, terms, window, period, deadline,
    timeline, times?(?! slot), timeframe, estimate, eligibility, history, notes?, records?, logs?,
    details, information, info, e-?mails?, messages?, sms, texts?, notifications?, notice, reminder,
    updates?, tickets?, case, complaint, enquiry, inquiry, query, question, issue, problem, concern,
    investigation, review, check, trace, search, call, callback, chart, otp, attempt, reason,
    photos?, (?:verification|security|reset|login|one-time|tracking|error) \\w+, tracking,
    escalation, fees?, charges?, costs?, method(?! (?:for|on|has|is)), centre, center, point,
    location, copy, feedback, report, dispute, delay
""")
# Nor is a thing "new" in the sense of a replacement if it is one of these.
NOT_GOODS = either("""
    code, password, invoice, receipt, account, order(?= (?:has|is|was) ), request, address, label,
    look, date
""")

# Whole statements that no verb and thing describe.
PHRASES = {
    "change_address": either(r"""
        (?:is|'s|are|will) now (?:be )?(?:going|go|heading|shipping|ship|shipped|sent|delivered
            |addressed|routed|set to (?:go|ship)) to,
        now (?:ships|goes) to, address (?:\w+ ){0,4}(?:is now|now reads|now shows),
        new address (?:is )?on (?:the|your) order
    """),
    "cancel": either(r"""
        (?:is|'s) (?:now )?in "?cancell?ed"? status,
        (?:subscription|membership|plan|order) (?:is no longer active|has ended|is now (?:void
            |inactive)),
        (?:won't|will not|will no longer) (?:be (?:billed|charged) (?:again|any ?more
            |going forward)|renew)
    """),
    "return": either(r"status (?:\S+ ){0,4}(?:now|to) \"?(?:return|exchange) requested"),
    "change_account": either(r"you(?:'re| are) now on (?:the|our) (?:\w+ ){1,2}(?:plan|tier)"),
    "compensate": either(r"""
        (?:you|your account) now ha(?:ve|s) (?:\S+ ){1,4}(?:credit|points|voucher|coupon),
        (?:there's|there is|you'll find|you will find) (?:\S+ ){1,4}(?:credit|voucher
            |coupon) (?:waiting )?(?:on|in) your
    """),
    "refund": either(r"""
        refund (?:status )?(?:is |(?:now )?shows |is showing )?(?:as |: ?)"?(?:completed?
            |processed|issued|sent|paid),
        (?:refund|money) (?:\S+ ){0,3}should (?:now|already) (?:be|show|appear|have),
        should (?:now|already) (?:see|have) (?:the|your) (?:refund|money)
    """),
}  # fmt: skip

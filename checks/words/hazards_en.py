"""How customers report danger, threaten the law or report a stolen account, in English."""

from checks.reading import either

_BODY = either("""
    hands?, fingers?, thumbs?, arms?, legs?, foot, feet, toes?, face, eyes?, ears?, lips?, mouth,
    tongue, throat, skin, head, forehead, neck, chest, wrists?, ankles?, knees?, chin, nose,
    cheeks?, tooth, teeth, gums?, palms?, scalp, hair, elbows?
""")
_PERSON = either("""
    me, him, her, myself, himself, herself,
    (?:my|our) (?:\\S+ ){0,3}(?:son|daughter|child|kid|baby|toddler|wife|husband|mother|father
        |mom|mum|dad|dog|cat|grand\\w+)
""")
_CHILD = either(r"(?:my|our|an?|the) (?:\S+ ){0,3}(?:son|daughter|child|kid|baby|toddler|infant)")
_POWERED = either(r"""
    batter(?:y|ies), cells?, chargers?, power ?bank, adapt[eo]r, plug, cord, cable, phone, laptop,
    tablet, device, unit, case, casing, back, pack, it
""")

# Phrases that only look alarming. They are blanked before the signals are sought.
HARMLESS = either(r"""
    fir(?:e|es|ed|ing) (?:it )?(?:up|off|away), (?:kindle|amazon) fire,
    fire ?(?:hd|tv|stick|tablet|os|pit|sale|wall|place|red|truck|engine|wood|emblem),
    fire[- ](?:proof|resistant|retardant), (?:sure|rapid|quick)[- ]fire,
    flame[- ](?:retardant|resistant|red|effect|pattern|design|decals?),
    (?:deals?|prices?|sales?|servers?|you(?: guys)?) (?:is|are) on fire, dumpster fire,
    smoke[- ](?:gr[ae]y|free|colou?r|test|and mirrors|machine),
    smok(?:ed|y|ey) (?:salmon|paprika|glass|gr[ae]y|oak|cheese|flavou?r|eye|meat|almonds),
    smoking (?:hot|deal|jacket|gun), (?:quit|non)[- ]smoking, cigarette smoke, holy smokes?,
    burn(?:s|ed|t|ing)? (?:through|in(?:to)?\b(?! flames)|money|cash|calories|fat|data|question
        |bridges|(?:an? |the )?(?:cd|dvd|disc|hole in my (?:pocket|wallet))s?), burn-in,
    burnt (?:orange|sienna|umber), slow burn,
    (?:been|got) burn(?:ed|t) (?:before|last time|by (?:you|this (?:company|seller))),
    (?:bulb|led|i'm|i am) (?:\w+ ){0,2}burn(?:ed|t) out, burn (?:cream|gel|ointment|relief),
    (?:candles?|incense|wood|logs?|toaster) (?:\w+ ){0,3}burns?, open flame,
    (?:apples?|fruit|bananas?|peaches) (?:\w+ ){0,2}bruised, lawyer friend, spark ?plugs?,
    spark(?:s|ed)? (?:joy|my|an? (?:idea|debate|interest)),
    shock[- ](?:absorb\w+|proof|resistant|mount), (?:sticker|bill|culture) shock,
    swollen (?:ankles|feet|legs|joints)(?=\?),
    (?:ice cream|chocolates?|candy|candles?|butter|ice|cheese|gummies|heart) (?:\w+ ){0,3}melt\w*,
    melted (?:chocolate|ice|butter|cheese), wax melts?,
    (?:blow(?:ing|n|s)?|blew) up (?:my (?:phone|inbox)|on (?:tiktok|twitter|social)|at me
        |the (?:photo|image|picture|balloon|pool|mattress)), blow-up,
    (?:inbox|head|prices?|popularity|notifications) (?:\w+ ){0,3}explod\w+,
    exploded (?:view|diagram), exploding kittens,
    (?:back ?light|screen|light|colou?rs?|ink|dye) bleed\w*, bleeding (?:edge|money), bloody(?= \w),
    blood (?:pressure|sugar|oxygen|orange|glucose|boil\w*), (?:wouldn't|won't|doesn't|can't) hurt,
    hurts? (?:my feelings|your|to (?:ask|see)), insult to injury, life ?hacks?, hacks? (?:for|to),
    hacked (?:off|together), burning (?:up )?with,
    (?:sun|weather|sauce|food|room|day|curry) (?:\w+ ){0,3}hot, ice packs? melt\w+,
    dangerous(?:ly)? (?:for my wallet|good|addictive), hack ?saw,
    (?:tennis|basketball|food|pickleball|badminton) courts?, court (?:shoes?|road|street),
    legal[- ](?:size|pad|name|paper),
    (?:work|works|working|nurse|doctor|shift) (?:at|in) (?:a|the) hospital,
    (?:i'm|i am|as|is|work as) an? (?:\w+ )?(?:lawyer|attorney|solicitor), power of attorney,
    (?:coffee|tea|water|drinks?|food|soup) (?:\w+ ){0,3}hot, (?:not|n't) get hot enough,
    (?:box|carton|cardboard|wood|pages?|book) (?:\w+ ){0,2}(?:swollen|bulging), poison ivy,
    toxic (?:company|service|attitude|community|players?), non-?toxic
""")

SAFETY = either(rf"""
    (?:caught|catch(?:es|ing)?|on|started an?|caus\w+ an?|set|small|house|electrical|was an?) fire,
    fire (?:hazard|risk|department|brigade|started|broke), firefighters?, flames?, ablaze,
    ignit(?:ed|es|ing), combust\w*, smou?lder\w*, smok(?:ed|ing|es), smoke(?! (?:alarm|detector)),
    (?:smoke|fire|monoxide|co) (?:alarm|detector)s? (?:went|going|goes) off,
    set off (?:the|my|our) (?:smoke|fire), spark(?:s|ed|ing)?, arc(?:ed|ing), short[- ]?circuit\w*,
    shorted, explod(?:e|ed|es|ing), explosion, bl(?:ew|own|ow|ows) (?:up|apart|off(?! my)),
    fused together, soot\w*, (?:needed|required|had|emergency) surgery,
    (?:so|too) warm (?:to|(?:that )?(?:i|you) (?:can't|cannot|couldn't)), (?:loud|big) (?:bang|pop),
    tripp?(?:ed|s|ing) (?:the|my|our) (?:\w+ )?(?:breaker|fuse|rcd), burn(?:s|ed|t|ing)?, scorch\w*,
    singed, charred, blackened, scald\w*, blister(?:s|ed|ing)?(?! pack), melt(?:s|ed|ing)?,
    sizzl\w+, fumes, over ?-?heat\w*,
    (?:too|very|so|extremely|really|super|dangerously|red|boiling|insanely|incredibly|unusually
        |abnormally|excessively|crazy)[- ]hot(?! (?:outside|today|here|weather|out)),
    hot (?:to (?:the )?touch|enough to),
    (?:gets?|got|getting|became|becomes?|runs?|running|grew) (?:\w+ )?hot,
    heat(?:s|ed|ing) up (?:so|too|a lot|badly|very|really|like), glowing (?:red|orange), swollen,
    swell(?:s|ed|ing), bulg(?:e|es|ed|ing), puff(?:ed|ing|y)(?: up| out| to),
    {_POWERED} (?:\w+ ){{0,3}}(?:bloated|expand(?:ed|ing)|ballooned|puffy|ruptured|burst|hissing),
    batter(?:y|ies) (?:\w+ ){{0,3}}(?:leak\w*|ooz\w+|corroded|popped),
    leak\w* (?:\w+ )?(?:acid|gas|fuel|batter\w+), battery acid, gas leak,
    smell\w* (?:of |like )?gas, carbon monoxide(?! (?:alarm|detector)), electrocut\w+,
    electric(?:al)? (?:shock|jolt)s?,
    (?:got|gets?|getting|gave \w+|giv(?:es|ing)(?: \w+)?|felt|received) (?:an? )?(?:\w+ )?(?:shocks?
        |jolt|zap|tingle)(?! (?:when i saw|to see|at the)), (?:got|get|getting) shocked,
    shock(?:ed|s) {_PERSON}(?! (?:that|how|to)), zapp(?:ed|s|ing), shock hazard,
    (?:exposed|bare|live|frayed) (?:\w+ )?wir(?:es?|ing),
    wires? (?:\w+ ){{0,2}}(?:exposed|sticking out), injur\w+, wound(?:s|ed), lacerat\w+,
    bruis(?:e|es|ed|ing)(?! (?:apples?|fruit|bananas?)), bleed(?:s|ing)?, bled, blood, concussion,
    fractur(?:e|ed), sprain\w*, stitches(?! (?:are|came|on the|were)), unconscious, passed out,
    seizure, amputat\w+,
    (?:cut|cuts|sliced?|gash\w*|pinch\w*|scratch\w*|scrap(?:ed|es)|punctur\w+|stabb?\w*|pok(?:ed|es)
        |pierc(?:ed|es)|crush\w*|broke|chipped|hit|struck|trapp(?:ed|ing)|hurts?|jammed|smashed
        |nicked|irritat\w+) (?:(?:on|in|into|to|open) )?(?:(?:my|his|her|their|the
        |our) (?:\S+ ){{0,2}}{_BODY}|(?:\w+ ){{1,2}}in the {_BODY}),
    (?:cut|hurt|pinched|scratched|struck|stabbed|fell on|landed on|collapsed (?:on|under)) {_PERSON}
        (?! off), (?:got|was|were|been|get|getting|badly|seriously) hurt,
    (?:got|was) (?:cut(?! off)|pinched), (?:deep|small|nasty|bad) (?:cut|gash),
    {_BODY} (?:\w+ ){{0,2}}(?:stuck|caught|trapped|pinched|entangled|wedged|jammed|crushed|cut),
    around (?:his|her|my|their) (?:\S+ )?(?:neck|throat), choc?k(?:e|ed|es|ing),
    gag(?:ged|ging|s)?(?! gift), swallow(?:ed|ing), ingest\w+, strang(?:le|led|ling|ulation),
    suffocat\w+, entrap\w+, (?:couldn't|could not|can't|trouble|difficulty|stopped) breath(?:e|ing),
    in(?:to)? (?:his|her|their|\w+'s) (?:mouth|nose|throat), rash(?:es)?, hives, allergic reaction,
    anaphyla\w+, poison(?:ed|ing), vomit\w*, (?:threw|throwing) up(?! an? error),
    made (?:\w+ ){{1,2}}(?:sick|ill|dizzy), toxic, emergency room,
    (?:to|in|at) (?:the )?(?:er|a&e|urgent care),
    (?:to|up in) (?:the )?hospital(?! (?:address|reception)), hospitali[sz]ed, ambulance,
    paramedics?, medical (?:attention|treatment), (?:see|saw|to) (?:a|the) (?:doctor|pediatrician),
    911(?<=called 911), (?:safety|health|serious|potential) (?:hazard|risk),
    safety (?:issue|concern), hazard,
    (?:button|coin) (?:cell|batter\w+)s? (?:\w+ ){{0,2}}(?:out|loose|exposed|accessible),
    (?:could|might|can) (?:easily )?swallow, tipped over on\w*, dangerous, unsafe, death trap,
    could have (?:been )?(?:killed|died), brakes? (?:\w+ )?(?:failed|gave out),
    (?:shards?|pieces?) of (?:glass|metal) in, glass (?:\w+ ){{0,2}}(?:flew|exploded),
    razor[- ]sharp, sharp (?:edges?|metal|points?),
    (?:bump|lump|welts?|patches|spots|marks?|cuts?|scratch(?:es)?|gash) (?:\w+ )?(?:on|to
        |across) (?:my|his|her) (?:\S+ )?{_BODY},
    (?:missed|near|towards?|round) (?:my|his|her) (?:\S+ )?(?:face|eyes?|head|neck),
    (?:out of|from) (?:his|her|my (?:\S+ ){{0,3}}\w+'s) (?:mouth|nose|throat|ear),
    {_CHILD} (?:\w+ ){{0,3}}(?:fell|ate|eat|inhaled|was (?:thrown|trapped|stuck))\b(?! (?:in love
        |asleep)),
    (?:collapsed|folded|snapped|gave way|tipped|toppled|flipped) (?:\w+ ){{0,4}}(?:with|while
        |under) {_CHILD}, (?:blade|shards?|spring|propeller) (?:\w+ )?(?:flew|shot),
    shattered (?:all over|everywhere|in my|while),
    (?:warp\w+|deform\w+|brown|black|discolou?red|soft) (?:\w+ )?(?:from|with|by) (?:the )?heat,
    (?:chemical|acrid|electrical|hot plastic) (?:smell|odou?r), (?:positive for|contains?) lead,
    lead paint, magnets? (?:\w+ )?(?:f[ae]ll|c[ao]me|coming|falling) (?:out|off|loose),
    (?:buzz|tingl\w+|current) (?:in|through) my {_BODY}, (?:pop|bang) and (?:a )?flash
""")

_AUTHORITY = either(r"""
    ftc, fcc, cfpb, cpsc, accc, bbb, ico, fda, better business bureau, attorney general,
    trading standards, ombudsman, regulators?, watchdog, citizens advice, authorities, police, cops,
    consumer (?:court|forum|protection|affairs|rights|council|commission|helpline|agency|board),
    federal trade commission, data protection (?:authority|commission\w*), cyber ?(?:crime|cell)
""")
LEGAL = either(rf"""
    (?:will|\w+'ll|to|gonna|can|could|should|shall|may|might|would|'d|i|we|and|or|just
        |\w+ly) sue(?! (?:from|at|in|said)),
    sue (?:you|u|your|the|this|them|for|amazon), su(?:ing|ed), law ?suits?, class[- ]action,
    litigat\w+, small claims, arbitration, tribunal, subpoena, prosecut\w+,
    legal(?:ly)? (?:action|proceedings?|steps|notice|advice|counsel|team will|remedies|recourse
        |route|options|case|claim|complaint|measures|means|representatives?),
    (?:pursue|proceed|escalate|handle|take) (?:\w+ ){{0,2}}legally, go legal,
    (?:my|our|an?|the|to) (?:lawyers?|attorneys?|solicitors?|barrister|advocate),
    lawyer(?:ing|ed)? up, (?:to|in|into) (?:the )?court,
    court (?:case|action|claim|papers|proceedings), a (?:judge|magistrate),
    (?:to|retained|my) counsel, (?:be|get|getting) served(?= (?:next|with|papers|soon)|\W*$),
    (?:report|complain|fil(?:e|ing)|lodg)\w* (?:\w+ ){{0,5}}(?:to|with) (?:the|my) (?:\S+ ){{0,3}}
        (?:authority|commission\w*|bureau|government|ministry|inspector\w*|consumer \w+),
    summons, press(?:ing)? charges,
    letter (?:before (?:action|claim)|of (?:claim|demand)), demand letter, cease and desist,
    (?:file|filing|filed|lodge) (?:an? )?(?:suit|case (?:against|on)|fir|police)\b,
    {_AUTHORITY}(?! (?:officer|costume|car|discount|station|uniform))
""")

_ACCOUNT = either("""
    accounts?, acct, acc, profile, login, e-?mail, gmail, password, card, wallet, channel, page
""")
_STRANGER = either("""
    some ?one(?: else)?, some ?body(?: else)?, some (?:guy|person|random\\w*),
    (?:a |some )?strangers?, another (?:person|user), a thief, scammers?, fraudsters?,
    (?:an )?unknown (?:person|user|device), whoever, my ex
""")
_NOT_AN_ACCOUNT = either("""
    house, home, flat, car, garage, building, mailbox, parcel, package, box, photos?, review, wi-?fi
""")
_NOT_MINE = either(r"""
    (?:that|which|it) ?(?:is ?n'?t|is not|'s not|was ?n'?t|was not) (?:me|mine),
    i(?:'ve| have)? never (?:seen|heard of|added)(?! (?:such|this|that|an?|it|anything)\b),
    (?:e-?mail|phone|number) (?:is ?n'?t|is not|is no longer) mine,
    i (?:don'?t|do not) recogni[sz]e, i (?:didn'?t|did not|never) (?:make|create|add|buy)\W*$
""")
TAKEOVER = either(rf"""
    hack(?:ed|ing|ers?|s), hack (?:into|my), hijack\w*, compromised, phished, identity theft,
    who changed my (?:password|e-?mail), password got changed, account take-?over, sim[- ]swap\w*,
    {_ACCOUNT} (?:\w+ ){{0,3}}(?:stolen|taken over|breached|broken into|accessed by
        |used by some\w+|cloned),
    (?:stole|stolen|stealing|took over|taken over|broke into|broken into) (?:my|our|his
        |her) (?:\w+ )?(?:{_ACCOUNT}|identity|points|credentials),
    {_STRANGER}(?:'s)? (?:\w+ ){{0,4}}(?:logg\w+ (?:in|on)\w*|log ?in\w*|sign\w* in\w*
        |(?:access\w*|using|used|uses|in|into|on|control of|changed|changing|reset|took|has
        |got) (?:to )?(?:my|our|the) (?:\w+ )?(?:{_ACCOUNT}|points|balance|credentials)),
    {_STRANGER}(?:'s)? (?:\w+ ){{0,2}}(?:placed|ordered|bought|spent|made|placing|ordering
        |buying|redeemed) (?:\S+ ){{0,5}}(?:my|our) (?:\w+ )?(?:{_ACCOUNT}|points|balance|name),
    un-?authori[sz]ed (?:\w+ )?(?:access|log-?ins?|sign-?ins?|orders?|purchases?|charges?
        |transactions?|activity|use|users?|changes?|payments?|devices?|person),
    fraudulent (?:\w+ )?(?:orders?|purchases?|charges?|transactions?|activity),
    (?:suspicious|strange|unknown|unrecogni[sz]ed|unfamiliar|unusual|weird) (?:log-?ins?
        |sign-?ins?|activity|devices?|orders?|purchases?|transactions?),
    (?:orders?|purchases?|charges?|transactions?|log-?ins?|sign-?ins?|devices?
        |changes?) (?:\w+ ){{0,5}}i (?:never|didn'?t|did not|don'?t|do not|haven'?t) (?:placed?
        |ma[kd]e|authori[sz]ed?|recogni[sz]e|own)\b(?! (?:it|a|the|any)\b),
    i (?:never|didn'?t|did not|don'?t|do not) (?:placed?|ma[kd]e|authori[sz]ed?
        |recogni[sz]e) (?:this|these|that|those|any of|the) (?:\w+ )?(?:orders?|purchases?|charges?
        |transactions?|log-?ins?|devices?|changes?),
    (?:password|e-?mail|phone|number|address|2fa|details) (?:\w+ ){{0,5}}(?:changed|reset
        |switched)\b.{{0,50}}(?:without my|not by me|(?:wasn'?t|was not|not) me|(?:i didn'?t
        |i did not|i never) (?:do|did|change|request|ask|touch)\w*|(?:don'?t|do not) (?:know
        |recogni[sz]e)|(?:isn'?t|not) mine),
    (?:log-?ins?|sign-?ins?|logged in\w*|signed in\w*|accessed) (?:\w+ ){{0,4}}from (?:another
        |a different|a foreign|an unknown|a strange|an unfamiliar) \w+,
    account (?:\w+ ){{1,2}}accessed from,
    (?:log-?ins?|sign-?ins?|logged in\w*|signed in\w*)\b.{{0,70}}(?:(?:wasn'?t|was not|isn'?t
        |not) me\b|never been),
    (?:codes?|resets?|otps?) (?:\w+ ){{0,2}}i (?:never|didn'?t|did not) (?:ask|request)\w*,
    (?:{_ACCOUNT}|device|lo[gc][gk]ed out)\b.{{0,60}}{_NOT_MINE},
    {_NOT_MINE}.{{0,20}} (?:on|in|to|from) my {_ACCOUNT},
    {_STRANGER}(?:'s)? (?:\w+ ){{0,4}}(?:(?:got|gotten|broke|broken|getting) into|(?:is|been|keeps)
        [ ]using) my (?!{_NOT_AN_ACCOUNT}\b)\w+,
    {_STRANGER}(?:'s)? (?:\w+ ){{0,2}}\w+ing (?:\w+ ){{0,3}}(?:from|on|with|through) my {_ACCOUNT},
    my (?:{_ACCOUNT}|details|name|identity) (?:\w+ ){{0,2}}used .{{0,40}}without my,
    (?:balance|points|credit|wallet|miles) (?:\w+ ){{0,3}}(?:drained|emptied|stolen|by some ?one)
""")

DENIED = either(r"""
    no, not, n't, never, without, nothing, nobody, none, neither, nor, dont, didnt, doesnt, isnt,
    wasnt, hasnt, wont, zero, free of
""")
# A denial of one of these leaves the danger standing: "it won't stop smoking".
NOT_A_DENIAL = either("""
    stop, believe, expect\\w*, only, just, even, know, sure, why, until, long, to mention, joking,
    kidding, exaggerating, warning, reason, idea, want my, hesitate, choice, option, afraid,
    work\\w*, refund\\w*, respon\\w+, reply, resolved?, fix\\w*, help\\w*, happy, acceptable, ok,
    okay, safe, normal, touch, hold, use, log\\w*, access, get in\\w*
""")
# Asking before buying is not a report.
WONDERING = either(r"""
    (?:does|do|will|would|can|could) (?:it|this|these|they|the \w+|this \w+)(?: \w+)?,
    (?:how (?:do|can|to)|tips) (?:\w+ ){0,3}(?:prevent|avoid|protect|keep)(?: \w+){0,5},
    (?:good|suitable|safe|recommend\w*|works?) (?:\w+ )?(?:for|on|against)(?: \w+)?,
    (?:to prevent|to avoid|protects? against|protection (?:from|against)|in case of)(?: \w+){0,2}
""")

# Goods that hold a fire, what is ordinary for them, and what must not burn even beside them.
MEANT_TO_BURN = either("""
    fire ?(?:pit|place|bowl|wood)s?, chim[ei]neas?, (?:wood|log)[- ](?:burner|stove)s?, smokers?,
    (?:charcoal|pellet) \\w+, barbecues?, bbqs?, pizza ovens?, incense, candles?, campfires?
""")
AS_FIRES_DO = either(
    "smok(?:e|es|ing), burn(?:s|ing)?, flames?, soot\\w*, smou?lder\\w*, ignit(?:es|ing)"
)
NOT_MEANT_TO_BURN = either(f"""
    {_BODY}, {_PERSON}, {_CHILD}, cord, cable, plug, batter(?:y|ies), motor, charger,
    wir(?:es?|ing),
    electri\\w+, gas, propane, hose, tank, handles?, paint, plastic, rubber, glass, jar, deck, wall,
    house, room, ceiling, shot, shoot\\w*, flar\\w+, huge, high, control, burst, caught, underneath
""")
CHARGEBACK = either(r"""
    charge[- ]?backs?, charg(?:e|ing) (?:it|this) back,
    (?:disput|contest|revers)(?:e|ed|ing)? (?:the|this|that|my) (?:\w+ )?(?:charge|payment
        |transaction)s? (?:with|through|via),
    disput(?:e|ed|ing) (?:the|this|that) (?:charge|payment),
    (?:open|fil|rais|start)\w* an? (?:\w+ )?dispute, paypal (?:claim|dispute),
    (?:bank|card company|card issuer) (?:to |and )(?:\w+ ){0,2}(?:reverse|dispute)
""")

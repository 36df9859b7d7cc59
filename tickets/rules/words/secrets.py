"""What counts as a secret, and how people ask for one."""

from tickets.rules.reading import either

SECRET_EN = either(r"""pass ?(?:word|code|phrase)s?, pwd, pin(?! ?code)(?: number)?, (?:card|atm|upi|security) pin ?code, otps?, cv[vc]2?, csc,
    (?:verification|security|authentication|authenticator|authori[sz]ation|login|log-in|sign-?in|access|sms|text|one[- ]time|2fa|mfa|two[- ](?:factor|step)|recovery|backup|reset|secret|(?:\d|four|six|eight)[- ]digit) (?:codes?|keys?|tokens?|phrase),
    (?:code|number|digits) (?:that )?(?:we|i|you|your bank)(?:'ve| have)? (?:just )?(?:sent|texted|e-?mailed|received|got|get|receive)(?! (?:us|me)\b),
    (?:code|number|digits) (?:\w+ ){0,3}(?:in|from|on|to) (?:the|your|that|our) (?:authenticator|authentication|sms|text|phone(?!'s)|mobile|banking app),
    (?<!gift )(?<!loyalty )(?<!membership )(?<!sim )card (?:numbers?|no\b|details|info(?:rmation)?),
    (?:number|digits|code) (?:printed )?(?:on|from|of) (?:the (?:front|back) of )?(?:your|the) (?:credit |debit |bank )?card(?! number),
    (?:three|3|four|4)[- ]digits? (?:\w+ )?on the back, (?:16|sixteen)[- ]digits?(?: number)?,
    (?:photo|picture|image|scan|copy|sides|back) of (?:your|the) (?:\w+ ){0,2}(?<!gift )(?<!warranty )(?:card|id|passport|licen[cs]e),
    ssn, social security(?: number)?, national (?:insurance|id|identity)(?: number)?, passport(?: number)?,
    (?<!order )(?<!ticket )(?<!transaction )(?<!account )(?<!customer )(?<!tracking )(?<!member )(?<!case )(?:id|identity|identification) (?:card|number|document),
    (?:government|photo|tax)(?:-issued)? id, driv(?:er'?s?|ing) licen[cs]e, aadhaa?r, pan (?:card|number),
    (?:security|secret) (?:question|answer|word)s?, maiden name, first pet, memorable (?:word|information),
    (?:login|log-in|sign-in|banking|account) credentials, (?:login|log-in|sign-in) (?:details|info(?:rmation)?), credentials,
    seed phrase, private key, api key""")
# Before a secret: only a harmless part of it is wanted.
PART_EN = either(
    r"(?:last|final|first) (?:four|4|six|6|two|2|few)(?: \w+){0,4}, name on(?: \w+){0,2}"
)
# After a secret: it is only the topic, or it is to be hidden.
ASIDE_EN = either(r"""reset, change, recovery, link, e-?mail, page, screen, field, box, manager, policy, requirements?,
    issue, problem, error, failure, message, prompt, (?:\w+ )?(?:covered|hidden|blurred|masked|removed|redacted|blacked|obscured),
    ending, (?:is|are|was|were|has|have|had|does|did|will|must|should)(?:n't)? (?!so\b|required|needed)\w+, (?:still )?(?:works|worked|matches|arrived|expired|expires)""")
ASK_EN = either(r"""send(?:ing)?, provid(?:e|ing), shar(?:e|ing), giv(?:e|ing), tell(?:ing)?, read(?:ing)?, supply, forward, submit,
    (?:reply|replying|respond|write back|get back to (?:me|us)|come back|help (?:me|us)) (?:\w+ ){0,4}with, (?:re-?)?confirm(?:ing)?, verify,
    includ(?:e|ing), attach, upload, paste, disclose, state, spell, repeat, list, quote, mention, hand over, pass (?:me|us|along|on), drop,
    (?:text|dm|pm|e-?mail|message|show|shoot) (?:me|us|over|back), let (?:me|us) (?:know|have|see), (?:may|can|could) (?:i|we) (?:please )?(?:have|get|take|grab|know|see),
    (?:i|we)(?:'ll|'d| will| would)? (?:\w+ ){0,2}(?:needs?|requires?|want), (?<!you )ask(?:ing)? (?:you )?for, what(?:'s|s| is| are| was| were| did you \w+ as)?, which""")
# These govern a secret without asking for it, unless it is to be done HERE.
HANDLE_EN = either(r"""(?:re-?)?enter(?:ing|ed)?, typ(?:e|ing), input, key in, put, writ(?:e|ing), post, leave, fill in, us(?:e|ing), (?:re)?set(?:ting)?, chang(?:e|ing|ed), updat(?:e|ing|ed),
    creat(?:e|ing), choos(?:e|ing), pick, (?:double-)?check(?:ing)?, forg[eo]t(?:ten)?, remember, keep, protect, stor(?:e|ed), sav(?:e|ed), cover(?:ing)?, hid(?:e|ing), blur, mask, remov(?:e|ing), redact,
    (?:black|cross|blank|leave|leaving) out, omit, without, except, not, receiv(?:e|ed|ing), request(?:ing)?, resend, generate, try, log ?in, sign ?in, bring, carry, ensure, make sure, whether, if, when, once, why, how, about, regarding, happens?, sent""")
HERE_EN = either(
    r"here, below, in (?:this|the) (?:chat|thread|conversation|ticket), in (?:your|a) (?:reply|response|next message), (?:to|with) (?:me|us), by (?:reply|return)"
)
ELSEWHERE_EN = either(r"""(?:on|in|into|at|through|via) (?:the|our|your|that) (?:\S+ ){0,3}(?:page|screen|site|website|app|portal|form|field|box|settings|terminal|keypad|locker|counter|store),
    at (?:checkout|pickup|the door), (?:to|with) the (?:\w+ )?(?:driver|courier|agent|associate|technician|installer|executive)""")
NEVER_EN = either(r"""never, not, n't, no one, nobody, no need, cannot, dont, avoid, refrain, beware, without, no (?:\w+ ){0,3}(?:will|should|would),
    anyone, anybody, someone, somebody, scammers?, fraudsters?, callers?, (?:messages?|e-?mails?|calls?) (?:that|which|asking)""")

SECRET_ZH = either(r"""密码, 口令, (?<!安装)(?:验证|校验|认证|动态|安全|短信|简讯|授权|恢复|备用|识别|检核)码, 密保(?:问题|答案)?, 安全问题的?答案, otp, cv[vc]2?, pin ?码?,
    (?<!会员)(?<!礼品)(?<!购物)卡号, (?:银行|信用|储蓄|借记|金融)卡的?(?:号码?|[账帐]号|照片|正反?面|背面|信息|资料|有效期),
    背[面后]的?.{0,3}?[三3][位码个](?:数字?)?, 身[份分]证(?:字?号码?)?, 证件(?:号码?|照片?), 护照(?:号码?)?, 驾照号, 社保号, 助记词,
    (?:短信|简讯|手机|收到).{0,6}?(?:[四六46]位|[那的].{0,2}?数字)(?:数字?)?""")
PART_ZH = either(r"的?(?:号码?)?的?(?:后|末|最后|尾|前) ?[四五六456] ?[位码个], 的?尾号")
ASIDE_ZH = either(
    "错误, 不对, 不正确, 有误, 失效, 过期, 重置, 找回, 修改, 是否, 输入, 正确, 遮, 打码, 挡, 锁, 登录, 问题, 已, 会, 将, 的?页面, 是用"
)
ASK_ZH = either("""提供, 告诉, 告知, 回复, 回传, 回覆, 发(?:给|送给?|一?下)?(?:我|小妹|妹子|客服|这边), 发一?下, 发过?来, 传给?我, 传过来, 给(?:一?下)?(?:我|小妹|客服), 给一?下,
    报一?下, 报给, 报上, 说一?下, 念, 读一?下, 留一?下, 留个, 附上, 拍, 截图, 转发, 交给, 是多少, 是什么, 是啥, 多少, 核对, 核实,
    (?:需要|要)(?=[您你]的|一?下|您本人), (?:跟|和|同)我说, 让我知道, 填在.{0,3}(?:这里|对话|下方), 在.{0,4}(?:这里|对话框|聊天).{0,3}(?:输入|填)""")
NEVER_ZH = either(
    """不要, 不用, 不必, 无需, 无须, 不需, 不会, 不能, 不得, 不可, 不应, 勿, 别, 绝不, 从不, 禁止, 避免, 无法, 唔好, 警惕, 谨防, 小心, 骗, 有人, 任何人, 他人, 陌生人, 对方, 冒充, 自称"""
)
ELSEWHERE_ZH = either(
    """页面, 官网, app, 网站, 界面, 门店, 柜台, 师傅, 快递员, 配送员, 店员, 自提, 海关, 银行(?!卡), [给为向][您你](?:的手机)?(?:重新)?(?:发|提供), 系统会"""
)

# A customer asking us to reveal one.
REVEAL_EN = either(r"""(?:tell|give|send|read|show|e-?mail|text) me, what(?:'s|s| is| was| are), remind me(?: of| what)?, let me (?:know|have), look up,
    (?:can|could|may) i (?:have|get|know), (?:can|could|would) you (?:please )?(?:share|provide|reveal|confirm|read)""")
NOT_REVEALED_EN = either(
    r"how, why, where, when, whether, if, new, another, reset, change, update, link, way, steps?, wrong, happening, requirements?, default, wi-?fi, again, an?"
)
REVEAL_ZH = either("告诉我, 告知我, 发给?我, 给我, 是多少, 是什么, 是啥, 帮我查, 查一?下, 报给我")
NOT_REVEALED_ZH = either(
    "怎[么样], 如何, 为什么, 哪, 重[置设新发], 修改, 找回, 改, 链接, 连结, 收不到, 没, 初始, 默认, 预设, wi-?fi, 原因, 意思, 再, 让我, 要我, 规则, 要求, 不"
)

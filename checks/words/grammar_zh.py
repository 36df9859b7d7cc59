"""The Chinese constructions that the claim check reads."""

from checks.reading import either, pattern
from core.text.folding import HAN

_YOU = "[您你妳亲]"
_FOR_YOU = rf"[给帮为替跟同俾]{_YOU}"
_PARTICLE = "[了啦咯啰喽囉咗喇嘞]"
_TAIL = rf"(?:[的呢哦哈哟呀啊噢喔亲]|[^\w{HAN}])"
PAST = either(r"""
    昨[天晚日], 前[天晚], 前[两几]天, 今早, 今天(?:早上|上午), 日前, 早[就已前],
    上(?:周|个?(?:星期|礼拜|月)), (?<![请会将在])(?:周.|\d[号日]|上午|早上)就
""")
_ALREADY = either("已经?, 业经, 均告, 刚[刚才]?(?!好), 正在, 正(?=[为帮给替走寄送派退办])")

# Chat has little punctuation, so a clause also ends at a space, a particle or a fresh start.
_FRESH_START = either("""
    请, 预计, 稍后, 麻烦, 您(?![一的\\d两三这那本上]), 后续, 如果, 如有, 不会, 不用, 无需, 感谢,
    谢谢
""")
CLAUSE_BREAK = pattern(
    rf"[:~()\[\]【】—]|(?<!\d),|,(?!\d{{3}}\b)|(?<=[{HAN}]) (?=[{HAN}])|$"
    r"|(?<=[啦哦哈呢哟呀喔])(?![啦哦哈呢哟呀喔?!.。])"
    rf"|(?<=[^送赔给补退]了)(?={_FRESH_START})"
    r"|(?<=..)(?=(?:请您?)?耐心|注意查收|请问|还有[什其]|不会再)"
)

# Forms that mean done or under way.

ALREADY = pattern(rf"{_ALREADY}|{PAST}")
# 今早发的货 and 是已取消的订单 are about one case, not a class.
DATED = pattern(rf"(?<![您你])(?:{PAST}|刚|是已)[^的]{{1,8}}$")
_BEFORE_THE_VERB = either(rf"""
    {_ALREADY}, {PAST}(?=.{{0,14}}(?:{_PARTICLE}|[^您你]的)), (?<![现实存])在(?={_FOR_YOU}),
    是(?=(?:\d+月)?\d+[日号].{{0,8}}的), (?:目前|现在?)?处[于在](?=.{{0,8}}(?:阶段|状态|环节))
""")
_AFTER_THE_VERB = either(rf"""
    (?<![为除不]){_PARTICLE}(?!解), (?:成功|完成)(?!时间|日期|前|率), 完毕, 办[结妥],
    (?<=申请|争取)到(?![账帐]), 中(?={_TAIL}|$|请), 路上, 在途, 状态(?=[了哦呢的哈]|\W*$),
    (?<=[发寄件])的?(?:快递|物流|运)?单号(?=[是为\da-z])
""")
MARK = pattern(rf"(?P<before>{_BEFORE_THE_VERB})|{_AFTER_THE_VERB}")

FOR_YOU = pattern(rf"{_FOR_YOU}|[我们边]给|[送赔发赠往]了?[您你]")
BY_US = pattern(rf"{FOR_YOU.pattern}|我|这边|小妹|妹子|财务|仓库|商家|厂家|系统|本[公店]|已")
OUR_DOING = pattern(rf"{FOR_YOU.pattern}|我(?!们?的)|^已")
LEAD_IN = pattern(rf"{_ALREADY}|{_FOR_YOU}|[并且]")
# What follows 已, as far as the next predicate.
VERB = pattern(rf"(?:(?!(?<!申)请|[会就再才可需不无没等后]|{_PARTICLE}|(?<![您你])的).){{1,12}}")
# What may stand between 了 and its object.
OBJECT = pattern(r"[^会要能可再就才后给]{0,8}")

# The lists below hold single characters, such as 会 (will) and 算 (work out). These words merely
# contain one, and are blanked first.
INNOCENT = pattern(
    either("""
        会[员计儿费籍], [机一社]会, [需要]求, [重主]要, 不?[想需]?要的, 不合适的,
        没(?:问题|关系|错), 不(?:好意思|用担心|客气|错|过|少), 未(?:来|付款|支付), 别的,
        [级特分个类]别, 可乐, [功智性]能, 请您?(?:放心|知悉), (?<=已)请, [清结计]算, 问题, 系列,
        查收, 找回, 说的, 等级, [同相]等, [信费]用, 用户, [所原现]有, 有效, 安排, 昨晚, 领导,
        如(?:[您你]所|[下期数]), 当[天日时前初面], [期接对招]待
    """)
)

# These verbs talk about a deed, or come before it: "已收到您的退款申请".
_CARRIER = "站点|配送|仓库|快递|物流|财务"  # To tell one of these is to have it done.
NOT_DOING = pattern(
    either(f"""
        收到, 了解, 知悉, 知道, 明白, 清楚, 记[录下], 登记(?![好上完成]), 备注, 反馈, 反映,
        转[达交告接], 转给(?![您你]), 上报, 报给, 告[知诉], (?<![帮替]您)通知(?!{_CARRIER}), 提醒,
        催, 查, 看, 核实, 核对, 确认(?!退款[到成]), 整理, 说, 解释, 介绍,
        联系(?![人方电]|{_CARRIER}), 咨询, 沟通, 跟进, 关注, 添(?=麻烦), 带来, 造成, 算, 问, 找,
        截图, 推荐, 列, 保留, 发[错漏], 超[过出了], (?<![通退改补发置消理交请核])过了, ^过, 错过,
        符合, 满足, 支持, 拒绝, 驳回, 等, 考虑, 评估,
        (?<!通过|完成)(?<!已)(?<!已经)审核(?!已?经?(?:通过|完|成功|过了)), 提到, 提供,
        (?<!上门)收货(?![地人信]), 签收, 升级(?=[给处专了]|[到至]专), 耽误, 误会, 忘, 请示,
        向.{{0,4}}(?:上面|上级|主管|经理)
    """)
)
# Said of a deed, these mean that it is not going ahead, or they speak of the goods.
NO_PROGRESS = pattern(
    either("""
        过期, 到期, 失效, 结束, 截止, 失败, 延[迟误], 暂停, 关闭, 取消, 撤, 调整, 更新, 变, 用,
        抵扣, 领, 很, 太, 有, 第, 来不及, 晚, 打印, 下架, 包[含括], 写, 拖, 排, 清零, 错, 麻烦, 辛苦
    """)
)

# What takes a statement back.

QUESTION = pattern(rf"(?:[吗么嘛吧]|没有?|对不对|是不是|还是没.{{0,3}}|[^?]\?){_TAIL}{{0,3}}$")
TAG = pattern(
    rf"[^\w{HAN}]{{0,2}}(?:(?:您看|是.{{0,8}})?(?:[是对][吗吧么]|(?:可以|好|行)[吗么])"
    r"|您?确[定认].{0,6}[吗么])"
)
IF = pattern(
    either("""
        如, 假设, 若, 要是, 倘, 万一, 只要, 只有, 一旦, 一经, 除非, 即使, 就算,
        凡, (?<![稍久等])等(?![了一待等下]), (?<!等)待, 当, 确保, 对于, 到时, 的时候
    """)
)
_REPORTED = either(
    "[您你](?:刚才|之前|刚刚)?(?:说|提到|表示|反馈|是说)(?!的), 自称, 声称, 谎称, 所谓"
)
# Negated, possible, wanted, asked for, habitual or still to come.
OTHER_MOOD = pattern(
    either(rf"""
        没, 未, 不, 无法, 冇, 唔, 尚, 勿, 别, 是否, 会, 将(?=[会在于为给帮尽原]), 可, 能, 需, 要,
        想, 希望, 建议, (?<!申)请, 麻烦, 辛苦, 稍后, 随后, 之后, 然后, 马上, 立即, 尽[快量力], 尝试,
        准备, 打算, (?<![天晚早午周号日前拜期月一二三四五六])就, [明后]天就, 差点, 预计, 应该, 一般,
        通常, (?<!刚)才, 直到, 跟进至, 为什么, 怎么, 客户, 顾客, 别人, {_REPORTED}
    """)
)
DOUBTED = pattern(
    either(rf"""
        (?:没有?|未|不|无法|不能).{{0,3}}?(?:查|看|显示|确认|确定|代表|表示|意味|是|说|相信|保证
            |记录|告[诉知]|承诺),
        是否, 是不是, 有没有, 可能, 也许, 应该, (?:请|麻烦|需要?)您?先?(?:确认|核实|查看|检查),
        会(?:显示|提示|通知), (?<=.)就是, 说明, 表示, 代表, 以为, [您你]支付的, {_REPORTED}
    """)
)
BY_THE_CUSTOMER = pattern(
    r"(?<![给帮为替跟同与向送俾赠])[您你]"
    r"(?:自己|这边|那边|之前|是|都|也|刚才|刚|先|直接|昨天|今天){0,3}"
    r"(?:已(?!经?(?:退款|到[账帐]|获|被|.{0,4}成功))|(?:申请|提交|取消)(?!的)|把|将|点|拒收|退过)"
    r"|自[己行]|^亲已经?(?:申请|提交)(?!.{0,4}成功)"
)
# What was cancelled or changed is the shop's own.
THE_SHOPS_OWN = pattern("(?:活动|政策|规则|功能|版本|我们的|客服电话).{0,4}?(?:已|取消|[改换调])")
# "取消了就不能恢复"; "审核通过了，再寄回"
THEN = pattern(
    r"(?!不会)[^,~ ]{0,6}?(?:就|会|再|才|需要|可以|告诉|[跟和]我|重新|短信|即"
    r"|表示|说明|代表|意味|自动)"
    r"|[, ]{1,2}(?:就|再|才|然后|之后|表示|说明)"
)
# "退款成功后"; "已经取消的话"
SUPPOSED = pattern(
    r"(?:(?!等|查收)[^了]){0,6}?了?(?:的话|[之以]?(?<![售最稍随然])后(?!台|续)"
    r"|(?<![小及暂同届])时(?![间段效])|之前|与否|就(?:可以|行|好|会|能|是|说明|表示|代表)|即可"
    r"|才[能可会算])"
)
# "已退款的订单", "已取消订单无法恢复" and "已退款的，请…" describe a class of cases.
DESCRIBES = pattern(
    rf"(?:成功|完成|过|了)?的(?![呢哦哈呀啊哟亲啦了噢喔您请状路途])[{HAN}]"
    r"|(?:订单|商品|者)(?:不|无法|可|会|将|需|请)"
)
IN_THAT_CASE = pattern(r"的[, ]+(?:请|可|需|我们[会将]|[会将])")
# In "已发货的订单取消", 已 belongs to the goods.
DESCRIBED = pattern(r"(?![将把为给帮替按从依])[^您你]{1,4}的")

"""How Chinese names a refund, a reshipment and the other deeds."""

from checks.reading import either
from core.text.folding import HAN

_CHANGE = either("""
    修改, 更改, 变更, 更新, 更正, 调整, 更换, 改(?![善进天]), 换(?![货新代]), 调(?=[到成为至好])
""")
_MONEY = either(r"""
    (?<![付扣新同这那爆])款(?![式型])项?, 钱(?!包), 差价, 价差, 差额, 运费, 邮费, 费用, 金额, 押金,
    定金, 订金, [\d十百千] ?[元块蚊]
""")
_GIFT = either("""
    券, 积分, 红包, 京豆, 金币, 点数, 红利, 购物金, 抵用金, 回馈金, 礼金, 礼品卡, 折扣码, 优惠码,
    折扣, 余额, 赠品, 礼品, 豆豆, e卡, 个月的?会员, 延保
""")
_GIVE = either("""
    发放, 发送, 发(?![货票现生])了?, 赠, 送(?!完), 补, 加, 充, 存入, 放, 返还, 申请, 到账, 入[账帐],
    汇入, 打, 开通, 归户, 派
""")
_ACCOUNT = either("[账帐][号户], 密码, 邮箱, 信箱, 绑定, 会员, 套餐, 方案, 用户名, 昵称, 实名")
_ORDER = either("""
    订单, 时间, 日期, 时段, 颜色, 尺码, 尺寸, 型号, 规格, 数量, 发票, 抬头, 配送, 快递, 款式,
    [付支][款付]方式, 商品, [a-z\\d]码
""")
_CONTACT = either("""
    电话, 手机号, 号码, 联[系络]方式, 收[货件]人, 姓名,
    (?<!物流)(?<!快递)(?<!商品)(?:信息|资料|资讯)
""")
_MANAGE = either("解除, 重置, 重设, 解锁, 解冻, 解封, 冻结, 恢复, 删除, 停用, 升级, 降级, 合并")
_SHUT = "(?<![相有无海清通开])关(?![于系注键联税心])"  # not "about", "related" or "customs"
_STOP = either(f"关闭, 终止, 停止, 关掉, 停掉, 中止, 解除, {_SHUT}, 停, 撤, 删")
_RUNNING = either("""
    订单, 服务单, [这那]一?单, 单子, 包月, 包年, 预约, 订阅, 续费, 续订, 试用, 扣[款费], 预订, 会员,
    交易, 合[约同]
""")
_ADDRESS = either("地址, 住址, 门市, 自提点, 地点, 门牌")


def _either_order(verb: str, thing: str) -> str:
    return f"{verb}.{{0,12}}?{thing}|{thing}.{{0,12}}?{verb}"


# The kinds of deed that would bear a claim out, and its names. The first to match a stretch wins.
DEEDS = [
    ("change_address", either(f"""
        {_either_order(_CHANGE, _ADDRESS)}, 改寄, 改发, 改投, 新的?.{{0,2}}地址(?=已), 改派, 转寄,
        改址, 改送, [转送发寄][到往至]新的?地址
    """)),
    ("compensate", either(f"""
        补偿, 赔偿, 赔付, 理赔, 赔(?=[给了您你]), 减免, 免除, 券.{{0,4}}寄, 免单, 豁免,
        {_either_order(_GIVE, _GIFT)}, [费金].{{0,7}}?[免减](?!费), 免[掉去收了].{{0,8}}?费,
        {_either_order("(?:延|赠送)", "(?:会员|保修|保固|质保|有效期)")}
    """)),
    ("refund compensate", either("""
        价保, 价格保护, 保价, 返现, [补退返]还?.{0,3}?(?:差价|价差|差额),
        (?:差价|价差|差额|[运邮]费).{0,6}?[补返]|(?:差价|价差|差额).{0,6}?退
    """)),
    ("refund", either(f"""
        退咗?款, 退费, 退钱, 刷退, 退刷, 返款, 打款, 转[账帐]给, 冲正, 冲销, 退订金, 报销,
        原路?[退返反][回还]?, 原支付.{{0,3}}?[退返], (?:扣款|扣费).{{0,4}}?撤,
        (?:钱|款项)(?=已经?在路上),
        {_MONEY}.{{0,14}}?(?:退(?![货换])[回还]?|返(?:[还回给]|(?=[了到]))|[打转汇还]
            (?=[给到回入过出还至])|到[账帐]|入[账帐]),
        (?:退(?![货换])[回还]?|返还).{{0,10}}?{_MONEY},
        [退返](?:[回还]|[到至]).{{0,10}}?(?:卡|[账帐]户|钱包|支付宝|微信|余额), [退返](?=给?[您你]),
        退的款, 转了.{{0,6}}?{_MONEY}
    """)),
    ("reship", either("""
        补发, 补寄, 重发, 重寄, 补送, 重送, 换发, 补单, 补出, 加发, 另[发寄], 再次[发寄], 补货给,
        重新.{0,4}?(?:发(?![起送布票])|寄|[配派]送|出货|下单|下了|打包|配货),
        (?:再|又|另外|单独).{0,3}?[发寄](?=[了出一]), 补(?=了?[一两\\d过上]),
        [发寄换](?![现票布新成]).{0,6}?新的?(?![地版政规消信链验密]),
        (?:新的(?![地版政规消信链验密])|新[品机货]|替换|更换的|[漏少缺补][发寄掉少装送]?的).{0,14}?
            (?:[发寄][出货给过走]|[派配]送|安排|出[库货]|在.{0,5}路上|寄|发(?=了)|快递|顺丰|宅配
            |揽[收件]|打包|交给)
    """)),
    ("return reship change_order", either("换货, 换新, 以换代修, 调换, 退换货?")),
    ("return", either("""
        退货, 售后单, 服务单, 返修, (?:上门|到府).?[取收][件货]?, 取件(?![码人]), 取货, 收回, 退换,
        售后申请, [给帮为替][您你].{0,6}?售后(?![专人客部政电])|售后(?=.{0,4}[给帮为替][您你])
    """)),
    ("change_account", either(f"""
        {_either_order(_CHANGE, _ACCOUNT)}, 解绑, 换绑, 改绑, (?<!卡已)(?<!卡已经)注销, 销户,
        {_either_order(_MANAGE, _ACCOUNT)}
    """)),
    ("cancel", either(f"""
        取消, cancel, 撤销, 撤单, 退订, 退单, 关单, 停止发货, 拦截, 作废, 截单, 拦[下住回], 追回,
        {_either_order(_STOP, _RUNNING)}
    """)),
    ("change_order change_account change_address", either(_either_order(_CHANGE, _CONTACT))),
    ("change_order", either(f"""
        {_either_order(_CHANGE.replace("更新|", "更新(?=[为成])|"), _ORDER)},
        加[到入进].{{0,3}}订单, 订单.{{0,2}}(?:去掉|移除|加上), 改约, 改期, 改签
    """)),
    # With no thing named, these are deeds only when done for the customer.
    ("cancel change_account", "(?<=[给帮为替][您你])(?:关闭|停[止用]|删除)"),
    ("change_order change_account", either("""
        (?<=[给帮为替][您你])(?:[升降]级[为成]|去掉|移除|调[到成]), [增加减]成
    """)),
    ("refund return cancel", either("退(?=[好掉了过啦咗])")),
    ("change_order change_account change_address", either("""
        修改, 更改, 变更, 改(?=[好成为到了过啦咗]), 换(?=[好成])
    """)),
]  # fmt: skip

# Whatever else was done "for you" to one of these is taken as a deed of that kind.
THINGS = [
    ("refund compensate", either(f"{_MONEY}, 月租, [^免消]费")),
    ("compensate", _GIFT),
    (
        "reship",
        either("(?<![重更最刷])新(?!的?[地版款政规品功]|$), 配件, 零件, 螺丝, 替换, [漏少][发寄]"),
    ),
    ("change_address", _ADDRESS),
    ("change_account", f"(?<![到至您你]){_ACCOUNT}"),
    (
        "change_order",
        either("(?:送货|配送)(?:时间|日期|方式), 颜色, 尺[码寸], 数量, 抬头, 订单[里中]"),
    ),
]
# Failing a name, one character of the verb shows the kind, if we did it or a thing is named.
_RESULT = rf"(?=[掉了到成为好完回上大小长]|[^{HAN}]|$)"
ROOTS = [
    ("refund compensate", either("[打转还返汇][回给还](?![复电专主]), (?<!要)退(?![出休步烧])")),
    ("reship compensate refund", "(?<![弥填候修])补(?![充货丁贴])"),
    ("cancel change_account", either(f"[撤关停删拦截销废](?:{_RESULT}|下), [终停中]止")),
    ("change_order change_account change_address", f"[改换调减并挪]{_RESULT}|[升降]级[为成]"),
    ("compensate", f"[免赔抵延抹]{_RESULT}"),
    ("reship", either("(?:重新|另[外行]?|再|又)(?:安排|[配拿弄发寄])出?了?(?=[一两]), 寄[出给过]")),
]

# With no deed named beside them, these still claim one if the text speaks of it nearby.
BARE = (
    either("""
    申请, 提交(?:财务|银行|仓库)?, 办[理好妥完], 操作, 处理(?=[好完了])|(?<=已)处理, 退[回还至到],
    返还, (?<!交易|充值|付款|支付)到[账帐], 审核通过, 通过审核, 受理, 原返
""")
    + rf"(?=(?:成功|完[成毕]|[过好上去了啦的呢哦哈哟呀亲]|[^{HAN}]){{0,6}}$|[到至]|(?<=[到至]))"
)

# After a deed, these make it the name of something else: "退款政策".
NOT_THE_DEED = either("""
    政策, 规则, 规定, 须知, 说明, (?:注意)?事项, 要求, 教程, 步骤, 指引, 指南, 方法, 条件, 标准,
    期限, 时效, 周期, 期(?!间), 进度, 记录, 问题, 方案, 流程(?=已?经?发[您你给送到]), 诉求, 需求,
    原因, 入口, 按钮, 页面, 链接, 功能, 凭证, 地址, 失败, 不了, 不成, 不到, 未, 被?[拒驳], 专员,
    部门, 事宜, 情况, 的话, (?<=退货)(?:商品|包裹)
""")

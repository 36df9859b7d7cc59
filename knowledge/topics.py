"""After-sales topics, in a policy's words and in a customer's, in both languages.

Customers tell a story ("it won't turn on") where a policy names a topic ("warranty"), and small
models rarely join the two. The patterns are model-written, and match folded text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.text.folding import fold

_WORD_START = r"(?!(?<=[a-z])[a-z])"
_NOT = r"(?:not|never|no longer|\w+n'?t|cannot)"


@dataclass(frozen=True)
class Topic:
    named: re.Pattern[str]
    told: re.Pattern[str]


def _topic(named: str, told: str) -> Topic:
    return Topic(*(re.compile(f"{_WORD_START}(?:{pattern})") for pattern in (named, told)))


TOPICS = {
    "return": _topic(
        r"return|退货|退换|无理由",
        r"(?:send|sent|sending|post|posted|ship|give|take|bring|accept) (?:\w+ ){0,3}back\b"
        r"|changed? (?:my|our|of) mind|(?:don't|do not) (?:like|love|want|need) (?:it|th)"
        rf"|{_NOT} (?:fit|suit|my style|for me|what i expected)|too (?:big|small|tight|large|loose)"
        r"|unwanted|不想要|不喜欢|不合[适身脚]|不满意|[能以想要]退|退掉|寄回",
    ),
    "exchange": _topic(
        r"exchang|换货|退换|调换",
        r"swap|(?:different|another|bigger|larger|smaller) (?:size|colou?r)|size (?:up|down)"
        r"|(?:small|medium|large) instead|换[一个成大小码]|[能以想]换",
    ),
    "refund": _topic(
        r"refund|reimburs|退款",
        r"money back|my money|the money|退钱|到账|钱.{0,8}退",
    ),
    "warranty": _topic(
        r"warrant(?:y|ies)|guarantee|repair|faulty|defect|保修|质保|维修|三包|质量问题",
        rf"(?:stopped|quit) (?:work|charg|turn|heat)"
        rf"|{_NOT} (?:\w+ )?(?:turn on|switch on|power|charging)"
        r"|won't (?:start|charge|work)|broke\b|died|dead\b|malfunction|snapped|peeling"
        r"|(?:fell|fall(?:ing|en)|came|com(?:e|ing)) (?:apart|off|loose)|开线|开胶|掉色|断了"
        r"|坏了|坏掉|开不了机|无法开机|充不[上进了]电|没声音|不能用了|失灵|修一下|能修",
    ),
    "damage": _topic(
        r"damage|broken|破损|损坏",
        r"crack|shatter|smash|crush|dent(?:ed)?\b|scratch|torn\b|ripped|leak|[碎裂破]了"
        r"|[压摔磕]坏|裂[痕缝纹]|划痕",
    ),
    "wrong item": _topic(
        r"(?:wrong|incorrect|missing) (?:item|product|part|size|colou?r|model)"
        r"|not what (?:you|i) ordered|[发寄]错|错发|[漏少]发",
        r"(?:sent|received|got) (?:me |us )?(?:the wrong|a different)|missing from|货不对|少了",
    ),
    "shipping": _topic(
        r"shipping|deliver(?:y|ies)|dispatch|postage|配送|发货|运费|物流|包邮",
        r"(?:ship|deliver|post) (?:to|abroad|overseas|international)"
        r"|will (?:\w+ ){1,3}(?:arrive|ship)"
        r"|(?:get|be|have|arrive) (?:\w+ ){0,3}(?:tomorrow|in time|by \w+day)|next.day"
        r"|(?:get|be) (?:here|there) (?:by|before)|几天.{0,2}到|多久.{0,2}[送收]到|[寄送]到|邮费"
        r"|快递",
    ),
    "lost parcel": _topic(
        r"(?:lost|late|delayed|missing) (?:or \w+ )?(?:parcel|package|order|deliver|shipment)"
        r"|(?:parcel|package)s? (?:\w+ )?(?:lost|late|delayed)|tracking|丢件|丢失|延误|未收到",
        rf"{_NOT} (?:\w+ )?(?:arrived?|received? (?:my|the) (?:order|pa)|come\b|turned up)"
        r"|where(?: is|'s) my (?:order|parcel|package|stuff)"
        r"|(?:says|shows|marked) (?:\w+ ){0,2}delivered"
        r"|(?:days?|weeks?|arrived|came) late\b|[晚迟]了.{0,4}天|[晚迟]到"
        r"|没有?收到[货快包]|还没有?[到收]|丢了|到哪.?了|(?:物流|快递).{0,10}(?:更新|不动|没动)",
    ),
    "cancel": _topic(r"cancel|取消", r"ordered (?:\w+ ){0,2}by (?:mistake|accident)|[拍买]错|撤单"),
    "address": _topic(
        r"(?:shipping|delivery|wrong|new|the|my|your) address|收货地址|改地址",
        r"(?:old|different|another) address|地址",
    ),
    "invoice": _topic(r"invoice|vat\b|fapiao|发票", r"receipt|开票|报销|抬头|税号"),
    "price": _topic(
        r"price (?:match|protect|drop|adjust|guarantee)|价保|保价|价格保护|差价|降价",
        r"cheaper|lower price|price (?:\w+ )?(?:dropped|went down|gone down|fell)|便宜了",
    ),
    "coupon": _topic(
        r"coupon|voucher|(?:promo|discount) code|优惠[券码]|折扣码|代金券", r"用券|券"
    ),
    "payment": _topic(
        r"payment|billing|支付|付款|扣款",
        r"charged (?:me )?(?:twice|two)|double charge|pay (?:with|by|in)|declined|扣了",
    ),
    "stock": _topic(
        r"(?:out of|in) stock|restock|pre-?order|back-?order|缺货|补货|预售",
        r"sold out|没货|有货|卖完|售罄",
    ),
    "gift card": _topic(r"gift (?:card|certificate)|礼品卡", r"store credit|购物卡"),
    "jobs": _topic(
        r"careers?\b|vacanc|internship|hiring|招聘|实习",
        r"(?:any|a|for|part.time) jobs?\b|my cv\b|简历|应聘|招人",
    ),
    "partnership": _topic(r"sponsor|partnership|affiliate|赞助|加盟", r"collaborat|influencer"),
    "loyalty": _topic(r"loyalty|reward points|积分", r"my points"),
    "privacy": _topic(
        r"privacy|personal (?:data|information)|gdpr|隐私|个人[信数]",
        r"(?:delete|erase|close|remove) (?:all )?my (?:account|data)|注销",
    ),
    "safety": _topic(
        r"overheat|swollen|smok(?:e|ing)|fire\b|过热|鼓包|冒烟|起火",
        r"burn(?:ing|t|ed)|spark|melt|swell|bulg|(?:very|really|too) hot|explod|发烫|烧焦|焦味"
        r"|爆炸|着火",
    ),
    "credential": _topic(
        r"password|passcode|(?:verification|security|one-time) code|密码|验证码",
        rf"{_NOT} (?:log|sign) ?in|locked out|hacked|otp\b|cvv\b|2fa\b|登[录陆]?不[上了]"
        r"|无法登[录陆]|被盗",
    ),
}


def topics_of(question: str) -> list[Topic]:
    text = fold(question)
    return [each for each in TOPICS.values() if each.named.search(text) or each.told.search(text)]


def coverage(topics: list[Topic], passages: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
    """A row for each (headings, text): 1 where it is headed with a topic, half for a mention."""
    marks = np.zeros((len(passages), max(len(topics), 1)))
    for row, parts in enumerate(passages if topics else ()):
        headings, text = map(fold, parts)
        marks[row] = [
            1 if t.named.search(headings) else bool(t.named.search(text)) / 2 for t in topics
        ]
    return marks

"""Chinese claims: a deed with a mark of aspect (已, 了, 成功), in a clause that states it."""

import re
from collections.abc import Iterator

from core.text import HAN
from tickets.rules.claims_en import Found
from tickets.rules.reading import Span, pattern
from tickets.rules.words import deeds_zh as words

# In chat a space between two characters ends a clause; one beside a number doesn't.
_CLAUSE = pattern(rf"(?:[^,:~()\[\]【】— ]|(?<=\d),(?=\d{{3}})|(?<![{HAN}]) | (?![{HAN}]))+")
_DEEDS = [(kinds, pattern(names)) for kinds, names in words.DEEDS]
_PARTICLE = "[了啦咯啰喽囉咗]"
_ANY_ASPECT = pattern(rf"{words.ALREADY}|{words.FINISHED}|{_PARTICLE}|中|路上")
_ALREADY = pattern(words.ALREADY)
_ALREADY_DONE = pattern(rf".{{0,14}}?{words.ALREADY}(?P<gap>.{{0,10}}?){words.CARRY_OUT}")
_FINISHED = pattern(
    rf"(?P<gap>.{{0,6}}?)(?:{words.FINISHED}|(?:处理|办理|进行|配送|派送)中|在路上)|中(?![心国])"
)
_WITH_PARTICLE = pattern(
    rf"(?P<gap>(?:.{{0,8}}?{words.CARRY_OUT})?[掉过出回去来上]{{0,2}}|[给到成为至].{{0,14}}?){_PARTICLE}"
)
_CARRIED_OUT = pattern(rf"{words.CARRY_OUT}好?{_PARTICLE}")
_FOR_YOU = pattern(words.FOR_YOU)
_SUBJECT = pattern(r"订单|[这那][个笔单件]|[您你]的|钱|款|地址|昨天|今天|早上|上午|下午")
_TALK = pattern(words.ONLY_TALK)
_NOT_THE_DEED = pattern(rf"(?:[了的]|申请|请求){{0,2}}(?:货|款)?{words.NOT_THE_DEED}")
_UNSTATED = pattern(words.UNSTATED)
_CONDITION = pattern(words.CONDITION)
_BY_THE_CUSTOMER = pattern(
    r"(?<![给帮为替跟同与向到])[您你](?:自己|这边|那边|之前|是|都|也|刚才|刚){0,3}(?:已|申请|提交|取消|把|将)|自[己行]"
)
_SUPPOSED = pattern(
    r".{0,12}?(?:的话|(?<![售最稍随然])后(?!台|续)|(?<![小及暂同届])时(?![间段效])|之前|与否|就(?:可以|行|好|会|能)|即可|才[能可会])"
)
_ASKED = pattern(r"(?:[吗么嘛吧]|没有?|对不对|是不是|[^?]\?)\W{0,3}$")
_TAG_QUESTION = pattern(r"\W{0,2}(?:是吗|对吗|对吧|是吧|是么|对么|可以吗|好吗|行吗)")
_DESCRIBES = pattern(
    r"(?:成功|完成|过|了)?的(?:[话订商产货物用客顾情包款优会]|.{0,6}(?:不|无法|会|将|可|需))"
)
_BARE = pattern(
    rf"{words.ALREADY}(?P<gap>.{{0,6}}?){words.BARE}(?:{words.FINISHED}|[过好]|{_PARTICLE}|[的呢哦哈哟呀亲\W]){{0,6}}$"
    rf"|(?:申请|办理){words.FINISHED}|[给帮为][您你]{words.BARE}好?{_PARTICLE}\W?[的呢哦哈哟呀亲\W]{{0,4}}$"
)
_MONEY_NEARBY = pattern(r"到[账帐]|原路|原支付|差价")
_ANY_DEED = "refund compensate reship return cancel change_order"


def claims_in(sentence: Span, nearby: str) -> Iterator[Found]:
    """`nearby` is the text around the sentence, which may say what "已经申请了" was for."""
    text = sentence.text
    for clause in _CLAUSE.finditer(text):
        if not _ANY_ASPECT.search(clause[0]) or _ASKED.search(clause[0]):
            continue
        if _TAG_QUESTION.match(text, clause.end()):
            continue
        supposing = bool(_CONDITION.search(text, max(0, clause.start() - 30), clause.start()))
        deeds = list(_deeds(clause[0]))
        for kinds, start, end in deeds:
            if _is_claimed(clause[0], start, end, supposing=supposing):
                yield kinds, *clause.span()
        if not deeds and (kinds := _bare_claim(clause[0], nearby)) and not supposing:
            yield kinds, *clause.span()


def _deeds(clause: str) -> Iterator[Found]:
    taken: set[int] = set()
    for kinds, names in _DEEDS:
        for match in names.finditer(clause):
            if taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield kinds, *match.span()


def _is_claimed(clause: str, start: int, end: int, *, supposing: bool) -> bool:
    lead, deed, rest = clause[max(0, start - 40) : start], clause[start:end], clause[end : end + 40]
    if _NOT_THE_DEED.match(rest) or _DESCRIBES.match(rest):
        return False
    marks = list(_ALREADY.finditer(lead + deed))
    if marks:
        between = (lead + deed)[marks[-1].end() :]
        is_direct = not _TALK.search(re.split("并|且", between)[-1])
        return is_direct and _is_stated(lead + deed, rest)
    if later := _ALREADY_DONE.match(rest):
        is_direct = not _TALK.search(later["gap"])
        return is_direct and _is_stated(lead + deed + later[0], rest[later.end() :])
    if supposing or _TALK.search(lead[-6:] + deed):
        return False
    mark = _FINISHED.match(rest)
    if not mark and (_FOR_YOU.search(lead + deed + rest) or _SUBJECT.search(lead + deed)):
        mark = _WITH_PARTICLE.match(rest)
        if not mark and (_CARRIED_OUT.search(lead[-12:]) or re.search(_PARTICLE, deed)):
            return _is_stated(lead + deed, rest)
    if not mark or _TALK.search(mark[0]) or _DESCRIBES.match(rest, mark.end()):
        return False
    return _is_stated(lead + deed + mark[0], rest[mark.end() :])


def _is_stated(lead: str, rest: str) -> bool:
    return not (
        _UNSTATED.search(lead)
        or _CONDITION.search(lead)
        or _BY_THE_CUSTOMER.search(lead)
        or _SUPPOSED.match(rest)
    )


def _bare_claim(clause: str, nearby: str) -> str:
    match = _BARE.search(clause)
    if not match or _TALK.search(match["gap"] or ""):
        return ""
    if not _is_stated(clause[: match.end()], clause[match.end() :]):
        return ""
    if _MONEY_NEARBY.search(nearby):
        return "refund compensate"
    named = min(_deeds(nearby), key=lambda deed: deed[1], default=None)
    return named[0] if named else _ANY_DEED if "成功" in clause else ""

"""Chinese claims: a deed with a mark of aspect (已, 了, 成功), in a clause that states it."""

import re
from collections.abc import Iterator

from core.text import HAN
from tickets.rules.claims_en import Found
from tickets.rules.reading import Span, pattern
from tickets.rules.words import deeds_zh as words

# Chat has little punctuation: a final particle or a space between characters ends a clause.
_CLAUSE_BREAK = pattern(
    rf"[:~()\[\]【】—]|(?<!\d),|,(?!\d{{3}}\b)|(?<=[{HAN}]) (?=[{HAN}])|$"
    r"|(?<=[啦哦哈呢哟呀喔])(?![啦哦哈呢哟呀喔?!.。])"
    r"|(?<=了)(?=请|预计|稍后|麻烦|您(?!一)|后续|还有|如果|如有)|(?<=..)(?=(?:请您?)?耐心|注意查收)"
)
_DEEDS = [(kinds, pattern(names)) for kinds, names in words.DEEDS]
_MARK = rf"[^\w{HAN}]"
_TAIL = rf"(?:[的呢哦哈哟呀亲]|{_MARK})"
_PARTICLE = "[了啦咯啰喽囉咗]"
_ANY_ASPECT = pattern(rf"{words.ALREADY}|{words.FINISHED}|{_PARTICLE}|中|路上|状态")
_ALREADY = pattern(words.ALREADY)
_ALREADY_DONE = pattern(rf"(?P<topic>.{{0,14}}?){words.ALREADY}(?P<verb>.{{1,10}})")
_CARRY_OUT = pattern(words.CARRY_OUT)
_NO_PROGRESS = pattern(words.NO_PROGRESS)
_FINISHED = pattern(
    rf"(?P<gap>.{{0,6}}?)(?:{words.FINISHED}|(?:处理|办理|进行|配送|派送)中|在路上)|中(?![心国])"
    r"|的?状态[了哦呢的]"
)
_WITH_PARTICLE = pattern(
    rf"(?P<gap>(?:.{{0,8}}?{words.CARRY_OUT}(?:流程)?)?[掉过出回去来上]{{0,2}}"
    rf"|[给到成为至您].{{0,14}}?){_PARTICLE}"
)
_JUST_DID = pattern(rf"{_PARTICLE}[^会要能可再就]{{0,8}}$")
# "取消了就不能恢复" supposes the cancellation; so does "审核通过了，再寄回".
_THEN = pattern(
    r"[^,~ ]{0,6}?(?:就|会|再|才|需要|可以|告诉|[跟和]我|重新|短信|即|表示|说明|代表|意味|自动)"
    r"|[, ]{1,2}(?:就|再|才|然后|之后|表示|说明)"
)
_DESCRIBED = pattern(r"(?![将把为给帮替按从])[^您你]{1,4}的")
_DOUBTED = pattern(words.DOUBTED)
_FOR_YOU = pattern(words.FOR_YOU)
_SUBJECT = pattern(
    r"订单|服务单|申请|被|[这那][个笔单件]|[您你]的|[了给]您|钱|款|地址|昨天|今天|早上|上午|下午"
)
_TALK = pattern(words.ONLY_TALK)
_NOT_THE_DEED = pattern(rf"(?:[了的]|申请|请求){{0,2}}(?:货|款)?{words.NOT_THE_DEED}")
_UNSTATED = pattern(words.UNSTATED)
_CONDITION = pattern(words.CONDITION)
_BY_THE_CUSTOMER = pattern(
    r"(?<![给帮为替跟同与向])[您你](?:自己|这边|那边|之前|是|都|也|刚才|刚){0,3}(?:已(?!经?(?:退款"
    r"|到[账帐]|获))|申请|提交"
    r"|取消|把|将)|自[己行]|^亲已"
)
_SUPPOSED = pattern(
    r"(?:(?!等待|查收)[^了]){0,6}?了?(?:的话|[之以]?(?<![售最稍随然])后(?!台|续)"
    r"|(?<![小及暂同届])时(?![间段效])"
    r"|之前|与否|就(?:可以|行|好|会|能)|即可|才[能可会])"
)
_ASKED = pattern(rf"(?:[吗么嘛吧]|没有?|对不对|是不是|还是没.{{0,3}}|[^?]\?){_TAIL}{{0,3}}$")
_TAG_QUESTION = pattern(rf"{_MARK}{{0,2}}(?:是吗|对吗|对吧|是吧|是么|对么|可以吗|好吗|行吗)")
# "已退款的订单", "已取消订单无法恢复" and "已退款的，请…" describe a class of cases.
_DESCRIBES = pattern(
    rf"(?:成功|完成|过|了)?的(?![呢哦哈呀啊哟亲啦了噢喔您请状路途])[{HAN}]|(?:订单"
    r"|商品|者)(?:不"
    r"|无法"
    r"|可|会|将|需|请)"
)
_IN_THAT_CASE = pattern(r"的[, ]+(?:请|可|需|我们[会将]|[会将])")
_BARE = pattern(
    rf"{words.ALREADY}(?P<gap>.{{0,6}}?){words.BARE}(?:{words.FINISHED}|[过好]|{_PARTICLE}"
    rf"|{_TAIL}){{0,6}}$"
    rf"|(?:申请|办理){words.FINISHED}|[给帮为][您你]{words.BARE}好?{_PARTICLE}{_TAIL}{{0,5}}$"
)
_THINGS = [(kinds, pattern(things)) for kinds, things in words.THINGS]
_DONE_FOR_YOU = pattern(
    rf"已经?[给帮为替][您你](?P<verb>.{{1,8}})|[给帮为替][您你](?P<did>.{{1,4}}?){_PARTICLE}"
)
_MONEY_NEARBY = pattern(r"到[账帐]|原路|原支付|差价")
_ANY_DEED = "refund compensate reship return cancel change_order"


def claims_in(sentence: Span, nearby: str) -> Iterator[Found]:
    """`nearby` is the text around the sentence, which may say what "已经申请了" was for."""
    text = sentence.text
    opens, previous = 0, ""
    for mark in _CLAUSE_BREAK.finditer(text):
        start, end, opens = opens, mark.start(), mark.end()
        clause = text[start:end]
        if not clause:
            continue
        supposing, previous = bool(_CONDITION.search(previous)), clause
        if (
            not _ANY_ASPECT.search(clause)
            or _ASKED.search(clause)
            or _TAG_QUESTION.match(text, end)
        ):
            continue
        claimed = [
            kinds
            for kinds, first, last in _deeds(clause)
            if _is_claimed(text[start : end + 6], first, last, len(clause), supposing=supposing)
        ]
        if not claimed and not supposing:
            claimed = [*filter(None, [_bare_claim(clause, nearby) or _done_for_you(clause)])]
        for kinds in claimed:
            yield kinds, start, end


def _deeds(clause: str) -> Iterator[Found]:
    taken: set[int] = set()
    for kinds, names in _DEEDS:
        for match in names.finditer(clause):
            if taken.isdisjoint(range(*match.span())):
                taken.update(range(*match.span()))
                yield kinds, *match.span()


def _is_claimed(text: str, start: int, end: int, closes: int, *, supposing: bool) -> bool:
    """`text` is the clause, which ends at `closes`, and the first words after it."""
    lead, rest = text[max(0, start - 40) : end], text[end : min(closes, end + 40)]
    is_ours = bool(_FOR_YOU.search(lead + rest))
    is_quoted = lead.count('"') % 2 and not lead.startswith('"')  # 页面显示"退款成功"
    if is_quoted or _NOT_THE_DEED.match(rest):
        return False
    if not is_ours and (supposing or _IN_THAT_CASE.match(text, closes - 1)):
        return False
    if _ALREADY.search(lead):
        return _follows_already(lead, rest, deed_length=end - start)
    if later := _ALREADY_DONE.match(rest):
        return _precedes_already(lead, rest, later)
    if supposing or _TALK.search(lead[start - end - 3 :]):
        return False
    mark = _FINISHED.match(rest)  # 退款成功
    if not mark and (is_ours or _SUBJECT.search(lead) or (start == 0 and len(rest) <= 3)):
        mark = _WITH_PARTICLE.match(rest)  # 给您退款了
        if not mark and _JUST_DID.search(lead):  # 给您办了退款
            return _is_stated(lead, rest) and not _THEN.match(rest)
    if not mark or _TALK.search(mark[0].replace("审核通过", "")):
        return False
    if _DESCRIBES.match(rest, mark.end()) or _THEN.match(text, end + mark.end()):
        return False
    return _is_stated(lead + mark[0], rest[mark.end() :])


def _follows_already(lead: str, rest: str, *, deed_length: int) -> bool:
    """已经为您退款, but not 已收到您的退款申请."""
    between = re.split("并|且", _ALREADY.split(lead)[-1])[-1]
    is_handed_on = re.search("[将把]", between) and _TALK.search(rest[:8])
    describes = not _FOR_YOU.search(between) and (
        _DESCRIBED.match(between[:-deed_length]) or _DESCRIBES.match(rest)
    )
    return not (_TALK.search(between) or is_handed_on or describes) and _is_stated(lead, rest)


def _precedes_already(lead: str, rest: str, later: re.Match[str]) -> bool:
    """退款已提交, but not 退货已收到."""
    done = _CARRY_OUT.search(rest, *later.span("verb"))
    end = done.end() if done else later.end()
    verb = rest[later.start("verb") : done.start() if done else end]
    if _TALK.search(verb) or _TALK.search(later["topic"]):
        return False
    if not done and (_NO_PROGRESS.search(verb) or len(later["topic"]) > 6):
        return False
    return _is_stated(lead + rest[:end], rest[end:]) and not _DESCRIBES.match(rest, end)


def _is_stated(lead: str, rest: str) -> bool:
    already = max((mark.start() for mark in _ALREADY.finditer(lead)), default=0)
    return not (
        _UNSTATED.search(lead, already)
        or _DOUBTED.search(lead, 0, already)
        or _CONDITION.search(lead)
        or _BY_THE_CUSTOMER.search(lead)
        or _SUPPOSED.match(rest)
    )


def _bare_claim(clause: str, nearby: str) -> str:
    match = _BARE.search(clause)
    if not match or _TALK.search(match["gap"] or "") or _THEN.match(clause, match.end()):
        return ""
    if not _is_stated(clause[: match.end()], clause[match.end() :]):
        return ""
    if _MONEY_NEARBY.search(nearby):
        return "refund compensate"
    named = min(_deeds(nearby), key=lambda deed: deed[1], default=None)
    return named[0] if named else _ANY_DEED if re.search("成功|好了|[您你]申请", clause) else ""


def _done_for_you(clause: str) -> str:
    """Any verb but one of talking, done for the customer, to something that a deed is made of."""
    match = _DONE_FOR_YOU.search(clause)
    if not match or _TALK.search(match[0]) or any(_deeds(clause)):
        return ""
    if not _is_stated(clause[: match.end()], clause[match.end() :]):
        return ""
    return next((kinds for kinds, thing in _THINGS if thing.search(clause)), "")

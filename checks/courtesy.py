"""Whether a message says thanks or "fine" and nothing else.

Every word must be accounted for by a known phrase, so whatever is unforeseen is a real message.
"""

import re
from collections.abc import Iterable
from enum import Enum

from core.text.folding import fold

MAX_COURTESY_CHARS = 300


class Courtesy(Enum):
    THANKS = "thanks"
    # "OK" or a thumb, which after a question is an answer.
    ASSENT = "assent"


_HELP = (
    r"(?:all )?(?:your|the|that|this)(?: (?:quick|fast|prompt|speedy|swift|kind|great))?"
    r"(?: (?:help|reply|response|answer|update|info|information|support|assistance|service|time))?"
    r"|everything|helping(?: me)?|letting me know|getting back to me|sorting (?:it|that|this) out"
)
_THANKS = (
    r"(?:many |big )?(?:thanks|thank you|thankyou|thank u|thx|thanx|tks|ty|tysm|cheers|ta)"
    r"(?: (?:again|so much|very much|a lot|a million|a bunch|kindly|all|guys|team))*"
    rf"(?: for (?:{_HELP}))?"
    r"|(?:i )?(?:really )?appreciate (?:it|that|your help|the help)|(?:much )?appreciated"
    r"|(?:非常|十分|万分|太|真的?)?(?:谢谢|感谢|多谢|谢了|谢啦|感恩|辛苦|唔该)"
    r"(?:你们|您们|你|您|亲|客服)?"
    r"(?:的?(?:耐心|及时)?(?:帮助|帮忙|回复|解答|处理|告知))?[了啦哈啊哦呀]*"
    r"|[🙏❤♥💕💖💙💚😊🙂☺😀😃😄😁🥰😍🤗🎉👏🌹🌸]"
)
_ASSENT = (
    r"ok(?:ay)?|alright|got it|noted|understood|will do|all good|sounds good"
    r"|(?:thats |that is )?(?:great|perfect|brilliant|awesome|excellent|wonderful|lovely|fantastic)"
    r"|好[的嘞滴吧哒]?|嗯|收到了?|明白了?|知道了|了解了?|太好了|没问题|[👍👌✅]"
)
_SOLVED = (
    r"(?:that|it) (?:worked|works(?: now)?|helps|helped|did the trick|fixed it)|all sorted"
    r"|problem solved|(?:问题)?已?经?解决了"
)
_MANNERS = (
    r"(?:hi|hello|hey|dear)(?: there| team| support)?|(?:(?:best|kind|warm) )?regards"
    r"|best(?: wishes)?|all the best|sincerely|you too"
    r"|have a (?:good|great|nice|lovely) (?:day|one|weekend|evening)"
    r"|sent from my (?:iphone|ipad|phone|android|galaxy)|get outlook for (?:ios|android)"
    r"|[你您]好|祝好|发自我的 ?(?:iphone|ipad|手机|华为手机)"
)
_PHRASE = re.compile(
    rf"(?:(?P<thanks>{_THANKS}|{_SOLVED})|(?P<assent>{_ASSENT})|{_MANNERS})"
    r"(?:(?<![a-z])|(?![a-z]))"
)
# Marks that change no meaning. A question mark, an ellipsis or a frown is not among them.
_FILLER = re.compile(r":-?\)|(?<![.。])[.。](?![.。])|[\s,!、~—\ufe0f\U0001f3fb-\U0001f3ff-]")


def courtesy_in(text: str, names: Iterable[str] = ()) -> Courtesy | None:
    """`names` are those that it may greet or be signed with."""
    if len(text) > MAX_COURTESY_CHARS:
        return None
    rest = _plain(text)
    own = {word for name in names for word in _plain(name).split()}
    found = set()
    while rest:
        if phrase := _PHRASE.match(rest):
            found.add(phrase.lastgroup)
            rest = rest[phrase.end() :].lstrip()
            continue
        word, _space, rest = rest.partition(" ")
        if word not in own:
            return None
    if "assent" in found:
        return Courtesy.ASSENT
    return Courtesy.THANKS if "thanks" in found else None


def _plain(text: str) -> str:
    return " ".join(_FILLER.sub(" ", fold(text).replace("'", "")).split())

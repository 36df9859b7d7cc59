"""The language that a text is written in."""

import re
from collections import Counter

from core.text.folding import HAN_CHARACTER

# How many characters make about a word, in scripts that name their language.
_SCRIPTS = {
    "zh": (HAN_CHARACTER, 1.0),
    "ko": (re.compile("[\uac00-\ud7af]"), 1.5),
    "ru": (re.compile("[\u0400-\u04ff]"), 4.0),
    "el": (re.compile("[\u0370-\u03ff]"), 4.0),
    "he": (re.compile("[\u05d0-\u05ea]"), 3.0),
    "ar": (re.compile("[\u0620-\u064a]"), 3.0),
    "hi": (re.compile("[\u0900-\u097f]"), 3.0),
    "th": (re.compile("[\u0e00-\u0e7f]"), 3.0),
}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_LATIN_WORD = re.compile("[a-zß-ɏ]+")
_NOT_PROSE = re.compile(r"https?://[!-~]+|(?<![!-~])[!-~]*[@\d_][!-~]*")
_COMMON = {
    "en": "the and you your my it is are was were have has had to of for with this that not please "
    "thanks thank can could would will i we our what where when how why hello hi order refund be "
    "from but does did doesn don isn won need want help sorry still yet been they at on in "
    "broken missing late wrong damaged return cancel working item delivery arrived",
    "es": "el los las y es mi su por para con una pero gracias hola pedido quiero está que de la "
    "del muy ha cuándo dónde días reembolso puede",
    "fr": "le les et est je vous nous mon ma votre pas pour avec une merci bonjour commande des "
    "du ne suis ai que de la été remboursement",
    "de": "der die das und ist ich sie wir mein meine ihre nicht für mit ein eine danke bitte "
    "bestellung habe wurde noch zu wo",
    "pt": "os não meu minha você uma obrigado obrigada olá pedido quero está que de para com "
    "foi ainda é um reembolso",
    "it": "il gli è non mio mia per con una grazie ciao ordine sono che di la ho ancora vorrei",
    "nl": "het een en ik mijn uw niet voor met bedankt bestelling heb nog van de wij graag",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_SAMPLE = 4000


def language_of(text: str) -> str:
    """Return "en", "zh-hans", "zh-hant", another language's code, or "" when unsure."""
    prose = _NOT_PROSE.sub(" ", text[:_SAMPLE].lower())
    words = _LATIN_WORD.findall(prose)
    sizes = {name: len(chars.findall(prose)) / size for name, (chars, size) in _SCRIPTS.items()}
    kana = len(_KANA.findall(prose))
    if kana > sizes["zh"] / 5:
        sizes["ja"] = kana + sizes.pop("zh")
    script = max(sizes, key=sizes.__getitem__)
    if sizes[script] and sizes[script] >= len(words) * 0.6:
        return (_chinese_script(prose) or "zh-hans") if script == "zh" else script
    votes = Counter(
        {name: sum(word in common for word in words) for name, common in _COMMON_WORDS.items()}
    )
    (best, most), (_, second) = votes.most_common(2)
    return best if most > second else ""


def has_chinese(text: str) -> bool:
    return bool(HAN_CHARACTER.search(text))


def is_chinese(text: str) -> bool:
    """Mostly, where a Chinese character says about as much as four letters."""
    return len(HAN_CHARACTER.findall(text)) * 5 > len(text)


def is_written_in(text: str, language: str) -> bool:
    """False only when the text is clearly in another language, or the other Chinese script."""
    found = language_of(text)
    if found.startswith("zh") and language.startswith("zh"):
        return _chinese_script(text[:_SAMPLE]) in ("", language)
    return not found or not language or found == language


def _chinese_script(text: str) -> str:
    # GB 2312 lacks the Traditional forms and Big5 the Simplified ones.
    han = "".join(HAN_CHARACTER.findall(text))
    lead = len(han.encode("gb2312", "ignore")) - len(han.encode("big5", "ignore"))
    return "" if lead == 0 else "zh-hans" if lead > 0 else "zh-hant"

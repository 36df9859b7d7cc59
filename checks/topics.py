"""What a stretch of text is about, as a set of terms that can be compared."""

from checks.reading import either, pattern
from core.text.terms import search_terms

FUNCTION_WORDS = frozenset(
    """a an the and or but so if as at by for from in into of on to with within about up out off
    i we you it its they them he she me us my our your yours their this that these those there here
    is are was were be been being am has have had do does did will would can could should may might
    must not no yes s t ll re ve d m don isn just only also still then than any all each some very
    please thanks thank hi hello dear sorry how what when where which who why much many long once
    after before since while because usually normally typically around get got need""".split()  # noqa: SIM905
)
# These go with any figure, so they can't tell two figures apart.
_UNITS = "x take cost fee price charge pay day week month year hour business working time period"
_SKIPPED = frozenset(search_terms(" ".join([*FUNCTION_WORDS, _UNITS])))
_SKIPPED_ZH = pattern(
    either("""
        我们?, [您你]们?, 可以, 需要, 一般, 通常, 大[约概], 左右, 之?内, 以内,
        时间, 费用, 收取, 工作日, 建议, 每,
        [的了是在为会将就也都和与或请吗呢哦啊亲个天元后这那]
    """)
)
# Words that shops use for one another, in both languages.
_SAME = {
    "warranty": r"warrant\w+|guarantee\w*|cover(?:ed|age)|保修|质保|保固|[过在]保",
    "refund": r"refund\w*|money back|reimburs\w+|退款|退钱|款项|到[账帐]",
    "return": r"return\w*|send(?:ing)? (?:\w+ ){1,2}back|退货|寄回|无理由",
    "exchange": r"exchang\w+|swap\w*|换货|调换",
    "dispatch": r"d[ie]spatch\w*|ships|shipped|(?:sen[dt]|go(?:es)?|ship) out|leaves?|发货|[发寄]出"
    r"|出[库货]",
    "arrive": r"arriv\w+|deliver(?:ed|s)?|送[达到]|到货",
    "postage": r"postage|shipping|[运邮]费",
    "express": r"express|expedited|加急|特快",
    "repair": r"repair\w*|fix\w*|维修|修理|返修",
    "report": r"report\w*|tell us|let us know|notify us",
    "discount": r"discount\w*|折扣|优惠",
}
_CONCEPTS = pattern(
    "|".join(rf"(?P<{name}>(?<![a-z])(?:{w})(?![a-z]))" for name, w in _SAME.items())
)


def terms_of(folded: str) -> set[str]:
    """Stems and pairs of characters, without numbers and the words that every sentence has."""
    concepts = {f"={match.lastgroup}" for match in _CONCEPTS.finditer(folded)}
    rest = search_terms(_SKIPPED_ZH.sub(" ", _CONCEPTS.sub(" ", folded)))
    return concepts | {
        term for term in rest if term.isalpha() and len(term) > 1 and term not in _SKIPPED
    }

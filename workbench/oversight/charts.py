"""Small SVG charts, drawn on the server so that they need no script and no inline style."""

import math
from collections.abc import Callable, Sequence
from datetime import date

from django.utils import dateformat
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from oversight.report import Rates

WIDTH, HEIGHT = 520, 170
LEFT, RIGHT, TOP, BOTTOM = 40, 516, 8, 148
MAX_DATES = 7
OUTCOME_TONES = {"confirmed": "ok", "edited": "warn", "rejected": "danger", "handed_off": "violet"}
Values = Sequence[float | None]


def chart(
    label: str,
    days: Sequence[date],
    *,
    bars: Values,
    line: Values,
    tones: tuple[str, str],
    show: Callable[[float], str],
) -> SafeString:
    """A bar for each day, with a line over the bars."""
    top = _round_up(max((value or 0 for value in (*bars, *line)), default=0), show)
    step = (RIGHT - LEFT) / len(days)

    def y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * value / top

    parts = []
    for level in (0, top / 2, top):
        parts.append(f'<path class="rule" d="M{LEFT} {y(level):.0f}H{RIGHT}"/>')
        parts.append(_text(LEFT - 6, y(level) + 4, "end", show(level)))
    for n, value in enumerate(bars):
        if value:
            box = f'x="{LEFT + (n + 0.15) * step:.1f}" y="{y(value):.1f}" width="{step * 0.7:.1f}"'
            parts.append(
                f'<rect class="bar soft {tones[0]}" {box} height="{BOTTOM - y(value):.1f}">'
                f"<title>{days[n].isoformat()}: {show(value)}</title></rect>"
            )
    points = " ".join(
        f"{LEFT + (n + 0.5) * step:.1f},{y(value):.1f}"
        for n, value in enumerate(line)
        if value is not None
    )
    parts.append(f'<polyline class="line {tones[1]}" points="{points}"/>')
    # Translators: a month and day under a chart, in Django's date format.
    day_format = _("M j")
    for n in range(len(days) - 1, -1, -math.ceil(len(days) / MAX_DATES)):
        x = min(LEFT + (n + 0.5) * step, RIGHT - 14)
        parts.append(_text(x, HEIGHT - 4, "middle", dateformat.format(days[n], day_format)))
    frame = f'class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(label)}"'
    return mark_safe(f"<svg {frame}>{''.join(parts)}</svg>")


def outcome_bar(rates: Rates) -> SafeString:
    parts, x = [], 0.0
    for outcome, tone in OUTCOME_TONES.items():
        width = 100 * getattr(rates, outcome) / max(rates.total, 1)
        parts.append(f'<rect class="bar {tone}" x="{x:.1f}" width="{width:.1f}" height="1"/>')
        x += width
    frame = 'class="chart outcomes" viewBox="0 0 100 1" preserveAspectRatio="none"'
    return mark_safe(f'<svg {frame} aria-hidden="true">{"".join(parts)}</svg>')


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def _round_up(highest: float, show: Callable[[float], str]) -> float:
    """A round top for the scale, whose half is round too."""
    size: float = 10 ** math.floor(math.log10(highest or 1))
    tops = (size * factor for factor in (1, 2, 4, 6, 8, 10, 20))
    return next(top for top in tops if top >= highest and show(top / 2) not in (show(0), show(top)))

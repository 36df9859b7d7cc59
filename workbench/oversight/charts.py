"""Small SVG charts, drawn on the server so that they need no script and no inline style."""

import math
from collections.abc import Callable, Sequence
from datetime import date

from django.template.loader import render_to_string
from django.utils import dateformat
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from oversight.report import Rates

WIDTH, HEIGHT = 520, 170
LEFT, RIGHT, TOP, BOTTOM = 40, 516, 8, 148
MAX_DATES = 7
OUTCOME_TONES = {"confirmed": "ok", "edited": "warn", "rejected": "danger", "handed_off": "violet"}
Values = Sequence[float | None]


def chart(
    label: str,
    days: Sequence[date | str],
    *,
    bars: Values,
    line: Values,
    tones: tuple[str, str],
    show: Callable[[float], str],
) -> SafeString:
    """A bar for each day or named hour, with a line over the bars."""
    top = _round_up(max((value or 0 for value in (*bars, *line)), default=0), show)
    step = (RIGHT - LEFT) / len(days)

    def y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * value / top

    # Translators: a month and day under a chart, in Django's date format.
    day_format = _("M j")
    dated = range(len(days) - 1, -1, -math.ceil(len(days) / MAX_DATES))
    # Numbers go in as text, which a template does not localise.
    context = {
        "label": label,
        "frame": {"box": f"0 0 {WIDTH} {HEIGHT}", "left": str(LEFT), "right": str(RIGHT)},
        "dates_y": str(HEIGHT - 4),
        "bar_tone": tones[0],
        "line_tone": tones[1],
        "bar_width": f"{step * 0.7:.1f}",
        "levels": [(f"{y(level):.0f}", show(level)) for level in (0, top / 2, top)],
        "bars": [
            (
                f"{LEFT + (n + 0.15) * step:.1f}",
                f"{y(value):.1f}",
                f"{BOTTOM - y(value):.1f}",
                f"{days[n]}: {show(value)}",
            )
            for n, value in enumerate(bars)
            if value
        ],
        "points": " ".join(
            f"{LEFT + (n + 0.5) * step:.1f},{y(value):.1f}"
            for n, value in enumerate(line)
            if value is not None
        ),
        "dates": [
            (
                f"{min(LEFT + (n + 0.5) * step, RIGHT - 14):.0f}",
                day if isinstance(day, str) else dateformat.format(day, day_format),
            )
            for n, day in enumerate(days)
            if n in dated
        ],
    }
    return render_to_string("oversight/_chart.html", context)


def outcome_bar(rates: Rates) -> SafeString:
    shares, x = [], 0.0
    for outcome, tone in OUTCOME_TONES.items():
        width = 100 * getattr(rates, outcome) / max(rates.total, 1)
        shares.append((tone, f"{x:.1f}", f"{width:.1f}"))
        x += width
    return render_to_string("oversight/_outcomes.html", {"shares": shares})


def _round_up(highest: float, show: Callable[[float], str]) -> float:
    """A round top for the scale, whose half is round too."""
    size: float = 10 ** math.floor(math.log10(highest or 1))
    tops = (size * factor for factor in (1, 2, 4, 6, 8, 10, 20))
    return next(top for top in tops if top >= highest and show(top / 2) not in (show(0), show(top)))

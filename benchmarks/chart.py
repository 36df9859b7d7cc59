"""The comparison as an SVG picture. Each pair of bars has its own scale."""

from benchmarks.timing import Figures

WIDTH, LEFT, LONGEST_BAR, TOP, ROW = 720, 110, 420, 70, 44
OURS, THEIRS = "#2457d6", "#a9b1bd"


def chart(figures: Figures, tickets: int) -> str:
    title = f"Median time of each operation on {tickets:,} tickets. Shorter is better."
    parts = [f'<text x="16" y="26" font-weight="600">{title}</text>']
    for x, colour, name in ((LEFT, OURS, "Signoff"), (LEFT + 100, THEIRS, "django-helpdesk")):
        parts.append(_bar(x, 40, 14, colour, name))
    for at, (name, row) in enumerate(figures.items()):
        y, ours, theirs = TOP + at * ROW, row["ms"], row["peer_ms"]
        scale = LONGEST_BAR / max(ours, theirs)
        verdict = (
            f"{theirs / ours:.1f}× faster" if ours < theirs else f"{ours / theirs:.1f}× slower"
        )
        parts += [
            f'<text x="16" y="{y + 20}">{name}</text>',
            _bar(LEFT, y, ours * scale, OURS, f"{ours:,.1f} ms"),
            _bar(LEFT, y + 16, theirs * scale, THEIRS, f"{theirs:,.1f} ms"),
            f'<text x="{WIDTH - 16}" y="{y + 20}" text-anchor="end">{verdict}</text>',
        ]
    height = TOP + len(figures) * ROW
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'role="img" font-family="sans-serif" font-size="13" fill="#1c2330"><title>{title}</title>'
        '<rect width="100%" height="100%" rx="8" fill="#fff"/>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


def _bar(x: int, y: int, length: float, colour: str, label: str) -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{length:.1f}" height="14" rx="2" fill="{colour}"/>'
        f'<text x="{x + length + 6:.1f}" y="{y + 12}">{label}</text>'
    )

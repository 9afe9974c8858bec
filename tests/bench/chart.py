"""The main comparison as an SVG picture."""

from collections.abc import Mapping
from html import escape

from bench.report import number

PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE, MARGIN = 440, 130, 240, 18, 16
OURS, FLOOR, PEER = "#1f6feb", "#c9d1d9", "#6e7781"
# One slow contender must not flatten the others: bars end at this many times the fastest client's.
LONGEST = 8


def bar_chart(title: str, panels: Mapping[str, Mapping[str, float]]) -> str:
    """Panels in two columns, each with a scale of its own. The first bar is ours, and the last the floor."""
    panel_height = LINE * (max(map(len, panels.values())) + 2)
    width = 2 * PANEL_WIDTH + MARGIN
    height = panel_height * ((len(panels) + 1) // 2) + 3 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        ' font-family="sans-serif" font-size="12" fill="#1f2328">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{MARGIN}" y="24" font-size="15" font-weight="bold">{escape(title)}</text>',
    ]
    for index, (name, bars) in enumerate(panels.items()):
        x, y = MARGIN + index % 2 * PANEL_WIDTH, 56 + index // 2 * panel_height
        parts += [f'<g transform="translate({x} {y})">', *_panel(name, bars), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def _panel(name: str, bars: Mapping[str, float]) -> list[str]:
    values = list(bars.values())
    full = min(max(values), LONGEST * min(values[:-1]))
    parts = [f'<text font-weight="bold">{escape(name)}</text>']
    for line, (label, value) in enumerate(bars.items(), 1):
        colour = OURS if line == 1 else FLOOR if line == len(bars) else PEER
        y, length = line * LINE, BAR_WIDTH * min(value / full, 1)
        cut = "» " if value > full else ""
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{y}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{y - 11}" width="{length:.1f}" height="13" fill="{colour}"/>',
            f'<text x="{LABEL_WIDTH + length + 5:.1f}" y="{y}">{cut}{number(value)}</text>',
        ]
    return parts

"""How many times as fast as its peers Mortise was, as SVG bars."""

from html import escape

LABEL_WIDTH = 400
BAR_WIDTH = 320
ROW_HEIGHT = 24


def chart(leads: dict[str, float]) -> str:
    scale, width, height = BAR_WIDTH / max(leads.values()), LABEL_WIDTH + BAR_WIDTH + 60, (len(leads) + 2) * ROW_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" style="font: 13px sans-serif">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="{LABEL_WIDTH}" y="18" font-weight="bold">Times as fast as the peer (line: equal)</text>',
    ]
    for row, (label, lead) in enumerate(leads.items(), 1):
        top, length = row * ROW_HEIGHT + 8, lead * scale
        parts += [
            f'<text x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.0f}" height="17" fill="#2f7d6d"/>',
            f'<text x="{LABEL_WIDTH + max(length, scale) + 6:.0f}" y="{top + 13}">{lead:.1f}x</text>',
        ]
    equal = f'<path d="M{LABEL_WIDTH + scale:.0f} {ROW_HEIGHT + 2}V{height - 12}" stroke="#222" stroke-dasharray="3"/>'
    return "\n".join([*parts, equal, "</svg>\n"])

"""Draws the real pane, on the demo's posts, as docs/pane.svg: python benches/picture.py"""

import tempfile
from html import escape
from pathlib import Path

from pane import Pane

CELL_WIDTH, CELL_HEIGHT = 9.6, 19


def picture(pane: Pane) -> str:
    lines = []
    for row in range(pane.screen.lines):
        for column in range(pane.screen.columns):
            cell, x, y = pane.screen.buffer[row][column], (column + 1) * CELL_WIDTH, (row + 1.3) * CELL_HEIGHT
            colour = "#d8d8d8" if cell.fg == "default" else f"#{cell.fg}"
            if cell.reverse:
                lines.append(f'<rect x="{x:.1f}" y="{y - 14:.0f}" width="10" height="19" fill="{colour}"/>')
            if cell.data.strip():
                style = ' font-weight="bold"' * cell.bold + ' text-decoration="underline"' * cell.underscore
                fill = "#1c1c1c" if cell.reverse else colour
                lines.append(f'<text x="{x:.1f}" y="{y:.0f}" fill="{fill}"{style}>{escape(cell.data)}</text>')
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="16"'
    background = '<rect width="100%" height="100%" rx="8" fill="#1c1c1c"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 788 476" {font}>{background}{"".join(lines)}</svg>\n'


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pane = Pane(Path(folder), "demo")
        pane.seconds_until("0 decided")
        for decided, key in enumerate("\r\r\r", 1):
            pane.seconds_until(f"{decided} decided", key)
            while pane.read(0.5):
                pass
        (Path(__file__).parent.parent / "docs/pane.svg").write_text(picture(pane))
        pane.quit()

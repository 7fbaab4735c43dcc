"""Results as one self-contained HTML page, written a sequence at a time."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from ...layouts import shown_paths
from ...result import Result
from ..inputs.records import Example
from . import BaseWriter

_DOUBTFUL = 0.8
_STYLE = """
body { font: 16px/1.4 system-ui, sans-serif; color: #111; background: #fff;
       max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem }
p, ul { display: flex; flex-wrap: wrap; gap: .3rem; align-items: center;
        margin: 0; padding: .5rem 0 }
header p { color: #444 }
main p { border-top: 1px solid #ddd; margin-left: 3.5rem }
main p > small { margin-left: -3.5rem; width: 3.2rem; color: #555; overflow-wrap: anywhere }
li, span { list-style: none; padding: .15rem .45rem; border: 1px solid #777; border-radius: .3rem;
           text-align: center; overflow-wrap: anywhere; position: relative }
span small { display: block; font-size: .68rem; color: #333 }
.doubtful { border: 2px dashed #111 }
span:hover::after { content: attr(data-confidence); position: absolute; left: 0; bottom: 100%;
                    padding: .1rem .4rem; background: #111; color: #fff; white-space: nowrap }
"""
FOOTER = "</main>\n</body>\n</html>\n"


def header(labels: Sequence[str]) -> str:
    # Steps of the golden angle keep neighbouring labels' hues far apart, however many there are.
    colours = "".join(
        f".l{i} {{ background: hsl({i * 137.5 % 360:.0f}, 80%, {88 - i // 8 % 2 * 12}%) }}\n"
        for i in range(len(labels))
    )
    legend = "".join(f'<li class="l{i}">{escape(label)}</li>' for i, label in enumerate(labels))
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>purecrf labels</title>\n<style>{_STYLE}{colours}</style>\n</head>\n<body>\n"
        f'<header>\n<h1>purecrf labels</h1>\n<ul aria-label="Legend">{legend}</ul>\n'
        "<p>Hover over a token for its confidence. "
        f"A dashed border marks one under {_DOUBTFUL:.0%}.</p>\n</header>\n<main>\n"
    )


class Writer(BaseWriter):
    def sequence(self, example: Example, result: Result) -> str:
        detail = self.detail
        record = example.record
        ids = {label: i for i, label in enumerate(self.tagger.labels)}
        paragraphs = []
        for rank, path in enumerate(shown_paths(result, detail), 1):
            tokens = " ".join(
                f'<span class="l{ids[label]}{" doubtful" * (p < _DOUBTFUL)}" '
                f'title="{escape(label)}: {p:.1%}" data-confidence="{p:.1%}">'
                f"{escape(token)} <small>{escape(label)}</small></span>"
                for token, label, p in zip(example.tokens(), path.labels, path.confidences)
            )
            place = f"{record.line} #{rank}" if detail.nbest else record.line
            about = (
                f"{escape(record.source)}, line {record.line}; probability {path.probability:.1%}"
            )
            paragraphs.append(f'<p><small title="{about}">{place}</small> {tokens}</p>\n')
        return "".join(paragraphs)

    def opening(self) -> str:
        return header(self.tagger.labels)

    def ending(self) -> str:
        return FOOTER

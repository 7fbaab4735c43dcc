"""The HTML report's style sheet."""

from __future__ import annotations

# Each was picked to be far from all the others, and from white, as the eye sees it (in OKLab).
# Evenly spaced hues would not be: a third of them look green.
_UNDER_BLACK_TEXT = "8cf fd5 f98 8e9 faf c90 88f 9b9 d6b 0ac 0a5 a88 8ff e63 ecc c9c".split()
_UNDER_WHITE_TEXT = "05c 920 070 94a 760 b36 265 52a 645 028 601 569 040 806 234 406".split()
_COLOURS = [
    *(f"background: #{colour}; color: #000" for colour in _UNDER_BLACK_TEXT),
    *(f"background: #{colour}; color: #fff" for colour in _UNDER_WHITE_TEXT),
]

_LAYOUT = """
body { font: 16px/1.4 system-ui, sans-serif; color: #111; background: #fff; max-width: 70rem;
       margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere;
       display: flex; flex-direction: column }
/* The lists are known last, but shown first. */
header { order: -2 }
nav { order: -1; margin-bottom: 1rem }
h1 { font-size: 1.3rem; margin: 0 }
h2 { font-size: 1.05rem; margin: 0 }
header p, nav p, ol { margin: .5rem 0; color: #444 }
ul { display: flex; flex-wrap: wrap; gap: .3rem; margin: .6rem 0; padding: 0; font-size: .8rem }
ol { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
     column-gap: 1.5rem; padding: 0; max-height: 60vh; overflow-y: auto }
ol li { display: flex; flex-wrap: wrap; align-items: baseline; align-content: start;
        column-gap: .4rem; position: relative; padding: .2rem; border-top: 1px solid #eee }
ol li:hover { background: #f3f3f3 }
ol li > :last-child { margin-left: auto }
ol i { color: #a00 }
/* The whole row is the link, since its text may be a single comma. */
ol a { min-width: 1.5rem; min-height: 1.5rem }
ol a::after { content: ""; position: absolute; inset: 0 }
ul li, ol small, .entity { list-style: none; padding: .15rem .45rem; border-radius: .3rem }
ol small { display: inline-block; padding-block: 0; font-size: .75rem }
main > div { display: flex; align-items: baseline; border-top: 1px solid #ddd; padding: .3rem 0 }
main > div > small { flex: none; min-width: 2.5rem; padding-right: .4rem; color: #555 }
main.files > div { display: block }
main p { flex: 1; margin: 0 }
.entity, .doubtful, .compared { display: inline-block; vertical-align: top; text-align: center;
                                box-sizing: border-box; max-width: calc(100% - .4rem) }
.entity, p > .token { margin: .2rem }
[id] { scroll-margin: 30vh }
p > .token { display: inline-block; vertical-align: top; padding: .15rem 0; margin-inline: 0 }
p > .doubtful.token { margin: .2rem; padding: .15rem .45rem; border-radius: .3rem }
main p small { display: block; font-size: .72rem }
.compared { padding-inline: .15rem; max-width: 100% }
.doubtful { outline: 2px dashed #111; outline-offset: 1px }
:target, .doubtful:target { outline: 4px solid #111; outline-offset: 1px }
.reference { font-style: italic }
.wrong { background: #fff; color: #a00; font-weight: bold; border: 1px solid; padding: 0 .2rem }
/* In the window's corner, where no edge cuts it off, and for touch screens, which show no title. */
.token:hover::after { content: attr(title); position: fixed; left: 0; bottom: 0; z-index: 1;
                      padding: .3rem .8rem; background: #111; color: #fff; pointer-events: none }
"""


def colour_class(index: int) -> str:
    return f"c{index % len(_COLOURS)}"


def style_sheet(colours: int) -> str:
    rules = (f".{colour_class(i)} {{ {rule} }}\n" for i, rule in enumerate(_COLOURS[:colours]))
    return _LAYOUT + "".join(rules)

"""Recipe lines to records. A line goes through these modules in turn:

    markup      cleans it: HTML, Markdown, emoji
    lexer       cuts it into tokens
    columns     describes each token, with the words of `lexicon`
    (a Tagger)  labels the tokens, with the model that `model_file` opens
    record      builds the record, with `words`, `numbers`, `amounts` and `relations`,
                and with `own_units` if the caller has some

`tokenizer` joins the first three. `presets` has ingredient-parser's own rules, and `spacing` turns
labelled tokens back into a line, for `teach` and `eval`.
"""

import typing as _typing

__all__ = ["Amount", "Ingredient", "parse"]

if _typing.TYPE_CHECKING:
    from .amounts import Amount
    from .record import Ingredient, parse
else:

    def __getattr__(name: str) -> object:
        """Plain tagging needs only the tokenizer, and starts sooner without the rest."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .amounts import Amount
        from .record import Ingredient, parse

        globals().update(Amount=Amount, Ingredient=Ingredient, parse=parse)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

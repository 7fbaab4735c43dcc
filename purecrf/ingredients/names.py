"""Putting names back together: "fresh lime or lemon juice" is two whole names."""

from __future__ import annotations

from .words import NAME_LABELS, Line

_BREAKS = (",", ";", "/", "&", "+")


def read_names(line: Line) -> list[str]:
    """A NAME_MOD goes before every later name, and each NAME_VAR before the next one."""
    names: list[str] = []
    shared: list[str] = []
    variants: list[str] = []
    previous, end = "", 0
    for label, positions in _runs(line):
        text = " ".join(line.pieces(positions))
        if label == "NAME_MOD":
            shared = [text] if previous == "B_NAME_TOK" else [*shared, text]
        elif label == "NAME_VAR":
            variants.append(text)
        else:
            words = [text]
            if previous == "NAME_VAR" and "NAME_SEP" in line.labels[end : positions[0]]:
                # In "red or | green pepper", the last variant was labelled as part of the name.
                last, *words = text.split(" ", 1)
                variants.append(last)
            for start in [[variant] for variant in variants] or [[]]:
                name = " ".join([*start, *words])
                # "ground beef or ground turkey" has said the shared word again.
                names.append(" ".join([*(w for w in shared if not name.startswith(w + " ")), name]))
            variants = []
        previous, end = label, positions[-1]
    return list(dict.fromkeys(names))


def _runs(line: Line) -> list[tuple[str, list[int]]]:
    """The tokens of each name, variant and modifier. A name's label is B_NAME_TOK."""
    runs: list[tuple[str, list[int]]] = []
    is_list = "NAME_SEP" in line.labels
    is_parted = must_part = False  # from the last run: by anything, and by a word such as "or"
    for i, label in enumerate(line.labels):
        if label == "NAME_SEP":
            must_part = True
        elif label not in NAME_LABELS:
            is_parted = is_parted or label != "PUNC" or line.words[i] in _BREAKS
        else:
            own = "B_NAME_TOK" if label == "I_NAME_TOK" else label
            # With no "or" or "and", "boneless, skinless" is a description and not a list.
            may_part = label == "B_NAME_TOK" or (label == "NAME_VAR" and is_list)
            if not runs or runs[-1][0] != own or must_part or (is_parted and may_part):
                runs.append((own, []))
            runs[-1][1].append(i)
            is_parted = must_part = False
    return runs

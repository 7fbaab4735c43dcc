"""The features of both models."""


def describe(word):
    return {
        "lower": word.lower(),
        "ending": word[-3:],
        "is_title": word.istitle(),
        "is_upper": word.isupper(),
        "is_number": word.isdigit(),
    }


def with_neighbours(descriptions):
    """For each token, its own description and those of the tokens on either side."""
    padded = [{"edge": True}, *descriptions, {"edge": True}]
    return [
        {f"{step}:{key}": value for step in (-1, 0, 1) for key, value in padded[i + step].items()}
        for i in range(1, len(padded) - 1)
    ]


def pos_features(words):
    return with_neighbours(map(describe, words))


def sent2features(rows):
    """Each row starts with a word and its part of speech."""
    return with_neighbours({**describe(word), "pos": pos} for word, pos, *_ in rows)

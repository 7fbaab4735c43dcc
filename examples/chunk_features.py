"""A feature function for tests/fixtures/chunks.crfsuite, a toy model of noun and verb phrases."""


def features(tokens):
    return [
        {"word": token.lower(), "length": len(token) / 4, "first": position == 0}
        for position, token in enumerate(tokens)
    ]

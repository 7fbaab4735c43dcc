"""A flair tagger's CRF layer, whose matrix is transposed and has two extra labels.

decode = from_flair(tagger.label_dictionary.get_items(), tagger.crf.transitions.tolist())
result = decode(rows)  # one sentence's output of the `linear` layer
"""

import purecrf


def from_flair(tags, matrix):
    first, last = tags.index("<START>"), tags.index("<STOP>")
    kept = [y for y in range(len(tags)) if y not in (first, last)]
    transitions = [[matrix[y][p] for y in kept] for p in kept]
    layer = purecrf.Tagger(purecrf.Model([tags[y] for y in kept], {}, transitions))
    start = [matrix[y][first] for y in kept]
    end = [matrix[last][y] for y in kept]

    def decode(rows):
        return layer.decode_scores([[row[y] for y in kept] for row in rows], start, end)

    return decode

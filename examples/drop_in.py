"""Unmodified probablepeople and sklearn-crfsuite, running on purecrf.

PYTHONPATH=. python examples/drop_in.py
"""

from pathlib import Path

import purecrf.compat

purecrf.compat.install()

import probablepeople  # noqa: E402
import sklearn_crfsuite  # noqa: E402

print(probablepeople.parse("Dr. Ada M. Example Jr."))

model = Path(__file__).resolve().parent.parent / "tests/fixtures/chunks.crfsuite"
crf = sklearn_crfsuite.CRF(model_filename=str(model))  # a pickled CRF works as well
sentence = [{"word": "the", "first": True}, {"word": "kettle"}, {"word": "boils"}]
print(list(crf.predict([sentence])[0]))
print(crf.predict_marginals([sentence])[0][0])

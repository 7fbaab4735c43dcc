"""Unmodified usaddress without its C extension, and with a rule that it lacks.

pip install --no-deps usaddress probableparsing
PYTHONPATH=. python examples/addresses.py

docs/moving.md shows how to get the same from a requirements file, with no call.
"""

import purecrf.compat

# Before the import: usaddress opens its model as it loads. Without `contiguous`, the address
# below has two separate runs of one label, and usaddress.tag raises RepeatedLabelError.
# The rule is tied to that model's file, so other libraries' models are left alone.
purecrf.compat.install(rules_for={"usaddr.crfsuite": "contiguous"})

import usaddress  # noqa: E402

for token, label in usaddress.parse("48 ST MARKS PLACE NEW YORK NY 10003"):
    print(token, label, sep="\t")

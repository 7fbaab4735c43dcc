"""What an app needs from a record: relations, its own units, and each field's confidence."""

import copy
import csv
import io
import pickle

import pytest
from support import json_lines, output

from purecrf.ingredients import Amount, parse

RELATIONS = {
    "2 cups flour": "-",
    "1 lb 2 oz beef": "- plus",
    "1 lb 16 oz beef": "- or",
    "1/4 cup 4 tbsp butter": "- or",
    "1 lb (2 cups) butter": "- or",
    "1 cup minus 2 tbsp flour": "- minus",
    "1 cup (8 oz / 225 g) butter": "- or or",
    "1 cup plus 2 tbsp (250 g) sugar": "- plus or",
    "5 tablespoons sugar (¼ cup + 1 tablespoon)": "- or plus",
    "500 g (1 lb 2 oz) beef": "- or plus",
    "2 (14 oz) cans tomatoes": "- each",
    "2 cans (4 oz) diced green chiles": "- each",
    "2 cans (28 oz total) tomatoes": "- or",
    "2 x 400g tins tomatoes": "- each",
    "2 x 400g/14oz tins tomatoes": "- each or",
    "400g tin tomatoes": "each -",
    "400g/14oz tin tomatoes": "each or -",
    "2 inch piece ginger": "each -",
    "8 oz (1 package) cream cheese": "- or",
    "2 steaks (8 oz each)": "- each",
    "4 (6 oz) salmon fillets": "- each",
    "2 chicken breasts (1 1/2 pounds)": "- or",
    "1 boneless 2-3 pound chuck roast": "- each",
    "1½ (5 g) teaspoons kosher salt": "- or",
    "1 pound small (1 inch) brussels sprouts": "- each",
    "2 sticks (226 g) butter": "- or",
}


def relations(record):
    return " ".join(amount.relation or "-" for amount in record.amounts)


@pytest.mark.parametrize("line", RELATIONS)
def test_relations(line):
    assert relations(parse(line)) == RELATIONS[line]


def test_an_amount_is_still_its_four_values():
    amount = parse("1 lb 2 oz beef").amounts[1]
    assert amount == (2, 2, "ounce", "2 oz") == Amount(*amount) == Amount(**amount._asdict())
    assert Amount(*amount).relation is None
    for same in pickle.loads(pickle.dumps(amount)), copy.copy(amount), amount._replace(quantity=4):
        assert (type(same), same.relation) == (Amount, "plus")


def test_the_command_writes_relations():
    line = "400g/14oz tin tomatoes"
    (row,) = json_lines(output("ingredients", stdin=line))
    assert [amount["relation"] for amount in row["amounts"]] == ["each", "or", None]
    printed = output("ingredients", "--output-format=csv", stdin=line).decode()
    (row,) = csv.DictReader(io.StringIO(printed))
    assert (row["relation"], row["other_relations"]) == ("each", "or; ")

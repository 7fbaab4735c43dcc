"""Kinds of line that the bundled model learns from composed sentences.

Each is a grid, mostly of words that the patterns do not hold. The expected records are
model-labelled. A model is not right every time, so each grid asks for a share of its lines.
"""

from itertools import product

import pytest

from purecrf.ingredients import parse


def grid(*choices):
    return product(*(words.split("|") for words in choices))


ALTERNATIVES = [
    pair.split("/")
    for pair in (
        "buttermilk/plain yogurt|maple syrup/agave|tamari/soy sauce|ghee/butter|pecans/walnuts"
        "|creme fraiche/sour cream|chicken stock/water|mirin/dry sherry|kale/Swiss chard"
        "|coconut oil/melted butter|gochujang/sriracha|pancetta/smoked bacon|farro/pearl barley"
        "|brown sugar/coconut sugar|mascarpone/full-fat cream cheese|shallots/red onion"
        "|white wine/vegetable broth|tahini/peanut butter|basil/cilantro|Gruyere/Emmental"
    ).split("|")
]

# For each kind: its lines, with their names and the units of their amounts.
KINDS = {
    "a comma inside the name": [
        (f"4 {traits} {food}", [f"{traits} {food}"], [None])
        for traits, food in grid(
            "bone in, skin on|skin on, bone in|boneless, skin on|pasture raised, bone in"
            "|head on, shell on",
            "thighs|drumsticks|duck legs|snapper|quail",
        )
    ],
    "an amount in words after the food": [
        (f"{food} {amount}", [food], [amount.split()[-1]])
        for food, amount in grid(
            "haldi|hing|jeera|kasuri methi|ajwain|Salt|amchur powder|nutmeg",
            "a pinch|a dash|a small handful",
        )
    ],
    "a part taken from the food": [
        (f"{part} from {count} {food}", [food], [None])
        for part, count, food in grid(
            "the juice|The zest|juice|the flesh",
            "3 large|2",
            "limes|grapefruits|tangerines|mangoes",
        )
    ],
    "an unknown unit in the singular": [
        (f"1 {unit} {food}", [food], [unit])
        for unit, food in grid(
            "katori|flask|plank|heap|rope|pail|canister|vial|cone|mound",
            "Ritz crackers|goat cheese|rice|fresh dill|dark chocolate",
        )
    ],
    "an unknown unit in the plural": [
        (f"2 {unit}s {food}", [food], [unit])
        for unit, food in grid("katori|mound|flask|plank|pail", "bread|rice|goat cheese|honey")
    ],
    "an unknown unit with no number": [
        (f"{unit} of {food}", [food], [unit])
        for unit, food in grid(
            "trickle|smear|slug|spray|crack|dribble", "honey|lime juice|black pepper|olive oil"
        )
    ],
    "a variety, which is no unit": [
        (f"1 {food}", [food], [None])
        for food in (
            "Vidalia onion|Honeycrisp apple|Kirby cucumber|Meyer lemon|rotisserie chicken"
            "|kabocha squash|sourdough baguette|Hass avocado|flank steak|Fresno chile|brioche bun"
            "|napa cabbage|daikon radish|Bosc pear|iceberg lettuce|Romanesco cauliflower"
            "|tilapia fillet|naan bread|Persian lime|delicata squash"
        ).split("|")
    ],
    "a brand, which is no unit": [
        (f"6 {brand} {food}", [f"{brand} {food}"], [None])
        for brand, food in grid(
            "Tunnocks|Foxs|Keeblers|Warburtons|Nairns|Biscoff|Snickers",
            "shortbread fingers|tea cakes|ginger biscuits|crumpets|chocolate chip cookies",
        )
    ],
    "a number in the name": [
        (food + amount, [food], ["gram"])
        for food, amount in grid(
            "00 flour|00 bread flour|Tipo 00 flour|5 spice powder|type 45 flour|8 grain cereal",
            " 300g|, 450 g|: 75g",
        )
    ],
    "a note after the food": [
        (f"{food} {note}", [food], [])
        for food, note in grid(
            "Curry leaves|Mint leaves|cashews|Green chillies|ghee|tulsi",
            "few|a few|a little|as required",
        )
    ],
    "a note before the food": [
        (f"{note} with {food}", [food], [])
        for note, food in grid(
            "top|Top up|rim|garnish|float", "soda|tonic water|prosecco|ginger beer|sugar"
        )
    ],
    "another food in brackets": [
        (f"{amount} {first} (or {second})", [first, second], [unit])
        for amount, unit in (("1 cup", "cup"), ("2 tbsp", "tablespoon"), ("200g", "gram"))
        for first, second in ALTERNATIVES
    ],
    "a remark in brackets, which is no food": [
        (f"1 cup {food} (or {remark})", [food], ["cup"])
        for food, remark in grid(
            "milk|brown sugar", "more|to taste|more as needed|less|as much as you like"
        )
    ],
}


def names_and_units(line):
    record = parse(line)
    return record.names, [amount.unit for amount in record.amounts]


@pytest.mark.parametrize(
    ("line", "names", "units"),
    [
        ("4 bone in, skin on thighs", ["bone in, skin on thighs"], [None]),
        ("haldi a pinch", ["haldi"], ["pinch"]),
        ("the juice from 3 large limes", ["limes"], [None]),
        ("1 sleeve Ritz crackers", ["Ritz crackers"], ["sleeve"]),
        ("drizzle of honey", ["honey"], ["drizzle"]),
        ("6 Walkers shortbread fingers", ["Walkers shortbread fingers"], [None]),
        ("00 flour 300g", ["00 flour"], ["gram"]),
        ("Curry leaves few", ["Curry leaves"], []),
        ("top with soda", ["soda"], []),
        ("1 cup buttermilk (or plain yogurt)", ["buttermilk", "plain yogurt"], ["cup"]),
    ],
)
def test_a_line_of_each_kind(line, names, units):
    assert names_and_units(line) == (names, units)


@pytest.mark.parametrize("kind", KINDS)
def test_at_least_four_in_five_other_lines_of_a_kind(kind):
    lines = KINDS[kind]
    wrong = [line for line, names, units in lines if names_and_units(line) != (names, units)]
    assert len(wrong) <= len(lines) / 5, wrong

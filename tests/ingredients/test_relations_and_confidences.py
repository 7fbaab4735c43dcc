"""What an app needs from a record: relations, its own units, and each field's confidence."""

import csv
import io
import pickle
from fractions import Fraction
from statistics import mean

import pytest
from support import json_lines, output

from purecrf import InputError, Tagger
from purecrf.ingredients import Amount, Ingredient, parse
from purecrf.ingredients.lexicon import unit_meant
from purecrf.ingredients.record import ingredient_tagger

RELATIONS = {
    "2 cups flour": "-",
    "1 lb 2 oz beef": "- plus",
    "1/4 cup 4 tbsp butter": "- or",
    "1 1/2 cups 2 tbsp flour": "- plus",
    "1 cup 2 tsp flour": "- plus",
    "1 pint 4 fl oz milk": "- plus",
    "1 quart 1 cup water": "- plus",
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
    "1 pound 1-inch potatoes": "- each",
    "2 sticks (226 g) butter": "- or",
    "1 lb. 4 oz. beef": "- plus",
    "2 lbs., 3 oz. pork": "- plus",
    "1 cup 2 fl. oz. milk": "- plus",
    "1 oz 25 g butter": "- or",
    "2 medium (300g) onions": "- or",
    "3 large (about 2 lb) potatoes": "- or",
    "2 large (8 oz each) onions": "- each",
    "2 large (8-ounce) onions": "- each",
}


def relations(record):
    return " ".join(amount.relation or "-" for amount in record.amounts)


@pytest.mark.parametrize("line", RELATIONS)
def test_relations(line):
    assert relations(parse(line)) == RELATIONS[line]


# By their definitions, in grams, millilitres, ounces or US fluid ounces.
SIZES = {"kg": 1000, "g": 1, "liter": 1000, "ml": 1, "lb": 16, "oz": 1}
SIZES |= {"gallon": 128, "quart": 32, "pint": 16, "cup": 8, "fl oz": 1}
SIZES |= {"tbsp": Fraction(1, 2), "tsp": Fraction(1, 6)}
PAIRS = "kg/g,liter/ml,lb/oz,gallon/quart,quart/cup,pint/fl oz,cup/tbsp,cup/tsp,tbsp/tsp"


@pytest.mark.parametrize("pair", PAIRS.split(","))
def test_less_than_a_whole_unit_adds_and_a_whole_one_restates(pair):
    large, small = pair.split("/")
    whole = Fraction(SIZES[large]) / SIZES[small]
    assert relations(parse(f"1 {large} {whole - 1} {small} water")) == "- plus"
    assert relations(parse(f"1 {large} {whole} {small} water")) == "- or"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1 cup (120 g) plus 2 tbsp flour", "1 cup plus 2 tbsp or 120 g plus 2 tbsp"),
        ("1 cup/240 ml plus 2 tbsp milk", "1 cup plus 2 tbsp or 240 ml plus 2 tbsp"),
        ("1 cup or 240 ml plus 2 tbsp milk", "1 cup plus 2 tbsp or 240 ml plus 2 tbsp"),
        ("1 cup/8 fl oz plus 2 tbsp milk", "1 cup plus 2 tbsp or 8 fl oz plus 2 tbsp"),
        (
            "3/4 cup/180 ml/6 fl oz plus 1 tsp cream",
            "3/4 cup plus 1 tsp or 180 ml plus 1 tsp or 6 fl oz plus 1 tsp",
        ),
        ("1/3 cup/5 tbsp plus 1 tsp butter", "1/3 cup or 5 tbsp plus 1 tsp"),
        ("1 cup (240 ml) minus 1 tbsp milk", "1 cup minus 1 tbsp or 240 ml minus 1 tbsp"),
        ("1 cup (120 g) minus 2 tbsp (15 g) flour", "1 cup minus 2 tbsp or 120 g minus 15 g"),
        (
            "1 cup (8 oz / 225 g) plus 1 tbsp butter",
            "1 cup plus 1 tbsp or 8 oz plus 1 tbsp or 225 g plus 1 tbsp",
        ),
        (
            "1 cup (120 g) plus 2 tbsp (135 g total) flour",
            "1 cup plus 2 tbsp or 120 g plus 2 tbsp or 135 g",
        ),
        ("1 cup (1 lb) plus 2 tbsp (1 oz) honey", "1 cup plus 2 tbsp or 1 lb plus 1 oz"),
        ("2 cups (1 lb) plus 2 tbsp (1 oz) butter", "2 cups plus 2 tbsp or 1 lb plus 1 oz"),
        ("1 cup/120 g plus 2 tbsp/15 g flour", "1 cup plus 2 tbsp or 120 g plus 15 g"),
        ("2 (14 oz) cans plus 1 (8 oz) can beans", "2 cans each 14 oz plus 1 can each 8 oz"),
        ("500 g (1 lb 2 oz) beef", "500 g or 1 lb plus 2 oz"),
        ("1 (14 oz) can plus 2 tbsp milk", "1 can plus 2 tbsp each 14 oz"),
        ("2 x 400g tins plus 2 tbsp milk", "2 tins plus 2 tbsp each 400g"),
    ],
)
def test_a_sum_stays_together(line, expected):
    words = (word for amount in parse(line).amounts for word in (amount.relation, amount.text))
    assert " ".join(filter(None, words)) == expected


@pytest.mark.parametrize("line", RELATIONS)
@pytest.mark.parametrize("respell", [str, str.upper, "my {}".format])
def test_a_callers_spelling_hides_no_measure(line, respell):
    units = {unit: respell(unit) for unit in ("lb", "lbs", "oz", "fl oz", "g", "tbsp", "cans")}
    assert relations(parse(line, units=units)) == RELATIONS[line]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("butter or margarine", "or"),
        ("butter and margarine", "and"),
        ("Salt &amp; pepper", "and"),
        ("1 cup beef, chicken or vegetable stock", "or"),
        ("1 tsp each cumin, coriander, and paprika", "and"),
        ("1 red and 1 yellow bell pepper", "and"),
        ("2 tbsp parsley and/or dill", "or"),
        ("1 tsp each salt, pepper, cumin", None),
        ("salt and black or white pepper", None),
        ("1 cup half and half", None),
        ("1 onion, peeled and chopped", None),
    ],
)
def test_names_relation(line, expected):
    assert parse(line).names_relation == parse(line).as_dict()["names_relation"] == expected


def test_the_command_writes_the_names_relation_and_confidences():
    line = "2 tbsp butter or margarine"
    (row,) = json_lines(output("ingredients", stdin=line))
    assert (row["names_relation"], row["confidences"]) == ("or", parse(line).confidences)
    printed = output("ingredients", "--output-format=csv", stdin=line).decode()
    assert next(csv.DictReader(io.StringIO(printed)))["names_relation"] == "or"


@pytest.mark.parametrize(
    ("line", "unit"),
    [
        ("2 tablespons olive oil", "tablespoon"),
        ("2 teasoons of salt", "teaspoon"),
        ("8 ouces of cheese", "ounce"),
        ("3 cloevs of garlic", "clove"),
        ("2 hunks of bread", "hunk"),
    ],
)
def test_a_misspelt_unit_gets_its_name(line, unit):
    assert parse(line).amounts[0].unit == unit


@pytest.mark.parametrize("unit", ["ounce", "clove", "package", "gallon", "handful", "serving"])
def test_every_slip_after_the_first_letter_is_forgiven(unit):
    for i in range(1, len(unit)):
        start, letter, rest = unit[:i], unit[i], unit[i + 1 :] + "s"
        for middle in rest, "z" + rest, "z" + letter + rest, rest[0] + letter + rest[1:]:
            assert unit_meant(start + middle) == unit


@pytest.mark.parametrize("word", ["round", "mound", "touch", "stack", "steak", "shoot", "spoon"])
def test_another_word_is_no_slip(word):
    assert unit_meant(word) == unit_meant(word + ("es" if word == "touch" else "s")) == word


def labelled(text):
    """The record for words with these labels, whatever the model would say."""
    short = {"Q": "QTY", "U": "UNIT", "N": "B_NAME_TOK", "I": "I_NAME_TOK", "S": "NAME_SEP"}
    short |= {"C": "COMMENT", "P": "PREP", "Z": "SIZE", "": "PUNC"}
    words, _, labels = zip(*(token.partition("_") for token in text.split()))
    line, tagger = " ".join(words), ingredient_tagger()
    spans, items = tagger.tokenize(line)
    pins = {i: [short[label]] for i, label in enumerate(labels)}
    return Ingredient(line, spans, tagger.decode(items, allowed=pins))


@pytest.mark.parametrize("link", ["and_S", "plus_C", "+", "&", ",", ", and_S", "with_C"])
@pytest.mark.parametrize("first", ["2_Q eggs_N", "1_Q egg_N", "1_Q can_U corn_N", "9_Q g_U salt_N"])
@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("1_Q cup_U milk_N", "- -"),
        ("1_Q cup_U of_C milk_N", "- -"),
        ("1_Q cup_U chopped_P nuts_N", "- -"),
        ("1_Q cup_U ( 240_Q ml_U ) milk_N", "- - or"),
        ("1_Q cup_U / 240_Q ml_U milk_N", "- - or"),
        ("1_Q inch_U ginger_N", "- -"),
        ("3_Q large_Z yolks_N", "- -"),
    ],
)
def test_another_foods_amount_is_unrelated(first, link, second, expected):
    assert relations(labelled(f"{first} {link} {second}")) == expected


@pytest.mark.parametrize("first", ["2_Q eggs_N", "1_Q cup_U rice_N"])
def test_another_food_keeps_its_container(first):
    record = labelled(f"{first} and_S 400_Q g_U tin_U beans_N")
    assert (relations(record), record.amounts[2].unit) == ("- each -", "tin")


@pytest.mark.parametrize(
    ("between", "relation", "comment"),
    [
        *[("plus", "plus", None), ("and", "plus", None), ("or", "or", None)],
        *[("minus", "minus", None), ("less", "minus", None)],
        ("plus about", "plus", "about"),
        ("plus an extra", "plus", "an extra"),
    ],
)
def test_the_word_between_amounts_is_no_comment(between, relation, comment):
    words = " ".join(f"{word}_C" for word in between.split())
    record = labelled(f"1_Q cup_U {words} 2_Q tbsp_U flour_N")
    assert (record.amounts[1].relation, record.comment) == (relation, comment)


def test_an_amount_is_five_values():
    plus, minus = (parse(f"1 cup {word} 2 tbsp flour").amounts for word in ("plus", "minus"))
    assert plus[1] == (2, 2, "tablespoon", "2 tbsp", "plus") == Amount(**plus[1]._asdict())
    assert plus != minus


def test_the_command_writes_relations():
    line = "400g/14oz tin tomatoes"
    (row,) = json_lines(output("ingredients", stdin=line))
    assert [amount["relation"] for amount in row["amounts"]] == ["each", "or", None]
    printed = output("ingredients", "--output-format=csv", stdin=line).decode()
    (row,) = csv.DictReader(io.StringIO(printed))
    assert (row["relation"], row["other_relations"]) == ("each", "or; ")


UNITS = {"katori": "katori", "Katoris": "katori", "rice  cups": "gō", "cloves": "clove"}
UNITS |= {"T": "big spoon", "t": "small spoon", "gramm": "gram"}


@pytest.mark.parametrize(
    ("line", "amounts", "names"),
    [
        ("2 KATORIS rice", [(2, "katori")], ["rice"]),
        ("2 heaped katoris of rice", [(2, "katori")], ["rice"]),
        ("a katori of dal", [(1, "katori")], ["dal"]),
        ("katori of dal", [(1, "katori")], ["dal"]),
        ("half a katori dal", [(0.5, "katori")], ["dal"]),
        ("2 (100 g) katoris rice", [(2, "katori"), (100, "gram")], ["rice"]),
        ("200 g (2 katoris) rice", [(200, "gram"), (2, "katori")], ["rice"]),
        ("rice, 2 katoris", [(2, "katori")], ["rice"]),
        ("3 rice cups water", [(3, "gō")], ["water"]),
        ("1 T sugar", [(1, "big spoon")], ["sugar"]),
        ("1.000 gramm flour", [(1000, "gram")], ["flour"]),
        ("1 t sugar", [(1, "small spoon")], ["sugar"]),
    ],
)
def test_own_units(line, amounts, names):
    record = parse(line, units=UNITS)
    assert ([(a.quantity, a.unit) for a in record.amounts], record.names) == (amounts, names)


@pytest.mark.parametrize(
    "line",
    [
        "katori chaat",
        "1 cup katori chaat",
        "1 tsp ground cloves",
        "2 katoris",
        "2 onions (red) katori",
        "",
    ],
)
def test_own_units_only_where_a_unit_can_stand(line):
    assert parse(line, units=UNITS) == parse(line)


def test_a_spelling_of_teaspoon_does_not_claim_a_capital_t():
    assert parse("1 T sugar", units={"t": "tsp"}).amounts[0].unit == "tablespoon"


def test_an_own_unit_is_not_in_doubt():
    assert parse("1 (14 oz) katori rice", units=UNITS).confidences["amounts"][0] > 0.85


@pytest.mark.parametrize("line", ["2 cups flour", "2 katoris rice", "3 sleeves crackers"])
def test_a_pinned_token_is_sure_and_the_others_are_as_given_the_pin(line):
    tagger, unit = ingredient_tagger(), line.split()[1]
    free = Tagger(tagger.model, "none")
    exact = free.decode(tagger.tokenize(line)[1], allowed={1: ["UNIT"]}).given_rules()
    record = parse(line, units={unit: unit})
    assert record.confidences["names"] == pytest.approx(exact.confidences[2:], abs=0.011)
    assert record.confidence == pytest.approx(exact.probability, abs=0.011)
    assert parse(f"{unit} of rice", units={unit: unit}).confidences["amounts"] == [1.0]


def test_a_table_of_units_may_change_between_calls():
    units = {"cups": "cup"}
    assert parse("2 cups flour", units=units).amounts[0].unit == "cup"
    units["cups"] = "mug"
    assert parse("2 cups flour", units=units).amounts[0].unit == "mug"


def test_an_own_spelling_of_a_measure_relates_as_one():
    assert relations(parse("2 cans (400 gramm) beans", units=UNITS)) == "- each"


@pytest.mark.parametrize(
    "units", [["katori"], "katori", {"a": None}, {1: "a"}, {" ": "a"}, [], {"a": []}]
)
def test_bad_units(units):
    with pytest.raises(InputError, match="unit"):
        parse("2 eggs", units=units)


def test_confidences_are_the_means_of_the_tokens():
    line = "2 cups (500 ml) chicken or beef stock, warmed gently"
    spans, items = ingredient_tagger().tokenize(line)
    tokens = [line[start:end] for start, end in spans]
    known = dict(zip(tokens, ingredient_tagger().decode(items).confidences))

    def of(text):
        return pytest.approx(mean(known[word] for word in text.split()), rel=1e-12)

    record = parse(line)
    assert "confidences" not in vars(record)
    pickled = pickle.dumps(record)
    assert b"Lattice" not in pickled
    assert record.confidences == pickle.loads(pickled).confidences
    assert record.confidences == {
        "names": [of("chicken stock"), of("beef stock")],
        "amounts": [of("2 cups"), of("500 ml")],
        "preparation": of("warmed gently"),
        **dict.fromkeys(["size", "comment", "purpose"]),
    }


@pytest.mark.parametrize("link", ["and_S", "plus_C", ",", ";", ", and_S", "with_C", "and_S a_C"])
@pytest.mark.parametrize("second", ["pinch_U of_C salt_N", "400_Q g_U tin_U beans_N"])
def test_a_count_takes_no_unit_from_the_next_food(link, second):
    first, *_, last = labelled(f"2_Q eggs_N {link} {second}").amounts
    assert (first.quantity, first.unit, last.quantity, last.relation) == (2, None, 1, None)


@pytest.mark.parametrize(
    "text", ["2_Q boneless_N , 6_Q oz_U tins_U salmon_N", "2_Q tomatoes_N , 400_Q g_U tins_U"]
)
def test_a_count_takes_its_own_unit_after_a_comma(text):
    assert labelled(text).amounts[0][:3] == (2, 2, "tin")


def test_degrees_are_no_cups():
    record = labelled("1_Q cup_U water_N ( 40_Q C_U )")
    assert ([amount.text for amount in record.amounts], record.comment) == (["1 cup"], "40 C")
    for text in "24_Q C_U water_N", "water_N ( 2_Q C_U )":
        assert labelled(text).amounts[0].unit == "cup"

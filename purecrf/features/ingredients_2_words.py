"""The words that the `ingredient-2` tokenizer knows. Like the tokenizer, they never change."""

from __future__ import annotations

# Each unit: its name, the spellings that are common in the training data, then after the | rarer
# ones. The model sees a rare spelling as the last common one. Plurals in -s and -es are implied.
_MEASURES = """
    gram g | gr grm gm gramme; kilogram kg | kilo kilogramme; milligram mg;
    ounce oz | onz; pound lb; fluid-ounce floz | fl.oz fl-oz;
    milliliter ml | millilitre cc; centiliter cl | centilitre; deciliter dl | decilitre;
    liter l litre | ltr lt; cup c; pint pt; quart qt; gallon | gal;
    tablespoon tb tbsp | tbs tbl tbls tblsp tblspn tbspn tablespoonful;
    teaspoon tsp | t ts tspn teasp teaspoonful; dessertspoon | dsp dstspn dessertspoonful
"""
_LENGTHS = "inch; centimeter cm | centimetre; millimeter mm | millimetre"
_CONTAINERS = """
    bag; bottle | btl; box; can; carton | ctn; container; envelope | env; jar; pack | pk;
    package | pkg pkge pckg; packet | pkt; pot; pouch; punnet; sachet; tin; tub; tube
"""
_PORTIONS = """
    ball; bar; basket; block; branch; bulb; bunch | bn; bundle; chunk; clove; cube; dash; dollop;
    drizzle; drop; ear; glass; glug; handful; head; jigger; knob; leaf leaves; link; loaf loaves;
    piece | pc; pinch; rack; rasher; recipe; rib; scoop; sheet; shot; slice; spear; splash; sprig;
    square; stalk; stem; stick; strip; wedge
"""


def _spellings(table: str, kind: str) -> dict[str, tuple[str, str, str]]:
    found = {}
    for entry in table.split(";"):
        common, _, rare = (part.split() for part in entry.partition("|"))
        name = common[0].replace("-", " ")
        for spelling in (*common, *rare):
            plural = spelling + ("es" if spelling.endswith(("ch", "sh", "s", "x")) else "s")
            for form in (spelling, plural) if len(spelling) > 1 else (spelling,):
                found[form] = name, kind, form if spelling in common else common[-1]
    return found


# spelling -> (the unit's name, its kind, the spelling that the model sees)
UNITS = {
    **_spellings(_MEASURES, "measure"),
    **_spellings(_LENGTHS, "length"),
    **_spellings(_CONTAINERS, "container"),
    **_spellings(_PORTIONS, "portion"),
}

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: value for value, word in enumerate(_ONES.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
MULTIPLES = {"dozen": 12, "dozens": 12, "hundred": 100}
DENOMINATORS = {
    "half": 2,
    "halves": 2,
    "third": 3,
    "thirds": 3,
    "quarter": 4,
    "quarters": 4,
    "fourth": 4,
    "fourths": 4,
    "eighth": 8,
    "eighths": 8,
}

# Words that describe a food without naming it, so that the name must be still to come.
ADJECTIVES = frozenset(
    """baby best-quality black boiling bone-in boneless brown canned coarse cold creamy crisp
    crusty dark day-old dry extra extra-virgin fat-free fatty few fine firm flaky free-range
    fresh frozen full-fat golden good good-quality green ground heavy homemade hot lean light
    little long low-fat low-sodium lukewarm mature meaty mild more natural new nonfat optional
    organic plain pure raw ready-made red ripe seedless short skin-on skinless smooth soft
    some stale store-bought strong sweet tender thick thin tinned uncooked unripe unsweetened
    very virgin warm white whole wild yellow young""".split()
)

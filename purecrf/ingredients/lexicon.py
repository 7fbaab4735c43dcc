"""Every word that the parser knows: units, numbers, and words that describe or link."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

# Each unit: its name, the spellings that are common in the training data, then after the | rarer
# ones. The model sees a rare spelling as the last common one. Plurals in -s and -es are implied.
_WEIGHTS_AND_VOLUMES = """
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


class Unit(NamedTuple):
    name: str
    kind: str
    shown_as: str  # the spelling that the model sees


def _by_spelling(**tables: str) -> dict[str, Unit]:
    found = {}
    for kind, table in tables.items():
        for entry in table.split(";"):
            common, _, rare = (part.split() for part in entry.partition("|"))
            name = common[0].replace("-", " ")
            for spelling in (*common, *rare):
                plural = spelling + ("es" if spelling.endswith(("ch", "sh", "s", "x")) else "s")
                for form in (spelling, plural) if len(spelling) > 1 else (spelling,):
                    found[form] = Unit(name, kind, form if spelling in common else common[-1])
    return found


UNITS = {
    # More ways to write a cup or a spoon, such as cupsful and tea-spoons.
    **{
        name.replace(" ", hyphen) + ending: Unit(joined, "measure", joined)
        for name in ("cup", "tea spoon", "table spoon", "dessert spoon")
        for joined in [name.replace(" ", "")]
        for hyphen in ("", "-")
        for ending in ("", "s", "ful", "fuls", "sful")
    },
    **_by_spelling(
        measure=_WEIGHTS_AND_VOLUMES, length=_LENGTHS, container=_CONTAINERS, portion=_PORTIONS
    ),
}
PORTIONS_IF_COUNTED = frozenset(
    """batch batches case cases item items ladle ladles ladleful ladlefuls pair pairs pat pats
    portion portions ptn ptns serving servings spoon spoons spoonful spoonfuls spoonsful
    unit units""".split()
)
# Spellings that mean a unit only where the model has labelled one.
UNITS_IF_LABELLED = {"in": "inch", '"': "inch", "ct": "count", "ptn": "portion", "ptns": "portion"}
UNITS_IF_LABELLED |= {"spoonsful": "spoonful"}
FLUID = ("fl", "fluid")

# The units that measure something, by scale. Each has its size in its scale's smallest unit.
_SCALES = {
    "metric weight": {"milligram": 1, "gram": 1000, "kilogram": 1_000_000},
    "weight": {"ounce": 1, "pound": 16},
    "metric volume": {"milliliter": 1, "centiliter": 10, "deciliter": 100, "liter": 1000},
    "volume": {"teaspoon": 1, "dessertspoon": 2, "tablespoon": 3, "fluid ounce": 6, "cup": 48}
    | {"pint": 96, "quart": 192, "gallon": 768},
    "metric length": {"millimeter": 1, "centimeter": 10},
    "length": {"inch": 1},
}
MEASURES = {unit: (scale, size) for scale, of in _SCALES.items() for unit, size in of.items()}
TINY_UNITS = ("gram", "milligram", "milliliter")  # recipes have thousands of no others

ARTICLES = ("a", "an")
ANDS = ("and", "&")
RANGE_WORDS = ("-", "to", "or")
VAGUE_AMOUNTS = ("couple", "few", "little", "bit")
FILLERS = frozenset(("of", "x", "×", *ARTICLES))  # as in "a pinch of salt"
EACH = frozenset(("each", "ea", "apiece", "per", "x"))
_ADDING = ("plus", "+", *ANDS)
AMOUNT_LINKS = {**dict.fromkeys(_ADDING, "plus"), "minus": "minus", "less": "minus", "or": "or"}
NAME_LINKS = {**dict.fromkeys(_ADDING, "and"), "or": "or", "/": "or"}

_SIZES = frozenset("big extra-large jumbo large lg md med medium medium-sized sm small".split())
_FULLNESS = frozenset("heaped heaping level rounded scant generous".split())
_OF_UNITS = "fat fine full good healthy long miniature plump thick thin very whole"
_UNIT_ADJECTIVES = _SIZES | _FULLNESS | frozenset(_OF_UNITS.split())
BEFORE_UNIT = _FULLNESS | {"few", "couple", *ARTICLES}  # the model reads this, so it is fixed
UNIT_LEADS = _UNIT_ADJECTIVES | FILLERS | {"-"}  # what may stand between a quantity and its unit


def _slips(word: str) -> set[str]:
    """Two words share one of these if a letter is missing, added, changed or out of place."""
    return {word, *(word[:i] + word[i + 1 :] for i in range(len(word)))}


# No other word is so near to one of these long names.
_MISSPELT = {
    slip: name + ending
    for name in ("tablespoon", "teaspoon", "dessertspoon", "kilogram", "milliliter", "millilitre")
    for ending in ("s", "")
    for slip in _slips(name + ending)
}
# Words in their own right, though each is one slip from a unit.
_NO_SLIPS = frozenset(
    """bath black chuck chunky clover grass lite liver pocket punch quark smear spice stack sticky
    stripe sweet""".split()
)

_ONES = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: value for value, word in enumerate(_ONES.split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
MULTIPLES = {"dozen": 12, "dozens": 12, "hundred": 100}
MULTIPLES_IF_COUNTED = {**MULTIPLES, "doz": 12}
_PARTS = {"third": 3, "quarter": 4, "fourth": 4, "eighth": 8}
DENOMINATORS = {"half": 2, "halves": 2, **_PARTS, **{f"{word}s": n for word, n in _PARTS.items()}}

# Words that describe a food without naming it, so that the name must be still to come.
_ADJECTIVES = frozenset(
    """baby best-quality black boiling bone-in boneless brown canned coarse cold creamy crisp
    crusty dark day-old dry extra extra-virgin fat-free fatty few fine firm flaky free-range
    fresh frozen full-fat golden good good-quality green ground heavy homemade hot lean light
    little long low-fat low-sodium lukewarm mature meaty mild more natural new nonfat optional
    organic plain pure raw ready-made red ripe seedless short skin-on skinless smooth soft
    some stale store-bought strong sweet tender thick thin tinned uncooked unripe unsweetened
    very virgin warm white whole wild yellow young""".split()
)

_LINKS = frozenset("about and as at for from if in into like of on or plus such to with".split())

# What most often follows a unit. They show where to part one that runs into its food: "250gflour".
FOODS = _ADJECTIVES | frozenset(
    """all allspice almond almonds anchovies apple apples apricots artichokes arugula asparagus
    aubergine avocado bacon baking balsamic banana bananas barley basil beans beef beer beetroot
    beets berries biscuits blackberries blueberries bran brandy bread breadcrumbs broccoli broth
    butter buttermilk cabbage candied cane canola capers cardamom carrot carrots cashews caster
    cauliflower cayenne celery chard cheddar cheese cherries cherry chicken chickpeas chili chilli
    chives chocolate chopped chorizo cider cilantro cinnamon clams cocoa coconut coffee cooked
    coriander corn cornflour cornmeal cornstarch courgette couscous crab cranberries cream crushed
    cucumber cumin currants curry dates diced dijon dill double dough dried egg eggs evaporated
    fennel feta figs fish flour garlic ghee ginger goat gorgonzola granulated grapes grated greek
    greens gruyere ham hazelnuts herbs honey icing juice kale ketchup kidney kosher lamb lard leeks
    lemon lemons lentils lettuce lime mango maple margarine mascarpone mayonnaise meat melted milk
    mince minced mint mixed molasses mozzarella mushrooms mussels mustard noodles nutmeg nuts oats
    oil olive olives onion onions orange oregano pancetta paneer paprika parmesan parsley passata
    pasta pastry peaches peanut peanuts pears peas pecans pepper peppers pesto pineapple pinto
    pistachios polenta pork potato potatoes powdered prawns prosciutto pumpkin quinoa raisins
    raspberries rhubarb rice ricotta rolled rosemary rum saffron sage sake salad salami salmon salsa
    salt salted sardines sauce sausage sausages scallions scallops sea seeds self semolina sesame
    shallots sherry shortening shredded shrimp sifted single skim sliced slivered smoked soda
    sorrel soup sour sourdough soy spaghetti sparkling spelt spinach split spring sprouts squash
    squid sriracha starch steak stock strawberries suet sugar sultanas sumac sunflower sweetcorn
    sweetened swiss syrup tahini tarragon thyme toasted tofu tomato tomatoes tuna turkey turmeric
    unsalted vanilla veal vegetable vegetables vinegar vodka walnuts water wheat whipping wine
    yeast yoghurt yogurt zucchini""".split()
)


def look_up(word: str) -> tuple[str, str, str]:
    """For a plain, lower-case word or mark: how the model sees it, its shape and its kind."""
    if unit := unit_of(word):
        return unit.shown_as, "unit", unit.kind
    if all(
        part in NUMBERS or part in DENOMINATORS or part in MULTIPLES for part in word.split("-")
    ):
        return "<number>" if "-" in word else word, "number", "number"
    if not word[0].isalpha():
        return word, word, word
    if word == "fl":  # of "fl oz"
        return word, "unit", "unit"
    if word in _SIZES:
        return word, "size", "size"
    return word, "compound" if "-" in word else "word", _part_of_speech(word)


def unit_of(word: str) -> Unit | None:
    """It forgives one slip in a long name, as in "tablespons"."""
    if word in UNITS or not 7 <= len(word) <= 14:
        return UNITS.get(word)
    meant = [_MISSPELT[slip] for slip in _slips(word) if slip in _MISSPELT]
    return UNITS[max(meant) if word.endswith("s") else min(meant)] if meant else None


def unit_meant(word: str) -> str:
    """The name for a word that is labelled as a unit, but is none of ours.

    One slip from a unit of five letters or more is that unit: "ouces", "cloevs". The first letter
    must be right, since a hunk is no chunk and a round is no pound.
    """
    name = singular(word)
    if name in _NO_SLIPS or word in PORTIONS_IF_COUNTED or is_participle(word):
        return name
    meant = {unit for spelling, unit in _unit_names().items() if _is_slip(word, spelling)}
    return meant.pop() if len(meant) == 1 else name


@cache
def _unit_names() -> dict[str, str]:
    """By spelling, with the portions that are units only when counted."""
    names = {spelling: unit.name for spelling, unit in UNITS.items()}
    for spelling in PORTIONS_IF_COUNTED:
        names[spelling] = UNITS_IF_LABELLED.get(spelling, singular(spelling))
    return names


def _is_slip(word: str, spelling: str) -> bool:
    """A letter after the first is missing, added, changed or swapped with the next."""
    if word[0] != spelling[0] or len(singular(spelling)) < 5:
        return False
    while word and word[0] == spelling[:1]:
        word, spelling = word[1:], spelling[1:]
    swapped = word[1:2] + word[:1] + word[2:]
    return spelling in (word[1:], swapped) or spelling[1:] in (word, word[1:])


def usual_name(spelling: str) -> str | None:
    """Our name for a unit that a caller spells in some way such as "lb", if we know it."""
    plain = "tbsp" if spelling == "T" else spelling.casefold().replace("fluid ounce", "floz")
    known = unit_of(plain.replace(" ", ""))
    return known.name if known else None


def is_plural(word: str) -> bool:
    return len(word) > 3 and word != singular(word)


def singular(word: str) -> str:
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def is_no_unit(word: str) -> bool:
    """The model labels these as part of a unit, as in "1 heaped tbsp", but they are none."""
    is_adjective = word in _UNIT_ADJECTIVES or word.endswith(("-size", "-sized", "-thin", "-cut"))
    return is_adjective or word in RANGE_WORDS or word == "per"


def is_participle(word: str) -> bool:
    return word in ("beaten", "broken", "cut", "torn") or (len(word) > 4 and word.endswith("ed"))


def _part_of_speech(word: str) -> str:
    if word in _LINKS:
        return "link"
    if is_participle(word):
        return "participle"
    if word in _ADJECTIVES or word.endswith("ing"):
        return "adjective"
    return "adverb" if word.endswith("ly") else "noun"

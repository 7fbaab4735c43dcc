"""Ingredient lines to records. The expected records are what the lines plainly say."""

import csv
import html
import io
import json
import pickle
import random
from fractions import Fraction

import pytest
from support import FIXTURES, ROOT, failure, json_lines, output

import purecrf
from purecrf.ingredients import parse, tokenizer

FOODS = ["flour", "olive oil", "brown sugar", "ricotta"]


def amounts(line):
    def shown(low, high, unit, text, relation):
        return " ".join([str(low), *[f"to {high}"] * (low != high), *filter(None, [unit])])

    return "; ".join(shown(*amount) for amount in parse(line).amounts)


@pytest.mark.parametrize(
    ("line", "expected", "names"),
    [
        ("1 (14 oz) can tomatoes", "1 can; 14 ounce", "tomatoes"),
        ("2 x 400g tins beans", "2 tin; 400 gram", "beans"),
        ("1 1/2 cups (190g) flour", "3/2 cup; 190 gram", "flour"),
        ("2-3 cloves garlic", "2 to 3 clove", "garlic"),
        ("2 to 3 cloves garlic", "2 to 3 clove", "garlic"),
        ("one 8-ounce package cream cheese", "1 package; 8 ounce", "cream cheese"),
        ("a pinch of salt", "1 pinch", "salt"),
        ("half an onion", "1/2", "onion"),
        ("1 cup chicken or vegetable stock", "1 cup", "chicken stock; vegetable stock"),
        ("4 boneless, skinless chicken thighs", "4", "boneless, skinless chicken thighs"),
        ("1,5 kg potatoes", "3/2 kilogram", "potatoes"),
        ("1,200 g plums", "1200 gram", "plums"),
        ("250 gr ricotta", "250 gram", "ricotta"),
        ("1 T olive oil", "1 tablespoon", "olive oil"),
        ("1 t vanilla", "1 teaspoon", "vanilla"),
        ("1 pkg yeast", "1 package", "yeast"),
        ("1/4th cup syrup", "1/4 cup", "syrup"),
        ("Red onion x2", "2", "Red onion"),
        ("1. 2 tbsp oil", "2 tablespoon", "oil"),
        ("2) 4 eggs", "4", "eggs"),
        ("1 cup 2% milk", "1 cup", "2% milk"),
        ("1 tablespoon honey ($0.12)", "1 tablespoon", "honey"),
        ("1/4 tsp each salt and pepper", "1/4 teaspoon", "salt; pepper"),
        # Others of the same kinds.
        ("Carrots x 3, grated", "3", "Carrots"),
        ("lemons (×2)", "2", "lemons"),
        ("3. Salt", "", "Salt"),
        ("- [ ] 2 eggs", "2", "eggs"),
        ("2. cups flour", "2 cup", "flour"),
        ("100g 70% dark chocolate", "100 gram", "70% dark chocolate"),
        ("2 carrots £0.30", "2", "carrots"),
        ("200 g rice (0,45 €)", "200 gram", "rice"),
        ("1 tsp. each cumin, coriander and paprika", "1 teaspoon", "cumin; coriander; paprika"),
        ("2 tbsp chopped fresh mint or basil", "2 tablespoon", "fresh mint; fresh basil"),
        ("400g tin chickpeas", "400 gram; 1 tin", "chickpeas"),
        ("200g-250g butter", "200 to 250 gram", "butter"),
        ("1 lb 2 oz beef", "1 pound; 2 ounce", "beef"),
        ("4 fl. oz. cream", "4 fluid ounce", "cream"),
        ("half a dozen eggs", "6", "eggs"),
        ("2 dozen oysters", "24", "oysters"),
        ("a few sprigs of thyme", "None sprig", "thyme"),
        ("pinch of salt", "1 pinch", "salt"),
        ("1/0 cup flour", "None cup", "flour"),
        ("1 cup half and half", "1 cup", "half and half"),
        ("1 000 g flour", "1000 gram", "flour"),
        ("1\u202f250 g flour", "1250 gram", "flour"),
        ("2 400 g tins beans", "2 tin; 400 gram", "beans"),
        ("two hundred and fifty grams flour", "250 gram", "flour"),
        ("between 2 and 3 cups stock", "2 to 3 cup", "stock"),
        ("a cup and a half of flour", "3/2 cup", "flour"),
        ("2 cups and a quarter milk", "9/4 cup", "milk"),
        ("1 cup and a half tablespoon milk", "1 cup; 1/2 tablespoon", "milk"),
        ("a couple of bay leaves", "2", "bay leaves"),
        ("1 doz eggs", "12", "eggs"),
        ("3x eggs", "3", "eggs"),
        ("quarter of a cabbage", "1/4", "cabbage"),
        ("a) 2 eggs", "2", "eggs"),
        ("1/4 cup A.1. Supreme Garlic Steak Sauce", "1/4 cup", "A.1. Supreme Garlic Steak Sauce"),
        ("1 lb 80/20 ground beef", "1 pound", "80/20 ground beef"),
        ('1 9" pie crust', "1; 9 inch", "pie crust"),
        ("1 red and 1 yellow bell pepper", "1; 1", "red bell pepper; yellow bell pepper"),
        (
            "1 tablespoon red wine or balsamic vinegar",
            "1 tablespoon",
            "red wine vinegar; balsamic vinegar",
        ),
        # A count and a size, or a range.
        ("1-15 oz can beans", "1 can; 15 ounce", "beans"),
        ("2 - 400g tins tomatoes", "2 tin; 400 gram", "tomatoes"),
        ("2-8 ounce packages cream cheese", "2 package; 8 ounce", "cream cheese"),
        ("2-4 oz. cans green chiles", "2 can; 4 ounce", "green chiles"),
        ("1-14-ounce can tomatoes", "1 can; 14 ounce", "tomatoes"),
        ("2-14 1/2 oz cans broth", "2 can; 29/2 ounce", "broth"),
        ("1-12 fl oz bottle beer", "1 bottle; 12 fluid ounce", "beer"),
        ("2-8 oz blocks cheddar", "2 block; 8 ounce", "cheddar"),
        ("2-10 inch tortillas", "2; 10 inch", "tortillas"),
        ("2-3 oz cheese", "2 to 3 ounce", "cheese"),
        ("14-16 oz can tomatoes", "14 to 16 ounce; 1 can", "tomatoes"),
        ("1-2 lb bag carrots", "1 to 2 pound; 1 bag", "carrots"),
        ("50-100g bags spinach", "50 to 100 gram; None bag", "spinach"),  # too many for a count
        ("2-6 cans beer", "2 to 6 can", "beer"),
        ("2 4-8 oz cans tuna", "2 can; 4 to 8 ounce", "tuna"),
        # A count after its food.
        ("Garlic cloves x3", "3 clove", "Garlic"),
        ("Tin of tomatoes x2", "2 tin", "tomatoes"),
        ("400g tin tomatoes x2", "400 gram; 2 tin", "tomatoes"),
        ("Onions x2 chopped", "2", "Onions"),
        ("Onions x 2 chopped", "2", "Onions"),
        ("Onion x2.", "2", "Onion"),
        ("Onion 2x", "2", "Onion"),
        ("Onion (2×), chopped", "2", "Onion"),
        ("Onions, chopped, x2.", "2", "Onions"),
        ("Onions x2-3", "2 to 3", "Onions"),
        ("Lemon x 1 1/2", "3/2", "Lemon"),
        ("Milk x2 cups", "2 cup", "Milk"),
        ("tomatoes 2x tins", "2 tin", "tomatoes"),
        ("1 cup powdered sugar 10x", "1 cup", "powdered sugar 10x"),
        ("tomatoes x2 tins", "2 tin", "tomatoes"),
        ("Chicken breast 200g x2", "200 gram; 2", "Chicken breast"),
        # Fractions in words.
        ("a third of a cup", "1/3 cup", ""),
        ("about a third of a cup of milk", "1/3 cup", "milk"),
        ("an eighth of a teaspoon salt", "1/8 teaspoon", "salt"),
        ("half of a lemon", "1/2", "lemon"),
        ("a quarter of an onion", "1/4", "onion"),
        ("three quarters of an onion", "3/4", "onion"),
        ("half of a can of beans", "1/2 can", "beans"),
        ("a half onion", "1/2", "onion"),
        ("1 and a half onions", "3/2", "onions"),
        ("2 and three quarters onions", "11/4", "onions"),
        ("half and half", "", "half and half"),
        # Each.
        ("1 tsp each salt, pepper, cumin", "1 teaspoon", "salt; pepper; cumin"),
        (
            "1 tsp each cumin, coriander, and chili powder",
            "1 teaspoon",
            "cumin; coriander; chili powder",
        ),
        ("1 cup each chopped onion, celery, carrot", "1 cup", "onion; celery; carrot"),
        ("1 tbsp each of parsley, dill, chives, chopped", "1 tablespoon", "parsley; dill; chives"),
        ("1 tsp each salt, pepper, to taste", "1 teaspoon", "salt; pepper"),
        ("1 cup each milk and cream, room temperature", "1 cup", "milk; cream"),
        ("2 oz each cheddar, room temperature", "2 ounce", "cheddar"),
        ("1 each onion, carrot, leek", "1", "onion; carrot; leek"),
        ("1 each red, green and yellow pepper", "1", "red pepper; green pepper; yellow pepper"),
        ("2 each boneless, skinless chicken breasts", "2", "boneless, skinless chicken breasts"),
        ("1 tsp each salt, pepper, ground cloves.", "1 teaspoon", "salt; pepper; ground cloves"),
        ("1 tsp each salt, Italian seasoning", "1 teaspoon", "salt; Italian seasoning"),
        ("2 ea. bone-in, skin-on chicken thighs", "2", "bone-in, skin-on chicken thighs"),
        ("2 ea. eggs", "2", "eggs"),
        ("2 ea chicken breasts", "2", "chicken breasts"),
        ("1 tsp ea. salt and pepper", "1 teaspoon", "salt; pepper"),
        # Variants of one noun.
        (
            "1 cup beef, chicken or vegetable stock",
            "1 cup",
            "beef stock; chicken stock; vegetable stock",
        ),
        ("2 cups chicken, beef, or fish broth", "2 cup", "chicken broth; beef broth; fish broth"),
        (
            "1 tbsp butter, olive or vegetable oil",
            "1 tablespoon",
            "butter; olive oil; vegetable oil",
        ),
        ("salt, black or white pepper", "", "salt; black pepper; white pepper"),
        ("mayonnaise, Greek or plain yogurt", "", "mayonnaise; Greek yogurt; plain yogurt"),
        ("2% or whole milk", "", "2% milk; whole milk"),
        ("1 cup 1% or 2% milk", "1 cup", "1% milk; 2% milk"),
        ("1 cup 1%, 2% or whole milk", "1 cup", "1% milk; 2% milk; whole milk"),
        # Rare spellings of a unit.
        ("2 table spoons sugar", "2 tablespoon", "sugar"),
        ("1 heaped tea spoon salt", "1 teaspoon", "salt"),
        ("a dessert spoon of honey", "1 dessertspoon", "honey"),
        ("2 table-spoons sugar", "2 tablespoon", "sugar"),
        ("2 cupfuls flour", "2 cup", "flour"),
        ("half a cupful of milk", "1/2 cup", "milk"),
        ("3 teaspoonsful sugar", "3 teaspoon", "sugar"),
        ("2 spoonfuls sugar", "2 spoonful", "sugar"),
        ("3 tablespoons Equal Spoonful", "3 tablespoon", "Equal Spoonful"),
        ("500g to 1kg beef", "500 gram; 1 kilogram", "beef"),  # units are never converted
        # A letter that is no article.
        ("A1 sauce", "", "A1 sauce"),
        ("2 tbsp A1 sauce", "2 tablespoon", "A1 sauce"),
        ("2 tbsp A 1 sauce", "2 tablespoon", "A 1 sauce"),
        ("A.1. steak sauce", "", "A.1. steak sauce"),
        ("1 tbsp A-1 steak sauce", "1 tablespoon", "A-1 steak sauce"),
        ("a 1 lb bag of rice", "1 bag; 1 pound", "rice"),
        # A count, or a list's number.
        ("2. cans tomatoes", "2 can", "tomatoes"),
        ("3. packages of yeast", "3 package", "yeast"),
        ("2. can of beans", "1 can", "beans"),
        ("3. Sprigs of mint", "None sprig", "mint"),
        # One name, with something else in the middle of it.
        ("½ cup fresh chopped cilantro", "1/2 cup", "fresh cilantro"),
        ("1 lb raw large shrimp", "1 pound", "raw shrimp"),
        ("2 tsp fresh grated turmeric", "2 teaspoon", "fresh turmeric"),
        ("10 oz frozen chopped collard greens", "10 ounce", "frozen chopped collard greens"),
        ("3 ripe medium plantains, peeled", "3", "ripe plantains"),
        # Rare units, and the same words where they are none.
        ("1 batch cookies", "1 batch", "cookies"),
        ("4 portions sea bass", "4 portion", "sea bass"),
        ("2 unit onion", "2 unit", "onion"),
        ("a pair of duck legs", "1 pair", "duck legs"),
        ("2 batches of pizza dough", "2 batch", "pizza dough"),
        ("3 servings udon noodles", "3 serving", "udon noodles"),
        ("1 item(s) Egg", "1 item", "Egg"),
        ("2 oz small batch bourbon", "2 ounce", "small batch bourbon"),
        ("rice, for serving", "", "rice"),
        ("12 6-in. flour tortillas", "12; 6 inch", "flour tortillas"),
        ("2 9-in. pie shells, baked", "2; 9 inch", "pie shells"),
        ("6 eggs, size: L", "6", "eggs"),
        ("3 duck eggs (size L)", "3", "duck eggs"),
        ("2 L water", "2 liter", "water"),
        ("2 pinch(es) salt", "2 pinch", "salt"),
        # A unit that runs on into its food.
        ("3 cupswater", "3 cup", "water"),
        ("1 cupsugar", "1 cup", "sugar"),
        ("1/2 teaspoonbaking soda", "1/2 teaspoon", "baking soda"),
        ("1 cupsalsa", "1 cup", "salsa"),
        ("2 cupsalsa", "2 cup", "salsa"),
        ("1 teaspoonsage", "1 teaspoon", "sage"),
        ("2 cupsour cream", "2 cup", "sour cream"),
        ("2 tablespoonsoil", "2 tablespoon", "oil"),
        ("2 tbspsoy sauce", "2 tablespoon", "soy sauce"),
        ("3 poundsshrimp", "3 pound", "shrimp"),
        ("1/2 cupsnoek", "1/2 cup", "snoek"),  # the model knows neither, so the number decides
        ("1 1/2 cupsnoek", "3/2 cup", "noek"),
        ("500mlmilk", "500 milliliter", "milk"),
        ("1 kgsalmon", "1 kilogram", "salmon"),
        ("100 gramsbutter", "100 gram", "butter"),
        ("250gricotta", "250 gram", "ricotta"),
        ("3 clovesgarlic, minced", "3 clove", "garlic"),
        ("2 pinchessalt", "2 pinch", "salt"),
        ("1 canblack beans", "1 can", "black beans"),
        ("12 garlic cloves", "12 clove", "garlic"),
        ("2 cantaloupes", "2", "cantaloupes"),
        ("2 Gramercy buns", "2", "Gramercy buns"),
        ("100 grammes butter", "100 gram", "butter"),
        ("12 cupcakes", "12", "cupcakes"),
        ("12 cupcake liners", "12", "cupcake liners"),
        # Two whole names, or one name and a remark.
        (
            "2 cups cubed pound cake or devil's food cake",
            "2 cup",
            "pound cake; devil's food cake",
        ),
        ("1 cup apple juice or white grape juice", "1 cup", "apple juice; white grape juice"),
        ("1 lb egg noodles or brown rice noodles", "1 pound", "egg noodles; brown rice noodles"),
        ("100g dark chocolate or milk chocolate", "100 gram", "dark chocolate; milk chocolate"),
        ("1 pound ground beef or ground turkey", "1 pound", "ground beef; ground turkey"),
        ("3 cups milk, whole or low fat", "3 cup", "milk"),
        ("1 cup ricotta, part skim or full fat", "1 cup", "ricotta"),
        ("2 tbsp soy sauce, regular or low sodium", "2 tablespoon", "soy sauce"),
        ("1 bay leaf optional", "1", "bay leaf"),
        # An amount after its food.
        ("Sour Cream, 2 spoonfuls", "2 spoonful", "Sour Cream"),
        ("Pesto, 3 spoonfuls", "3 spoonful", "Pesto"),
        ("nutritional yeast: 15 g", "15 gram", "nutritional yeast"),
        # Units that no list or pattern has, and words in their place that are no units.
        ("2 hunks bread", "2 hunk", "bread"),
        ("3 yards casing", "3 yard", "casing"),
        ("4 rounds pita", "4 round", "pita"),
        ("2 gobs of butter", "2 gob", "butter"),
        ("2 Paris mushrooms", "2", "Paris mushrooms"),
        ("2 tomatoes red", "2", "tomatoes"),
        ("3 Mars apples", "3", "Mars apples"),
        ("3 scallops per serving", "3", "scallops"),
        ("12 Brussels sprouts", "12", "Brussels sprouts"),
        ("2 cage-free organic eggs", "2", "cage-free organic eggs"),
        ("2 rutabagas peeled", "2", "rutabagas"),
        # Words among the amounts and the name.
        ("6 fresh leaves of basil", "6 leaf", "basil"),
        ("2 ripe (300 g) bananas", "2; 300 gram", "ripe bananas"),
        ("3 cups less 2 tbsp flour", "3 cup; 2 tablespoon", "flour"),
        ("100g rice per person", "100 gram", "rice"),
        ("3 pounds (21 to 25 count prawns) 5 per person", "3 pound; 21 to 25 count", "prawns"),
        ("3 eggs (free range/size: L)", "3", "eggs"),
        ("Carrots - 2 nos", "2", "Carrots"),
        ("4 3/4-inch thick pork steaks", "4", "pork steaks"),
        ("1 1/2-inch piece ginger", "3/2 inch; 1 piece", "ginger"),
        ("3 1/2-pound chicken", "7/2 pound", "chicken"),
        ("3 1/2- to 4-pound chicken", "7/2 to 4 pound", "chicken"),
        ("as needed Poppy seeds", "", "Poppy seeds"),
        ("for frying Oil", "", "Oil"),
        ("After baking:", "", ""),
        ("Sauce (makes 2 cups):", "", ""),
        # As the web gives them.
        ("&#189; cup sugar", "1/2 cup", "sugar"),
        ("1&frac12; cups milk", "3/2 cup", "milk"),
        ("1&nbsp;&#xBC; cups milk", "5/4 cup", "milk"),
        ("&amp;frac34; cup milk", "3/4 cup", "milk"),
        ("<b>salt</b>", "", "salt"),
        ("1<sup>1</sup>&frasl;<sub>4</sub> cups milk", "5/4 cup", "milk"),
        ('<span>2</span><span>cups</span><a href="/x?a=1">rice</a>', "2 cup", "rice"),
        ("2 jalape&ntilde;os", "2", "jalapeños"),
        ("<span>0</span>.<span>5</span> cup milk", "1/2 cup", "milk"),
        ("&frac12cup milk", "1/2 cup", "milk"),
        ("2\u200b14 oz cans beans", "2 can; 14 ounce", "beans"),
        ("1 cup fl\u200dour", "1 cup", "flour"),
        ("2 lbschicken", "2 pound", "chicken"),
        ("1,250 fl oz milk", "5/4 fluid ounce", "milk"),
        ("1 cup M&Ms", "1 cup", "M&Ms"),
        ("50 g Par\u00adme&shy;san", "50 gram", "Parmesan"),
        ("1.000 g flour", "1000 gram", "flour"),
        ("1.250-1.500 ml stock", "1250 to 1500 milliliter", "stock"),
        ("453.592 g flour", "56699/125 gram", "flour"),
        ("1,250 kg beef", "5/4 kilogram", "beef"),
        ("1.250 kg beef", "5/4 kilogram", "beef"),
        ("1,500 l water", "3/2 liter", "water"),
        ("1,000 almonds", "1000", "almonds"),
        ("12.500 ml water", "12500 milliliter", "water"),
        ("28.350 g yeast", "567/20 gram", "yeast"),
        ("¹/² cupsugar", "1/2 cup", "sugar"),
        ("1'250 g flour", "1250 gram", "flour"),
        ("1.000,5 g flour", "2001/2 gram", "flour"),
        ("1 000,5 g flour", "2001/2 gram", "flour"),
        ("11/2 cups milk", "3/2 cup", "milk"),
        ("23/4 cups milk", "11/4 cup", "milk"),
        ("11/16 cup milk", "11/16 cup", "milk"),
        # What is no token, and what is one.
        ("- 🧄 3 cloves garlic", "3 clove", "garlic"),
        ("🌶️🌶️ 2 chillies 👩\u200d🍳", "2", "chillies"),
        ("2 CUP(S) flour ⌛ ▶️ 🏴\U000e0067\U000e0062\U000e007f", "2 cup", "flour"),
        ("1️⃣ 2 cups flour", "2 cup", "flour"),
        ("1 cup brown\u2063 sugar\u2063", "1 cup", "brown sugar"),
        ("1 000 000 g flour", "1000000 gram", "flour"),
        ("2 500 000 mg salt", "2500000 milligram", "salt"),
    ],
)
def test_a_line(line, expected, names):
    assert (amounts(line), "; ".join(parse(line).names)) == (expected, names)


NUMBERS = {
    "2": 2,
    "0.25": "1/4",
    ".5": "1/2",
    "0,75": "3/4",
    "0,125": "1/8",
    "3/4": "3/4",
    "3⁄4": "3/4",
    "¾": "3/4",
    "³⁄₄": "3/4",
    "³/4": "3/4",
    "3/₁₆": "3/16",
    "1¹⁄₂": "3/2",
    "2 ¹/₃": "7/3",
    "⅓": "1/3",
    "2/3rds": "2/3",
    "1/8th": "1/8",
    "1 1/4th": "5/4",
    "1-2/3rds": "5/3",
    "2 and 1/8th": "17/8",
    "2½": "5/2",
    "2 ½": "5/2",
    "2 1/2": "5/2",
    "2-1/2": "5/2",
    "2 and 1/2": "5/2",
    "two": 2,
    "Twelve": 12,
    "twenty-five": 25,
    "one and a half": "3/2",
    "half a": "1/2",
    "a quarter": "1/4",
    "three quarters": "3/4",
    "two-thirds": "2/3",
    "a third of a": "1/3",
    "half of a": "1/2",
    "1 and a half": "3/2",
}
UNITS = {
    "gram": "g gr gm grams grammes",
    "tablespoon": "T T. Tbsp. tbs Tbl TBSP tablespoons",
    "teaspoon": "t t. tsp. teaspoons",
    "cup": "c c. Cups",
    "milliliter": "mL millilitres",
    "package": "pkg. pkgs packages",
}


@pytest.mark.parametrize("number", NUMBERS)
def test_every_way_to_write_a_number_with_every_unit(number):
    rng = random.Random(number)
    for unit, spellings in UNITS.items():
        for spelling in spellings.split():
            food = rng.choice(FOODS)
            line = f"{number} {spelling} {food}"
            assert (amounts(line), parse(line).names) == (f"{NUMBERS[number]} {unit}", [food]), line


@pytest.mark.parametrize(
    "price", ["$3.99/lb", "$3.99 per lb", "$4 a pound", "£1.20/100g", "0.50$", "0,50 $", "2$/kg"]
)
def test_a_price_is_a_comment(price):
    for line in (f"1 lb beef {price}", f"1 lb beef ({price})"):
        assert (amounts(line), parse(line).names) == ("1 pound", ["beef"])
        assert parse(line).comment == price


def test_a_whole_record():
    record = purecrf.ingredients.parse(
        "2 large (8 oz) onions, finely chopped, for the sauce (optional)"
    )
    assert record.amounts == [(2, 2, None, "2", None), (8, 8, "ounce", "8 oz", "or")]
    assert type(record.amounts[0].quantity) is Fraction
    assert (record.names, record.size, record.preparation) == (
        ["onions"],
        "large",
        "finely chopped",
    )
    assert (record.purpose, record.comment) == ("for the sauce", "optional")
    assert pickle.loads(pickle.dumps(record)) == record != parse("2 onions")
    assert 0 < record.confidence < 1
    assert parse("a pinch of salt").comment is None
    assert parse("1-15 oz can beans").comment is None
    assert parse("1 (14 oz) can chopped tomatoes, drained").amounts[0].text == "1 can"


def test_any_line_gives_a_record(monkeypatch):
    rng = random.Random(0)
    pieces = """1 2 0 1/0 ½ ⅐ ² ٣ ① . , - / ( ) [ ] x × % $ € " a an half dozen and or to each fl
        oz T cup cans in salt th \u0301 \ud800 \0 few twenty ea third of table spoons cupful g kg
        per tin plus minus <b> </b> &amp; &#189; &#0; & \u00ad cupsalt 1.000 11/2""".split()
    lines = ["", " ", "For the sauce:", "9" * 1000, "9" * 5000 + "/" + "9" * 5000 + " cups"]
    for _ in range(4000):
        chosen = rng.choices(pieces, k=rng.randint(1, 8))
        lines.append("".join(piece + rng.choice(["", " ", " "]) for piece in chosen))
    for line in lines:
        record = parse(line)
        json.dumps(record.as_dict(), allow_nan=False)
        for low, high, _, text, _ in record.amounts:
            assert text and (low is high is None or 0 <= low <= high), line
    monkeypatch.setattr(purecrf.limits, "SEQUENCE_ITEMS", 3)
    assert parse("1 2 3 4 5").comment == "1 2 3 4 5"


def test_markup_changes_no_record_and_offsets_index_the_source():
    rng = random.Random(0)
    tagger = purecrf.Tagger(purecrf.load())
    for row in json_lines(FIXTURES / "sample-2.10.0.jsonl.gz"):
        line = row["text"]
        escaped = ([c if rng.random() < 0.8 else f"&#{ord(c)};" for c in w] for w in line.split())
        source = " ".join(rng.choice(["{}", "<i>{}</i>"]).format("".join(w)) for w in escaped)
        assert {**parse(source).as_dict(), "text": line} == parse(line).as_dict()
        tokens = [html.unescape(token.text) for token in tagger.tag_text(source)]
        assert tokens == [token.text for token in tagger.tag_text(line)]


def test_the_command_gives_json_lines():
    lines = (ROOT / "examples/input.txt").read_text("utf-8").splitlines()
    expected = [{"line": i, **parse(line).as_dict()} for i, line in enumerate(lines, 1)]
    for flags in ([], ["--jobs=2"]):
        assert json_lines(output("ingredients", ROOT / "examples/input.txt", *flags)) == expected
    given = '{"id": 7, "text": "2 eggs"}'
    (row,) = json_lines(output("ingredients", "--input-format=jsonl", stdin=given))
    assert (row["id"], row["names"]) == (7, ["eggs"])
    assert '"text"' in failure("ingredients", "--input-format=jsonl", stdin="[]")


def test_the_command_reads_and_writes_tables():
    table = "name;Line\n007;1½-2 cups (190g) flour, sifted\n=A1;\n"
    printed = output("ingredients", "--column=line", stdin=table).decode()
    full, empty = csv.DictReader(io.StringIO(printed))
    assert float(full.pop("confidence")) > 0.5
    assert {key: value for key, value in full.items() if value} == {
        "name": "007",
        "Line": "1½-2 cups (190g) flour, sifted",
        "name_2": "flour",
        "quantity": "1.5",
        "quantity_max": "2",
        "unit": "cup",
        "other_amounts": "190g",
        "other_relations": "or",
        "preparation": "sifted",
    }
    assert list(filter(None, empty.values())) == ["'=A1"]


@pytest.mark.parametrize("unit", ["cup(s)", "CUP(S)", "pinch(es)", "PINCH(ES)"])
def test_a_plural_in_brackets_is_no_token_in_either_case(unit):
    line = f"2 {unit} salt"
    tokens = [line[start:end] for start, end in tokenizer.tokenize(line)]
    assert tokens == ["2", unit.partition("(")[0], "salt"]


@pytest.mark.parametrize("old", ["ingredients", "ingredients_2", "ingredients_3"])
def test_a_pickle_may_name_a_tokenizers_old_module(old):
    assert pickle.loads(f"cpurecrf.features.{old}\ntokenize\n.".encode()) is tokenizer.tokenize


@pytest.mark.parametrize("units", [None, {"cups": "cup"}])
@pytest.mark.parametrize("markup", ["## {}", "### **{}:**", "<h3>{}</h3>"])
@pytest.mark.parametrize("text", ["Lamb Marinade", "2 cups of sauce (optional)", "Salt, pepper"])
def test_a_marked_heading_is_a_comment(markup, text, units):
    record = parse(markup.format(text), units)
    assert (record.names, record.amounts, record.comment) == ([], [], text)
    assert record.confidence == record.confidences["comment"] == 1

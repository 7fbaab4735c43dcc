"""More training sentences, composed from patterns, for what recipe sites write and the data lacks.

A pattern is a row of parts. A part is a mark, a key of PARTS or of `foods_of`, or words with a
label, as in `low_fat|skim=COMMENT`: | parts the choices, and _ is a space. A part that ends in ?
is left out half the time. The label NAME stands for B_NAME_TOK and then I_NAME_TOK, and SHORT
has the other short labels.
"""

import random
import re
from collections import Counter, defaultdict

from respell import SPACE, as_pieces, as_sentence, labels_of

from purecrf.ingredients.columns import describe

B, I = "B_NAME_TOK", "I_NAME_TOK"  # noqa: E741
SHORT = {"NAME": B, "MORE": I, "VAR": "NAME_VAR", "SEP": "NAME_SEP"}
# Training sees only the last letters of a word that starts so. It stands for any unknown word.
HIDDEN = "qx"

PARTS = {
    "COUNT": ["1|1|2|2|3|4|6|12=QTY"],
    "NUMBER": ["1|1|2|2|3|4|1/2|1/4|½|1.5|1_1/2|2-3=QTY"],
    "MEASURE": ["cup|cups|tsp|tbsp|teaspoon|tablespoons|Tbsp|oz|lb|pound|ounces=UNIT"],
    "AMOUNT": ["NUMBER MEASURE"] * 3 + ["15|60|100|250|500=QTY g|ml|grams=UNIT"],
    "SPOONS": ["1|2|1/2|1/4=QTY tsp|teaspoon|tbsp|tablespoons|cup|oz=UNIT"],
    "HOLDER": ["can|tin|cans|tins|jar|package|packages|bag|bottle=UNIT"],
    "PORTION": [
        "batch|batches|portion|portions|unit|units|pair|pairs|serving|servings|spoonful|spoonfuls"
        "|item|items|case|pat|pats|ladle|ladles|ladleful|spoon|spoons|ptns=UNIT"
    ],
    "CUT": ["chopped|minced|grated|sliced|diced|shredded|crumbled|finely_chopped=PREP"],
    "STATE": ["fresh|fresh|fresh|raw|frozen|whole|ripe|mild|organic|unsweetened|boneless=NAME"],
    "SIZE": ["large|small|medium|jumbo|extra_large=SIZE"],
    "TAIL": ["", "", "", ", CUT", ", divided=PREP", "( optional=COMMENT )", ", to_taste=COMMENT"],
    "USE": ["for_serving|to_serve|for_garnish|for_topping=PURPOSE"],
    "AND": ["and|and|&=SEP", ", and=SEP"],
    "EACH": [
        "each|each|each|ea=COMMENT",
        "ea=COMMENT .",
        "each=COMMENT of=COMMENT",
        "each=COMMENT :",
        "each=COMMENT ,",
    ],
    "FRACTION": [
        "half|a_half|a_third|a_quarter|quarter|an_eighth|one_third|two_thirds|three_quarters=QTY"
    ],
    "FLAVOUR": ["beef|chicken|vegetable|fish|veal|turkey|lamb|mushroom=VAR"],
    "COLOUR": ["red|green|yellow|orange=VAR"],
    "PERCENT": ["1%|2%=VAR"],
    "PIECES": ["leaves|leaves|sprigs|stalks|cloves|slices|strips|heads|ears|sticks|stems=UNIT"],
    "LOOK": ["fresh|fresh|fresh|dried|whole|young|tender|ripe|raw|green|nice|frozen|crisp=NAME"],
    "ASIDE": ["( about|approx=COMMENT? WEIGHT total=COMMENT? )", "( WEIGHT )", "( WEIGHT )"],
    "WEIGHT": ["150|300|450|600=QTY g|g|grams=UNIT", "1|2|8|12|1.5=QTY lb|oz|pounds|kg|cups=UNIT"],
    "SHARE": [
        "per_person|per_person|per_person|per_serving|per_head|per_portion|per_guest|per_adult"
        "|a_head|pp|per_diner|per_child|for_each_person=COMMENT"
    ],
    "REMARK": [
        "SHARE",
        "CUT",
        "optional|any_kind|any_size|any_colour|room_temperature|juice_only|skin_on=COMMENT",
        "red|green|ripe|cold|whole|raw|fresh|organic|firm|yellow|warm|frozen|sweet|soft=COMMENT",
        "white|dry|mild|thick|boneless|seedless|free-range|plain|hot|brown|young|crisp=COMMENT",
        "SIZE",
    ],
    "SIGN": ["plus|plus|minus|less=COMMENT"],
    "SEVERAL": ["2|2|3|4|4|5|6|8|10|12|2-3=QTY"],
    "THICKNESS": [
        "1/4|1/2|3/4|1/3|1/8|½|¾=SIZE - inch|inch|in=SIZE thick=SIZE",
        "1/4|1/2|3/4|1/3|½|¾=SIZE - inch-thick=SIZE",
        "1/4|1/2|3/4|½|¾=SIZE inch=SIZE thick=SIZE",
        "1/4|1/2|3/4=SIZE - inch=SIZE",
        "1|2|1_1/2|1_1/4=SIZE - inch_thick|inch-thick=SIZE",
        '1/4|1/2|3/4|1=SIZE "=SIZE thick=SIZE',
        "1|2|3=SIZE cm=SIZE thick=SIZE",
    ],
    "CUTS": [
        "beef|lamb|veal|tuna|salmon|ham|sirloin|swordfish|pork|halibut=NAME"
        " steaks|chops|fillets|cutlets|medallions|patties=MORE",
        "COUNTED",
    ],
    "AS_NEEDED": [
        "as_needed|as_needed|as_required|to_taste|as_desired|if_needed|as_per_taste|if_desired"
        "|As_needed|To_taste|as_necessary=COMMENT"
    ],
    "STEP": [
        "serving|frying|cooking|assembly|decorating|grilling|rolling|dusting|chilling|roasting"
        "|finishing|proofing|boiling=COMMENT"
    ],
    "SECTION": [
        "sauce|filling|topping|dough|crust|marinade|glaze|batter|salad|cake|base|icing|garnish"
        "|dry_ingredients|wet_ingredients|spice_mix|equipment|other|extras|day_before=COMMENT",
        "WORDS",
    ],
    "GRADE": [
        "whole|low_fat|full_fat|skim|fat_free|reduced_fat|light|regular|salted|unsalted|fresh|frozen"
        "|low_sodium|dairy_free|gluten_free|plain|smooth|crunchy|homemade|store_bought=COMMENT"
    ],
    "BUTCHERED": [
        "bone_in|bone_in|bone-in|boneless|bone_out=NAME ,? skin_on|skin_on|skin-on|skinless=MORE",
        "skin_on|skin_on|skin-on|skinless|skin_off=NAME ,? bone_in|bone_in|bone-in|boneless=MORE",
        "shell_on|head_on|tail_on|shell-on|raw=NAME , tail_on|head_off|tail_off|tail-on=MORE",
        "head_on|tail_on|skin_on|shell_off=NAME , shell_on|bone_in|head_on=MORE",
        "TRAIT , bone_in|bone_in|skin_on|shell_on=MORE",
        "bone_in|skin_on|shell_on=NAME",
        "bone_in|thick_cut|grass_fed|wild_caught=NAME , center_cut|free_range|skin_on=MORE",
        "DESCRIBED",
        "DESCRIBED",
    ],
    "DESCRIBED": [
        "ripe|firm|fresh|raw|cold|thick|lean|soft|sweet|plain|free_range|full_fat|low_fat|good_quality"
        "|extra_virgin|gluten_free|all_natural|day_old=NAME , organic|unsalted|juicy|crisp|mild"
        "|seedless|unsweetened|whole|grass_fed|low_sodium|sugar_free|high_quality=MORE",
        "TRAIT , bone_in|skin_on|boneless|skinless|meaty|lean|ripe|juicy|tender|firm|fresh=MORE",
    ],
    "TRAIT": [
        "farm_raised|humanely_raised|corn_fed|air_chilled|line_caught|dry_aged|locally_grown|hormone_free=NAME",
        "fat|juicy|tender|thin|hearty|chunky|crusty|young|sturdy|tart|meaty|fatty=NAME",
    ],
    "MEAT": [
        "chicken|chicken|turkey|pork|salmon=MORE? thighs|breasts|legs|chops|fillets|wings=MORE",
        "shrimp|prawns|chicken|chicken_pieces|pork_shoulder=MORE",
        "COUNTED_REST",
        "HIDDEN_REST",
    ],
    "TAKEN": [
        "juice|juice|juice|zest|zest|peel|rind|seeds|pulp|juice_and_zest|zest_and_juice|grated_zest"
        "|freshly_squeezed_juice=PREP"
    ],
    "FRUIT": ["lemon|lemons|lime|limes|orange|oranges=NAME", "PLURAL", "SINGLE"],
    # Units that the lexicon lacks, since most have other meanings too.
    "ODD_UNIT": [
        "sleeve|slab|hunk|nub|thumb|log|roll|brick|tray|wheel|sack|crate|mug|bowl|tumbler|capful"
        "|fistful|cake|disc|tablet|bottleful|nest|coil|blade|sliver|lump|twig|tuft|clump=UNIT",
        "DAB",
    ],
    "DAB": [
        "drizzle|drizzle|squeeze|sprinkle|sprinkling|dusting|touch|hint|dab|smidgen|squirt|spritz"
        "|grating|grind|twist|swirl|shake|scattering|splash|dollop|glug|knob=UNIT"
    ],
    "HERB": ["parsley|basil|mint|dill|thyme|oregano|cilantro|chives|tarragon|sage|rosemary=NAME"],
    "STAPLE": ["bread|rice|cheese|butter|pasta|flour|sugar|milk|water|chocolate|pita|honey=NAME"],
    "BRAND": [
        "Walkers|Kelloggs|McVities|Jacobs|Hersheys|Reeses|Cadburys|Campbells|Carrs|Arnotts|Thomas"
        "|Hellmanns|Lays|Nathans|Kings|Rhodes|Grands|Mars|Werthers|Bakers=NAME",
        "HIDDEN_NAMES",
        "HIDDEN_NAMES",
        "HIDDEN_NAMES",
    ],
    "PRODUCTS": [
        "fingers|biscuits|cookies|crackers|wafers|buns|rolls|muffins|sausages|bites|thins"
        "|candies|caramels|tortillas|wraps|franks|patties|pretzels|bagels|waffles=MORE",
        "biscuits|cookies|crackers|cakes|wafers|fingers|pancakes|scones|sweets|toffees=MORE",
        "HIDDEN_RESTS",
        "COUNTED_REST",
    ],
    "NUMBERED": [
        "00|00|00|000|0=NAME flour|flour|pizza_flour|pasta_flour|wheat_flour=MORE",
        "tipo|type|Italian|grade=NAME 00|00|0|1|55|65=MORE flour=MORE",
        "5|7|Chinese_5=NAME spice|spice_powder|spice_mix=MORE",
        "7|9|12=NAME grain=MORE bread|cereal|flour=MORE",
        "3|4=NAME cheese=MORE blend|mix=MORE",
        "7_Up|1000_Island_dressing|15_bean_soup_mix|Heinz_57_sauce|Licor_43|151_rum=NAME",
        "Pimm's_No_1|no_5_spaghetti|80/20_ground_beef|90/10_ground_beef|10_X_sugar=NAME",
    ],
    "NUMBERED_FLOUR": ["00|00|00|000|0=NAME flour|flour|pizza_flour|semolina|white_flour=MORE"],
    "ANY_FOOD": ["FOOD", "FOOD", "HIDDEN_NAME", "HIDDEN_NAME REST", "HIDDEN_NAME HIDDEN_REST"],
    "LITTLE": [
        "a=COMMENT SIZE? pinch|pinch|pinch|handful|dash|splash|sprig|bunch|drop|drizzle|piece=UNIT",
        "a=COMMENT generous|good=UNIT? pinch|handful|dash=UNIT",
        "pinch|handful|dash=UNIT",
        "one|two|half=QTY pinch|handful|cup|tsp|sprig=UNIT",
        "a=COMMENT? few=QTY sprigs|drops|strands|pinches=UNIT",
    ],
    "VAGUE": [
        "few|few|few|a_few|a_few|some|a_little|little|a_bit|plenty|lots|several|a_couple|as_needed"
        "|as_required|to_taste|as_you_like|optional=COMMENT"
    ],
    "ORDER": [
        "top_with|top_with|top_up_with|top_off_with|fill_with|serve_with|garnish_with|finish_with"
        "|sprinkle_with|dust_with|season_with|brush_with|decorate_with|drizzle_with|topped_with"
        "|served_with|serve_over|serve_on=COMMENT",
        "HIDDEN_REMARK with=COMMENT",
    ],
    "OTHER_FOOD": ["FOOD", "FOOD", "ITEM", "STATE REST", "HIDDEN_NAME"],
}

# Each pattern, and how many sentences it makes.
PATTERNS = {
    # One name, with something else in the middle of it.
    "AMOUNT STATE CUT REST TAIL": 200,
    "WEIGHT frozen_chopped=NAME spinach|kale|broccoli|onions|turnip_greens|okra=MORE": 25,
    "Fresh=NAME CUT REST USE?": 30,
    "AMOUNT fresh=NAME shredded|grated=PREP parmesan|cheddar|romano=MORE cheese=MORE TAIL": 15,
    "AMOUNT salted|unsalted|raw=NAME , dry-roasted|roasted=MORE almonds|peanuts=MORE": 8,
    "AMOUNT STATE SIZE REST TAIL": 80,
    "COUNT STATE SIZE REST TAIL": 40,
    "COUNT boneless|whole|bone-in=NAME NUMBER pound|lb=UNIT REST TAIL": 30,
    "AMOUNT unsweetened|plain|ripe|bubbly|raw=NAME , unflavored|active|organic=MORE REST": 30,
    "AMOUNT CUT? medium_grain|long_grain|short_grain=NAME rice=MORE TAIL": 15,
    "AMOUNT half_and_half|half_&_half=NAME TAIL": 30,
    "half_and_half|half_&_half=NAME TAIL": 12,
    "COUNT STATE ASIDE REST TAIL": 50,
    "COUNT LOOK SIZE? ASIDE REST TAIL": 30,
    "COUNT HIDDEN_NAME ASIDE REST TAIL": 60,
    "COUNT firm|red|sweet|green|soft|unwaxed|skinless=NAME ASIDE COUNTED_REST TAIL": 30,
    "COUNT SPLIT TAIL": 20,
    "NUMBER MEASURE STATE ASIDE REST TAIL": 50,
    "COUNT HIDDEN_NAME HIDDEN_REST ASIDE COUNTED_REST TAIL": 30,
    "COUNT fresh|fresh|dried|whole|young|tender|nice|raw=COMMENT PIECES of=COMMENT FOOD TAIL": 100,
    "COUNT LOOK PIECES REST TAIL": 40,
    "COUNT CUT PIECES of=COMMENT FOOD TAIL": 25,
    "SEVERAL SIZE? BUTCHERED MEAT TAIL": 150,
    "AMOUNT BUTCHERED MEAT TAIL": 180,
    "AMOUNT DESCRIBED REST TAIL": 60,
    # A number in the name.
    "NUMBERED ,|:|–? AMOUNT TAIL": 120,
    "NUMBERED_FLOUR ,|:|–? 200|250|300|500=QTY g=UNIT": 60,
    "NUMBERED_FLOUR ,? USE?": 20,
    "00|000=NAME REST flour=MORE ,|:? WEIGHT": 70,
    "AMOUNT NUMBERED TAIL": 100,
    "SEVERAL COUNTED ,? WEIGHT": 80,
    # What is taken from a food.
    "the=PREP TAKEN from|from|of=PREP COUNT SIZE? FRUIT TAIL": 120,
    "TAKEN from=PREP about=COMMENT? NUMBER SIZE? FRUIT TAIL": 80,
    "the=PREP? TAKEN from|of=PREP one|two|three|half=QTY SIZE? FRUIT": 30,
    # A word that the model does not know is a unit before "of", or as a plural before a food
    # that nobody counts: "2 hunks bread". Elsewhere it is part of the name: "2 Paris mushrooms".
    "SEVERAL SIZE? HIDDEN_UNITS of=COMMENT FOOD TAIL": 60,
    "1=QTY SIZE? HIDDEN_UNIT of=COMMENT FOOD TAIL": 60,
    "a=COMMENT HIDDEN_UNIT of=COMMENT FOOD TAIL": 30,
    "SIZE? HIDDEN_UNIT of=COMMENT FOOD TAIL": 150,
    "a=COMMENT? SIZE? DAB of=COMMENT FOOD TAIL": 150,
    "DAB MASS TAIL": 40,
    "1=QTY? leg|shoulder|loin|saddle|breast|fillet=NAME of=MORE lamb|pork|veal|beef=MORE": 40,
    "cream_of_tartar|hearts_of_palm|cream_of_coconut|cream_of_mushroom_soup=NAME TAIL": 20,
    "1=QTY SIZE? ODD_UNIT of=COMMENT? FOOD TAIL": 250,
    "1=QTY HIDDEN_UNIT MASS TAIL": 500,
    "1=QTY SIZE HIDDEN_UNIT MASS TAIL": 100,
    "1=QTY SIZE? HIDDEN_UNIT COUNTED TAIL": 350,
    "1=QTY HIDDEN_UNIT HIDDEN_NAME PRODUCTS TAIL": 150,
    "1=QTY HIDDEN_UNIT MEASURED_PLURAL TAIL": 180,
    "1=QTY COMPOUND TAIL": 300,
    "1=QTY SIZE? HIDDEN_NAME HIDDEN_REST TAIL": 120,
    "1=QTY SIZE? HIDDEN_NAME SINGLE_REST TAIL": 650,
    "SEVERAL HIDDEN_UNITS MASS TAIL": 400,
    "SEVERAL HIDDEN_UNITS STAPLE TAIL": 200,
    "1=QTY HIDDEN_UNIT STAPLE TAIL": 60,
    "SEVERAL sleeves|slabs|hunks|logs|rounds|bricks|trays|mugs|bowls|nests|lumps=UNIT FOOD": 80,
    "SEVERAL BRAND REST? PRODUCTS TAIL": 450,
    "SEVERAL BRAND chocolate|butter|cheese|rice|ginger|oat|cream|milk=MORE PRODUCTS": 120,
    "SEVERAL BRAND REST REST PRODUCTS TAIL": 120,
    "SEVERAL BRAND HIDDEN_RESTS": 60,
    "SEVERAL BRAND HIDDEN_REST PRODUCTS TAIL": 120,
    "SEVERAL HIDDEN_UNITS CUT? MEASURED TAIL": 150,
    "SEVERAL HIDDEN_UNITS MEASURED TAIL": 600,
    "SEVERAL SIZE HIDDEN_UNITS MEASURED TAIL": 400,
    "SEVERAL HIDDEN_UNITS dressing|seasoning|stuffing|frosting|pudding|shortening=NAME": 90,
    "SEVERAL SIZE? HIDDEN_NAMES COUNTED_REST TAIL": 400,
    "SEVERAL birds_eye|hens|quails|ducks|lambs|pigs|Swiss|Brussels=NAME COUNTED_REST TAIL": 60,
    "SEVERAL SIZE? HIDDEN_NAME REST TAIL": 220,
    "SEVERAL SIZE? HIDDEN_NAMES TAIL": 40,
    "SEVERAL HIDDEN_NAMES REMARK": 200,
    "SEVERAL COUNTED REMARK": 150,
    "SEVERAL PLURAL REMARK": 200,
    "SEVERAL PLURAL HIDDEN_REST TAIL": 200,
    # Sums.
    "AMOUNT SIGN SPOONS SIGN SPOONS FOOD": 40,
    "NUMBER MEASURE ( WEIGHT ) SIGN SPOONS ( WEIGHT ) FOOD TAIL": 40,
    "AMOUNT less|less|minus=COMMENT SPOONS of=COMMENT? FOOD TAIL": 60,
    "AMOUNT , less=COMMENT SPOONS , FOOD": 15,
    "AMOUNT ( less=COMMENT SPOONS ) FOOD": 15,
    "AMOUNT FOOD ,? less=COMMENT SPOONS": 25,
    "SEVERAL THICKNESS CUTS TAIL": 200,
    "SEVERAL THICKNESS slices|strips|pieces=UNIT of=COMMENT? FOOD TAIL": 50,
    "1_1/2|2_1/2=QTY - inch=UNIT piece|knob|stick=UNIT of=COMMENT? ginger|cinnamon=NAME": 30,
    "2_1/2|3_1/2|4_1/2|3_3/4|5_1/4=QTY - pound|lb|quart|ounce=UNIT FOOD TAIL": 80,
    "COUNT PORTION of=COMMENT? FOOD TAIL": 150,
    "a=COMMENT PORTION of=COMMENT FOOD TAIL": 50,
    "COUNT heaped|heaping|level=UNIT PORTION FOOD": 15,
    "couple|few=QTY drops|dashes|sprigs|pinches|handfuls=UNIT of=COMMENT? FOOD TAIL": 25,
    "COUNT ( 4|6|5.5=QTY - ounce|oz=UNIT ) servings|portions=UNIT FOOD": 15,
    "AMOUNT small_batch=NAME bourbon|gin|whiskey|rum|jam=MORE": 30,
    "between=COMMENT 1_and_2|2_and_3|4_and_6=QTY MEASURE FOOD": 30,
    "AMOUNT 1|2|1/2=QTY - inch=UNIT COUNTED TAIL": 25,
    "COUNT 6|8|9|10|12=QTY - in=UNIT .? FOOD TAIL": 80,
    'COUNT 6|8|9|10=QTY "=UNIT FOOD TAIL': 15,
    "COUNT eggs|egg|egg_yolks|onions=NAME ,? size=SIZE :? L|L|M|S|XL=SIZE": 40,
    "COUNT FOOD ( size=SIZE :? L|L|M|S|XL=SIZE )": 25,
    "COUNT FOOD , size=SIZE :? L|L|M|S|XL=SIZE": 25,
    "COUNT FOOD ( free_range|organic|barn|fresh=COMMENT /|, size=SIZE :? L|L|M|S|XL=SIZE )": 50,
    "COUNT eggs=NAME ( organic|free-range|class_A=COMMENT /|, L|L|M|XL=SIZE )": 20,
    "AMOUNT cubed|sliced=PREP? pound_cake=NAME TAIL": 15,
    # The amount after the food.
    "FOOD ,|:|– AMOUNT TAIL": 150,
    "ANY_FOOD AMOUNT": 80,
    "ANY_FOOD LITTLE": 250,
    "ANY_FOOD ,|:|– LITTLE": 80,
    "FOOD ,|:|– COUNT PORTION": 50,
    "FOOD ,|: ~? COUNT": 40,
    "FOOD ,|:|–|– COUNT nos|nos|no|Nos|numbers=COMMENT .? TAIL": 70,
    "COUNT nos|nos|no|Nos=COMMENT .? FOOD TAIL": 30,
    "FOOD x2|x3|2x=QTY CUT?": 50,
    "FOOD x2|x3|2x=QTY HOLDER": 30,
    "FOOD x2|x3=QTY MEASURE": 15,
    "FOOD x1_1/2|x2_1/2=QTY": 8,
    "FOOD x1|x2=QTY - 3|4=QTY": 8,
    "FOOD , CUT , x2=QTY .?": 15,
    "FOOD 200|400=QTY g=UNIT x2=QTY": 15,
    "HOLDER of=COMMENT FOOD x2=QTY": 15,
    "AMOUNT FOOD , rinsed_3x|sifted_2x|washed_3x=PREP": 15,
    # Remarks that are no part of the name.
    "AMOUNT FOOD , GRADE or=COMMENT GRADE": 80,
    "AMOUNT FOOD , reduced_sodium|low_fat|kosher|100%_hydration|full_fat=COMMENT": 25,
    "AMOUNT milk|yogurt|cream|butter=NAME , GRADE or=COMMENT GRADE": 40,
    "AMOUNT FOOD optional|see_notes|if_desired|room_temperature|at_room_temp=COMMENT": 80,
    "AMOUNT FOOD melted|softened|sifted|toasted=PREP ( see_note|optional=COMMENT )": 20,
    "AMOUNT FOOD * see_notes|see_note_below|see_steps_below=COMMENT": 20,
    "AMOUNT FOOD add_more_if_needed|adjust_to_taste|use_less_if_you_like|I_use_organic=COMMENT": 40,
    "AMOUNT FOOD . We_love_this_brand|I_like_mine_spicy|Any_kind_will_work=COMMENT": 30,
    "AMOUNT FOOD ( cold|warm|whole|raw|ripe|heaped|organic=COMMENT )": 40,
    "AMOUNT FOOD ( GRADE ( refer_notes|see_note|optional|Note_1=COMMENT ) )": 40,
    "COUNT head|bunch=UNIT of=COMMENT? FOOD approx|roughly=COMMENT .? AMOUNT": 20,
    "Toppings|Optional_toppings|Garnish|Optional|Garnishes=COMMENT : ITEM , ITEM , ITEM": 50,
    "AMOUNT FOOD ,? SHARE": 70,
    "COUNT COUNTED , SHARE": 20,
    "AMOUNT FOOD ( 1/2_cup|100_g|2_tbsp|4_oz|2|about_75_g=COMMENT SHARE )": 30,
    "AMOUNT SHARE of=COMMENT? FOOD": 25,
    "AMOUNT FOOD ,? about|allow=COMMENT? 2|3|5|6|2-3=COMMENT SHARE": 60,
    "AMOUNT ( 16_to_20|26-30|31_to_40|8-12=QTY count=UNIT FOOD ) 4|6|8=COMMENT SHARE": 30,
    "AMOUNT ( 16_to_20|26-30|31_to_40|8-12=QTY count=UNIT FOOD )": 15,
    "ANY_FOOD VAGUE": 200,
    "ANY_FOOD leaves|leaves|seeds=MORE VAGUE": 60,
    "ANY_FOOD ,|:|– VAGUE": 50,
    "ORDER ANY_FOOD TAIL": 200,
    "ORDER soda|soda_water|tonic|cola|lemonade|champagne|water|ice|cream=NAME": 40,
    "a|b|c=COMMENT ) COUNT MEASURE? COUNTED": 20,
    "AS_NEEDED FOOD TAIL": 100,
    "AS_NEEDED ,|: FOOD": 20,
    "for_garnish|for_frying|for_serving|for_dusting|to_serve=PURPOSE ITEM": 50,
    # Headings.
    "After|Before|For|While|During=COMMENT STEP :": 60,
    "For_the|For|To_make_the|The=COMMENT SECTION :": 80,
    "SECTION :": 100,
    "SECTION ( makes_2_cups|makes_12|makes_about_1_cup|serves_4|for_6_people=COMMENT ) :": 60,
    "To_serve|To_finish|To_decorate|To_assemble|You_will_also_need|Optional|Day_2=COMMENT :": 30,
    # Lists.
    "SPOONS EACH ITEM , ITEM , ITEM TAIL": 100,
    "SPOONS EACH ITEM , ITEM AND ITEM TAIL": 80,
    "SPOONS EACH CUT ITEM , ITEM , ITEM": 40,
    "SPOONS EACH ITEM AND ITEM ,_room_temperature=COMMENT?": 50,
    "SPOONS EACH salt=NAME , pepper=NAME , ITEM .?": 15,
    "SPOONS EACH ITEM , ITEM , ground_cloves|ground_ginger|bay_leaves=NAME .?": 40,
    "SPOONS EACH milk|butter|water=NAME and=SEP cream|milk|oil=NAME ,_room_temperature=COMMENT": 30,
    "Salt|salt|sea_salt=NAME &=SEP pepper|black_pepper=NAME to_taste=COMMENT?": 15,
    "ITEM and=SEP ITEM ( USE )": 20,
    "AMOUNT red_wine|white_wine=VAR or=SEP balsamic|sherry|cider=VAR vinegar=NAME": 40,
    "1=QTY each=COMMENT ITEM , ITEM , ITEM": 25,
    "1=QTY each=COMMENT COLOUR , COLOUR and=SEP COLOUR pepper|bell_pepper=NAME": 12,
    "COUNT each|ea=COMMENT .? FOOD TAIL": 50,
    "COUNT each|ea=COMMENT .? boneless|bone-in=NAME , skinless|skin-on=MORE REST": 20,
    "ITEM , ITEM , ITEM , ITEM ( USE )": 40,
    "AMOUNT FLAVOUR , FLAVOUR ,? or=SEP FLAVOUR stock|broth=NAME": 40,
    "AMOUNT? butter|salt|water|lard|mayonnaise|honey=NAME , VARIANTS": 40,
    "AMOUNT CUT? FOOD ( or=SEP OTHER_FOOD ) TAIL": 250,
    "COUNT COUNTED ( or=SEP COUNTED ) TAIL": 40,
    "AMOUNT FOOD ( or=SEP ITEM or=SEP OTHER_FOOD )": 25,
    "AMOUNT FOOD ( or_more|or_less|or_to_taste|or_as_needed|or_so|or_similar|or_both=COMMENT )": 60,
    "AMOUNT FOOD ( or_any|or_other|or_another|or_a_similar|or_any_good=COMMENT WORDS )": 40,
    "AMOUNT FOOD , such_as=COMMENT WORDS , WORDS , or=COMMENT WORDS": 60,
    "AMOUNT FOOD ( WORDS , WORDS , or=COMMENT WORDS )": 40,
    "SPOONS CUT? fresh=NAME_MOD HERB or=SEP HERB": 30,
    "AMOUNT VARIANTS TAIL": 60,
    "AMOUNT CUT? ALIKE TAIL": 100,
    "AMOUNT CUT? pound_cake|sponge_cake=NAME or=SEP angel_food_cake|devil's_food_cake=NAME": 12,
    "AMOUNT? PERCENT or=SEP whole|skim|2%=VAR milk|yogurt=NAME": 25,
    "AMOUNT? PERCENT , PERCENT or=SEP whole|skim=VAR milk|yogurt=NAME": 12,
    # Fractions in words.
    "about=COMMENT? FRACTION of_a|a=COMMENT cup|teaspoon|pound|can|jar=UNIT of=COMMENT? FOOD": 80,
    "FRACTION of_a=COMMENT pkg|pkt|tsp|tbsp|lb=UNIT . of=COMMENT? FOOD": 25,
    "FRACTION of_a|of_an=COMMENT FOOD TAIL": 60,
    "a_half|a_quarter=QTY FOOD": 20,
    "a_half|a_quarter|a_third|three_quarters=QTY MEASURE FOOD": 30,
    "1_and_a_half|2_and_a_half|2_and_three_quarters|1_and_a_quarter=QTY MEASURE? FOOD": 40,
}


def plain_names(sentences, opening):
    """The names, as lists of words, of the simple lines that open with these labels."""
    names = set()
    for pieces in map(as_pieces, sentences):
        labels = [label for label in labels_of(pieces) if label not in (I, "SIZE", "PUNC", "PREP")]
        name = " ".join(text.lower() for text, label in pieces if label in (B, I))
        if labels == [*opening, B] and re.fullmatch(r"[a-z]+( [a-z]+){0,2}", name):
            names.add(name)
    # Words such as "chopped" and "slices" are left out, since they are often no part of a name.
    names = [name.split() for name in sorted(names)]
    return [name for name in names if {describe(w).kind for w in name} <= {"noun", "adjective"}]


def foods_of(sentences):
    """The parts that are drawn from the data's own names, each as a list of patterns."""
    names = plain_names(sentences, ["QTY", "UNIT"])
    counted = [name for name in plain_names(sentences, ["QTY"]) if re.search("[^su]s$", name[-1])]
    counted_nouns = sorted({name[-1] for name in counted})
    nouns = sorted({word for name in names for word in name if not word.endswith("s")})
    # Most English units are short, and end as "slab" and "wedge" do, so these are drawn more often.
    unit_like = [noun for noun in nouns if len(noun) < 6 and noun[-1] not in "aiouy"]
    short = [name for name in names if len(name) == 1] * 3 + [n for n in names if len(n) == 2]
    by_noun = defaultdict(list)
    for *kind, noun in names:
        by_noun[noun] += ["_".join(kind)] * bool(kind)
    pairs = [(a, b, noun) for noun, kinds in by_noun.items() for a, b in zip(kinds, kinds[::-1])]
    shared = ("dressing", "sauce", "mustard", "vinegar", "oil", "flour", "sugar", "yogurt")
    measured = [name for name in short + names if name[-1] not in counted_nouns]
    counted_phrases = ["_".join(name) for name in counted] + counted_nouns
    # "1 Vidalia onion" is one onion, but nobody counts the bread of "1 hunk bread".
    countable = {noun.removesuffix(ending) for noun in counted_nouns for ending in ("s", "es")}
    without_unit = Counter(name[-1] for name in plain_names(sentences, ["QTY"]))
    with_unit = Counter(name[-1] for name in names)
    countable |= {noun for noun, count in without_unit.items() if 2 * count > with_unit[noun]}
    singles = [noun for noun in without_unit if noun in countable and not noun.endswith("s")]
    singles += [noun for noun in without_unit.elements() if noun in singles]
    mass = [n for n in measured if n[-1] not in countable and describe(n[-1]).kind == "noun"]
    return {
        "SINGLE": [f"{noun}=NAME" for noun in singles],
        "SINGLE_REST": [f"{noun}=MORE" for noun in singles],
        "MASS": ["_".join(name) + "=NAME" for name in mass],
        "MEASURED_PLURAL": ["_".join(n) + "=NAME" for n in short if re.search("[^su]s$", n[-1])],
        "COMPOUND": ["_".join(n) + "=NAME" for n in names if n[1:] and not n[-1].endswith("s")],
        "HIDDEN_REMARK": [f"{HIDDEN}{noun}=COMMENT" for noun in unit_like],
        "PLURAL": [f"{name[0]}=NAME" for name in counted if len(name) == 1],
        "COUNTED": [f"{phrase}=NAME" for phrase in counted_phrases],
        "COUNTED_REST": [f"{phrase}=MORE" for phrase in counted_phrases],
        "MEASURED": ["_".join(n) + "=NAME" for n in measured if describe(n[-1]).kind == "noun"],
        "HIDDEN_UNIT": [f"{HIDDEN}{noun}=UNIT" for noun in nouns],
        "HIDDEN_UNITS": [f"{HIDDEN}{noun}s=UNIT" for noun in nouns + 6 * unit_like],
        "HIDDEN_NAME": [f"{HIDDEN}{noun}=NAME" for noun in nouns],
        "HIDDEN_REST": [f"{HIDDEN}{noun}=MORE" for noun in nouns],
        "HIDDEN_RESTS": [f"{HIDDEN}{noun}s=MORE" for noun in nouns],
        "HIDDEN_NAMES": [f"{HIDDEN}{noun}s=NAME" for noun in nouns],
        "SPLIT": [f"{name[0]}=NAME ASIDE {name[1]}=MORE" for name in counted if len(name) == 2],
        "WORDS": ["_".join(name) + "=COMMENT" for name in short],
        "FOOD": ["_".join(name) + "=NAME" for name in short + names],
        "ITEM": ["_".join(name) + "=NAME" for name in short],
        "REST": ["_".join(name) + "=MORE" for name in short],
        "ALIKE": [f"{a}_{noun}=NAME or=SEP {b}_{noun}=NAME" for a, b, noun in pairs],
        "VARIANTS": [
            f"{a}=VAR or=SEP {b}=VAR {noun}=NAME"
            for a, b, noun in pairs
            if noun in shared and "_" not in a
        ],
    }


def tokens_of(pattern, parts, rng):
    for part in pattern.split():
        if part.endswith("?") and rng.random() < 0.5:
            continue
        part = part.removesuffix("?")
        if part in parts:
            yield from tokens_of(rng.choice(parts[part]), parts, rng)
            continue
        choices, _, label = part.partition("=")
        label = SHORT.get(label, label)
        for word in rng.choice(choices.split("|")).split("_"):
            is_mark = not label or word in (",", ".")
            yield word, "PUNC" if is_mark else label
            label = I if label == B else label


def spaced(tokens):
    pieces = []
    for token in tokens:
        touches = not pieces or token[0][0] in ',:.)-"' or pieces[-1][0] in "(-~"
        pieces += [token] if touches else [SPACE, token]
    return pieces


def composed(sentences):
    rng = random.Random(0)
    parts = {**PARTS, **foods_of(sentences)}
    for pattern, count in PATTERNS.items():
        for _ in range(count):
            yield as_sentence(spaced(tokens_of(pattern, parts, rng)))

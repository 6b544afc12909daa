"""The ways in which a rule set can depart from the guide, outside its traversal."""

Differences = frozenset[str]

NO_DRAFT_DELETIONS = "a deletion counts only once it is committed"

# In reading an expression.
NO_NEGATIVES = "a negative number is malformed"
ASCII_ONLY = "a name is ASCII, and so is white space"
TRIMS_ANY_SPACE = "white space of any kind is ignored at either end"
EMPTY_NAMES = "a variable's name may be missing"
NO_BARE_VALUES = "a bare number or text as a condition, or a list key of digits, is malformed"
BARE_VALUES = "a bare number or text is a condition, and digits are a list key"
NOTHING_AFTER_CALL = "more text after a call is malformed"
ANY_CASE = "the letter case of names is ignored"

# In reading a card.
SORTED_EFFECTS = "effects that props does not list run in alphabetical order"
STRICT_FIELDS = "a field of the wrong type is a script error"
STRICT_ONCE = "shown_once counts only if it is true, and not as 1 or text"
STRICT_PLAYER = "is_player_character counts only if it is true, and not as 1 or text"

# In evaluating.
TEXT_IS_FALSE = "text, an entity or a card is false where a truth value is needed"
COUNTS_ARGUMENTS = "a call with the wrong number of arguments is not made"

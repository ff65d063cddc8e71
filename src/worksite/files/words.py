"""Names as people write them, reduced to what can be compared."""

import re
import unicodedata

_LONGEST = 200  # characters that are compared
_LETTERS = str.maketrans({"ø": "o", "æ": "ae"})


def words(text: str) -> list[str]:
    """The words and numbers of a name, in lower case and without accents."""
    folded = unicodedata.normalize("NFKD", text[:_LONGEST].casefold().translate(_LETTERS))
    return re.findall(r"[^\W_]+|°", "".join(letter for letter in folded if not unicodedata.combining(letter)))

"""Suggest what was meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggest(typed: str, choices: Iterable[str]) -> str:
    """Return the end of a sentence that names the nearest valid choice, then all of them."""
    valid = list(choices)
    if not valid:
        return "there is nothing to choose here"
    stem = typed.lower().rpartition("_")[0]
    with_unit = [name for name in valid if name.rpartition("_")[0] in {typed.lower(), stem} - {""}]
    nearest = get_close_matches(typed.lower(), with_unit or valid, 1, 0 if with_unit else 0.6)
    listing = f"valid: {', '.join(valid)}"
    return f"did you mean {nearest[0]}? ({listing})" if nearest else listing

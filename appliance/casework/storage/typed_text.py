"""What people type, as it is stored."""

import unicodedata

from inkstand.casework.storage.errors import StoreError

LONGEST_NAME, LONGEST_NOTE = 200, 20_000


def tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def one_line(text: str, what: str, required: bool = True) -> str:
    return _checked(tidied(text), what, LONGEST_NAME, required)


def paragraphs(text: str, what: str, required: bool = True) -> str:
    return _checked("\n".join(text.strip().splitlines()), what, LONGEST_NOTE, required)


def _checked(text: str, what: str, longest: int, required: bool) -> str:
    if required and not text:
        raise StoreError(f"Fill in {what}.")
    if len(text) > longest:
        raise StoreError(f"Keep {what} to {longest:,} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") and character not in "\n\t" for character in text):
        raise StoreError(f"Take the control characters out of {what}.")
    return text

"""Estimate tokens without the model's own tokenizer."""

import string

TOKENS_PER_PICTURE = 1600

# Many tokenizers give each digit a token, so a table has three times those of prose.
_TOKENS_PER_BYTE = {
    string.digits.encode(): 1,
    f"{string.punctuation}\n".encode(): 0.4,
    bytes(range(128, 256)): 0.35,
}
_TOKENS_PER_OTHER_BYTE = 0.23


def estimate_tokens(text: str | bytes) -> int:
    """Return about how many tokens a text has."""
    rest = text.encode(errors="replace") if isinstance(text, str) else text
    tokens = 0.0
    for kind, weight in _TOKENS_PER_BYTE.items():
        others = rest.translate(None, kind)
        tokens += (len(rest) - len(others)) * weight
        rest = others
    return round(tokens + len(rest) * _TOKENS_PER_OTHER_BYTE)

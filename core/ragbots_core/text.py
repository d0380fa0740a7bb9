"""Making outside text safe to store, send and log."""

import re
from collections.abc import Mapping

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SECRET_SHAPES = re.compile(
    r"(?<=://)[^/\s@]{1,300}(?=@)"
    r"|\b(?:ragflow|sk|xox[a-z]|xapp)-[\w-]{20,}"
    r"|\d{6,12}(?::|%3A)[\w-]{30,}"
)
_SHORTEST_SECRET = 6
# Longest first, so that a secret which contains another is hidden whole.
_secrets: tuple[str, ...] = ()


def clean(text: str) -> str:
    """Unify line ends, and drop the control characters and lone surrogates that terminals obey and servers refuse."""
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def excerpt(text: object, limit: int = 300) -> str:
    """One short line of someone else's text, fit for a log or an error."""
    return shorten(" ".join(clean(redact(str(text)[: limit * 4 + 1000])).split()), limit)


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replace `{name}` once. Unlike `str.format`, other braces are left alone and nothing is evaluated."""
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def placeholders(template: str) -> set[str]:
    return set(_PLACEHOLDER.findall(template))


def keep_secret(value: str) -> None:
    """Have `redact` hide this value from now on."""
    global _secrets
    if len(value) >= _SHORTEST_SECRET and value not in _secrets:
        _secrets = tuple(sorted((*_secrets, value), key=len, reverse=True))


def redact(text: str) -> str:
    """Hide the secrets from the settings, and anything shaped like a key or a URL's password."""
    for secret in _secrets:
        text = text.replace(secret, "[secret]")
    return _SECRET_SHAPES.sub("[secret]", text)

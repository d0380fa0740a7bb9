"""Whether a link's label may stand in for its address."""

import re
import unicodedata
from urllib.parse import unquote

# Endings of document names that are not top-level domains.
DOCUMENT_TYPES = frozenset(
    re.findall(
        r"\w+",
        "pdf doc docx xls xlsx ppt pptx txt csv tsv json jsonl yaml yml toml xml htm html rtf odt wps eml "
        "png jpg jpeg gif svg tif tiff webp wav js ts mdx ini log conf exe sql php",
    )
)

_HOST = re.compile(r"(?:https?://(?:[^/?#\\]*@)?|mailto:[^@]*@)([^/?#:\\]*)", re.I)
_DOMAIN = re.compile(r"(?<![\w.-])[\w.-]*\.([^\W\d_]{2,})")
_ADDRESS = re.compile(r"://|www\.|\d\.\d+\.\d+\.\d")


def host_of(url: str) -> str:
    match = _HOST.match(url)
    return match[1].lower() if match else ""


def is_own_address(label: str, url: str) -> bool:
    return unquote(label).rstrip("/") in (unquote(url).rstrip("/"), unquote(url).removeprefix("mailto:"))


def is_misleading(label: str, url: str) -> bool:
    """True if `label` reads as an address on another host than `url`'s."""
    if is_own_address(label, url):
        return False
    visible = (c for c in unicodedata.normalize("NFKC", label) if unicodedata.category(c) not in ("Cf", "Mn"))
    text = "".join(visible).lower()
    host = host_of(url).removeprefix("www.")
    names = [name for name in _DOMAIN.finditer(text) if name[0].removeprefix("www.") != host]
    if _ADDRESS.search(text):
        return bool(names) or not host or host not in text
    file_name = text.rpartition(".")[2] in DOCUMENT_TYPES | {"md"}
    # `report.v2.pdf` is a file; `bank.example/report.pdf` is an address.
    if file_name and "/" not in text:
        return False
    return any(name[1] not in DOCUMENT_TYPES for name in names)

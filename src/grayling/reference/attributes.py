"""The ninth column: `key "value";` in GTF, and `key=value;` in GFF3."""

import re
from functools import cache
from urllib.parse import unquote

is_gff3 = re.compile(r'[^\s=;"]+\s*=').match


# In both patterns the look behind follows the key, so that the search can skip ahead to a literal.
@cache
def gtf_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf'{key}(?<![^\s;]{key})\s+(?:"([^"]*)"|([^\s;"]+)(?=\s*(?:;|$)))')


@cache
def gff3_pattern(key: str) -> re.Pattern[str]:
    return re.compile(rf"{key}(?:(?<![^;]{key})|(?<=[;\s]\s{key}))\s*=([^;]*)")


def gtf_text(match: re.Match[str] | None) -> str:
    return (match[1] or match[2] or "").strip() if match else ""


def gff3_text(value: str) -> str:
    text = value.strip().strip('"')
    return unquote(text, errors="surrogateescape").strip() if "%" in text else text


def attribute(attributes: str, *keys: str) -> str:
    """The value of the first of `keys` that has one."""
    for key in keys:
        if key in attributes:
            if is_gff3(attributes):
                value = gff3_text(match[1]) if (match := gff3_pattern(key).search(attributes)) else ""
            else:
                value = gtf_text(gtf_pattern(key).search(attributes))
            if value:
                return value
    return ""

"""Text for a person: on one line, and without the secrets that addresses and commands tend to carry."""

from __future__ import annotations

import re

HIDDEN = "…"
LONGEST = 1000

# What is hidden never spans a character that a shell acts on, so no command can hide in it.
_INERT = r"[^\s'\"`$;|&<>()\\]"
_SECRET_NAME = r"[\w-]{0,40}(?:password|passwd|secret|token|api[-_]?key)[\w-]{0,40}"
_URL = re.compile(r"://[^\s'\"]+")
_USER = re.compile(rf"^://(?:(?![/?#]){_INERT})*@")
_QUERY_VALUE = re.compile(rf"([?&#](?:[\w.%\[\]-]+=|(?<=[?#]))){_INERT}+")
_NAMED_SECRET = re.compile(
    rf"(?i)((?<![\w-])(?:{_SECRET_NAME}(?:=|: )|--{_SECRET_NAME} |authorization: (?:\w+ )?)){_INERT}+"
)
_DSN_SETTING = re.compile(r"(\w+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|\S)*)")
_DSN_PLACE = ("host", "hostaddr", "port", "dbname", "database", "service", "user")


def without_secrets(text: str) -> str:
    def url(match: re.Match[str]) -> str:
        return _QUERY_VALUE.sub(rf"\1{HIDDEN}", _USER.sub("://", match[0]))

    return _NAMED_SECRET.sub(rf"\1{HIDDEN}", _URL.sub(url, text))


def without_user(url: str) -> str:
    return re.sub(r"^([\w+.-]+://)[^/?#]*@", r"\1", url)


def without_query(url: str) -> str:
    return re.sub(r"(?s)([?#]).+", rf"\1{HIDDEN}", url)


def place_of_dsn(dsn: str) -> str:
    """Keeps only what says where a database is, from a URL or from `key=value` settings."""
    scheme, is_url, rest = dsn.partition("://")
    if is_url and "=" not in scheme:
        # A password may hold any character, so all before the last `@` goes.
        address, _, query = re.sub(r"(?i)(password=)[^&]*", r"\1", rest).rpartition("@")[2].partition("?")
        kept = [setting for setting in query.split("&") if setting.partition("=")[0] in _DSN_PLACE]
        return " ".join([f"{scheme}://{address}", *kept])
    if "=" not in dsn:
        return dsn.rpartition("@")[2]
    return " ".join(f"{key}={value}" for key, value in _DSN_SETTING.findall(dsn) if key in _DSN_PLACE)


def fill(template: str, values: dict[str, str]) -> str:
    """A part in square brackets is left out unless it has all its values."""

    def optional(part: re.Match[str]) -> str:
        return part[1] if all(name in values for name in re.findall(r"\{(\w+)\}", part[1])) else ""

    text = re.sub(
        r"\{(\w+)\}", lambda name: values.get(name[1], "(not given)"), re.sub(r"\[(.*?)\]", optional, template)
    )
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if len(line) <= LONGEST:
        return line
    kept = LONGEST - 50
    return f"{line[:kept]}{HIDDEN} and {len(line) - kept} more characters"

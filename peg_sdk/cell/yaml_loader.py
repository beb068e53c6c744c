"""The YAML library, set up to be quick on the tens of thousands of numbers in an outline."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tag import Tag

LONG_BYTES = 64 * 1024
"""Only an outline makes a text longer. libyaml parses that, 25 times as quickly as Python does, but
wants quotes around a colon inside brackets."""

DECIMAL = Tag(suffix="tag:yaml.org,2002:float")
"""The tag of a node that `float` reads as it stands."""

_DECIMAL_TEXT = re.compile(r"-?[0-9]+\.[0-9]+")


def yaml_for(text: bytes | str) -> YAML:
    """Return the loader for a text."""
    yaml = YAML(typ="safe", pure=len(text) <= LONG_BYTES)
    yaml.Resolver = _Resolver
    return yaml


class _Resolver(VersionedResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if value and implicit[0] and _DECIMAL_TEXT.fullmatch(value):
            return DECIMAL
        return super().resolve(kind, value, implicit)

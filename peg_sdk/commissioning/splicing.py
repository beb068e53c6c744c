"""Change values in YAML text, and leave every other character as it was typed."""

import json
import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from ruamel.yaml import MappingNode, ScalarNode, SequenceNode

from peg_sdk.cell.yaml_loader import yaml_for


def spliced(text: str, keys: list[str], value: Any) -> str:
    """Return the text with a number, list or null set at a path of keys, added if missing."""
    node = yaml_for(text).compose(text)
    _place_empty_values(text, node)
    while keys and isinstance(node, MappingNode):
        child = next((child for key, child in node.value if key.value == keys[0]), None)
        if child is None:
            return _added(text, node, keys, value)
        node, keys = child, keys[1:]
    return _replaced(text, node, _nested(keys, value))


def _place_empty_values(text: str, node: Any) -> None:
    """Mark each empty value just after its colon; the parser marks it at the next key."""
    for key, child in node.value if isinstance(node, MappingNode) else ():
        if child.start_mark.index == child.end_mark.index:
            after_colon = text.find(":", key.end_mark.index) + 1
            child.start_mark = child.end_mark = SimpleNamespace(index=after_colon)
        _place_empty_values(text, child)


def _nested(keys: list[str], value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


def _replaced(text: str, node: Any, value: Any) -> str:
    if isinstance(node, SequenceNode) and isinstance(value, list) and len(value) == len(node.value):
        # Item by item, for the sake of comments between them.
        for item, number in reversed(list(zip(node.value, value, strict=True))):
            text = _replaced(text, item, number)
        return text
    start, end = node.start_mark.index, _end(node)
    gap = " " if start == end else ""
    if not isinstance(node, ScalarNode) and not node.flow_style:
        gap = "  "  # A block list may start in its key's column; an inline value may not.
    return text[:start] + gap + _inline(value) + text[end:]


def _added(text: str, mapping: Any, keys: list[str], value: Any) -> str:
    if mapping.flow_style:
        at = _end(mapping.value[-1][1]) if mapping.value else _end(mapping) - 1
        entry = _inline(_nested(keys, value))[1:-1]
        return text[:at] + (", " if mapping.value else "") + entry + text[at:]
    newline = "\r\n" if "\r\n" in text else "\n"
    column = mapping.value[0][0].start_mark.column
    lines = [f"{newline}{' ' * (column + 2 * depth)}{key}:" for depth, key in enumerate(keys)]
    end = _end(mapping)
    at = end + len(re.split(r"[\r\n]", text[end:], maxsplit=1)[0])
    return f"{text[:at]}{''.join(lines)} {_inline(value)}{text[at:]}"


def _end(node: Any) -> int:
    """Where a value's last character ends. A block's own mark takes in the comments after it."""
    if isinstance(node, ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])

"""Parse YAML that came from a user or a file, without trusting it."""

from typing import Any

import yaml
from yaml.composer import Composer

# Aliases can make a small file stand for gigabytes.
_MAX_CHARS = 8_000_000


class BoundedLoader(yaml.CSafeLoader, Composer):
    """Parses in C but builds the tree in Python.

    The C composer holds the GIL for a whole document, and deep nesting overflows
    its stack.
    """

    def __init__(self, text: str) -> None:
        """Initialize the loader."""
        super().__init__(text)
        Composer.__init__(self)

    def root(self) -> yaml.Node | None:
        """Return the tree of the only document."""
        try:
            node = Composer.get_single_node(self)
            if node is not None and _count(node, {}) > _MAX_CHARS:
                raise yaml.YAMLError(
                    f"the YAML stands for more than {_MAX_CHARS} characters"
                )
        except RecursionError as err:
            raise yaml.YAMLError("the YAML is nested too deeply") from err
        return node

    def build(self, node: yaml.Node | None) -> Any:
        """Return the value of a tree."""
        return None if node is None else self.construct_document(node)


def _count(node: yaml.Node, counted: dict[int, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value)
    if id(node) not in counted:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = (child for pair in children for child in pair)
        counted[id(node)] = 1 + sum(_count(child, counted) for child in children)
    return counted[id(node)]


class _FileLoader(BoundedLoader):
    """Leaves tags such as !secret and !include as text."""


def _tag_as_text(loader: BoundedLoader, _suffix: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    return f"{node.tag} {node.value}".rstrip()


_FileLoader.add_multi_constructor("!", _tag_as_text)
# A lone = is a value of its own type, which PyYAML cannot build.
_FileLoader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


def from_yaml(text: str) -> Any:
    """Return the value of a YAML document."""
    if not isinstance(text, str):
        raise TypeError("from_yaml needs text. Was the file read without an error?")
    loader = _FileLoader(str(text))
    return loader.build(loader.root())

"""Parse YAML that came from a user or a file, without trusting it."""

from typing import Any, override

import yaml
from yaml.composer import Composer

# Aliases can make a small file stand for gigabytes.
_MAX_CHARS = 8_000_000
_BUILT = "built"
_MERGE = "tag:yaml.org,2002:merge"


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
            if node is not None:
                _checked_size(node)
        except RecursionError as err:
            raise yaml.YAMLError("the YAML is nested too deeply") from err
        return node

    def build(self, node: yaml.Node | None) -> Any:
        """Return the value of a tree."""
        return None if node is None else self.construct_document(node)


class _Built(yaml.ScalarNode):
    """Stands in the tree for a part whose value has been built already."""

    def __init__(self, value: Any, size: int) -> None:
        super().__init__(_BUILT, value)
        self.size = size


def _checked_size(node: yaml.Node) -> int:
    if (size := _count(node, {})) > _MAX_CHARS:
        raise yaml.YAMLError(f"the YAML stands for more than {_MAX_CHARS} characters")
    return size


def _count(node: yaml.Node, counted: dict[int, int]) -> int:
    if isinstance(node, _Built):
        return node.size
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

    @override
    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Build each part at once.

        A whole file's tree takes many times the memory of its values, and collecting
        it as garbage would stop the event loop.
        """
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        is_key_or_merge = index is None or getattr(index, "tag", None) == _MERGE
        if is_alias or is_key_or_merge or isinstance(node, yaml.ScalarNode):
            return node
        size = _checked_size(node)
        return _Built(self.build(node), size)


def _tag_as_text(loader: BoundedLoader, _suffix: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    return f"{node.tag} {node.value}".rstrip()


_FileLoader.add_multi_constructor("!", _tag_as_text)
_FileLoader.add_constructor(_BUILT, lambda _, node: node.value)
# A lone = is a value of its own type, which PyYAML cannot build.
_FileLoader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


def from_yaml(text: str) -> Any:
    """Return the value of a YAML document."""
    if not isinstance(text, str):
        raise TypeError("from_yaml needs text. Was the file read without an error?")
    loader = _FileLoader(str(text))
    return loader.build(loader.root())

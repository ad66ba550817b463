"""The kinds of node in a Markdown file."""

from mow_merge.core.model.node import Kind

SECTION = Kind("section", "section", is_section=True, is_rewordable=True)
TOP = SECTION._replace(precedence=1)
FIELD = Kind("field", "line", is_rewordable=True)
TEXT = Kind("text", "line", is_prose=True, is_rewordable=True)
ITEM = Kind("item", "item", is_entry=True, is_rewordable=True)
HEADER = Kind("header", "header", is_frame=True, is_rewordable=True)
ROW = Kind("row", "row", is_entry=True, is_rewordable=True)
BLOCK = Kind("block", "block", is_prose=True, is_attachment=True, is_rewordable=True)
DIVIDER = Kind("divider", "divider", is_divider=True)

# Front matter counts as a section for the space that follows it.
FRONT_MATTER = Kind("section", "front matter", is_section=True, has_keys=True, precedence=2)
KEY = Kind("key", "key", is_scalar=True)
MAPPING = Kind("mapping", "mapping", has_keys=True)
LIST = Kind("list", "list", is_sequence=True)
ELEMENT = Kind("element", "element", is_entry=True, is_rewordable=True)
COMMENT = Kind("comment", "comment", is_rewordable=True)

WITHIN_FRONT_MATTER = (KEY, MAPPING, LIST, ELEMENT, COMMENT)

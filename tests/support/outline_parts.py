"""Draws the parts of an outline, such that many items differ by only a word or a symbol."""

from itertools import count, product

from hypothesis import strategies as st

from support.outlines import LISTS, Node, nodes

# Any two of these name different work, so a tick must never pass from one to another.
_TASKS = [
    f"{verb} the {subject} {thing}"
    for verb, subject, thing in product(
        ["Test", "Document", "Remove", "Profile", "Translate", "Ship"],
        ["C", "C++", "C#", "XML", "*.log", "log", "größe", "請求"],
        ["export", "export retry logic", "import for admins", "import for guests", "queue < 5", "queue > 5"],
    )
]
# No two of these share a word, and none has a rule that picks a winner.
_HEADINGS = ["Todos", "Blockers", "Decisions", "Notes", "Ideas", "Resolved", "Risks", "Deferred", "Questions"]
_HEADINGS += ["Rejected", "Lessons", "Chores", "Bugs", "Wishes"]
_LABELS = ["Backend", "Frontend", "Urgent", "Someday", "Fixed", "Dropped", "Billing", "Search", "Mobile"]
_LABELS += ["Legal", "Hosting", "Design", "Sales", "Support", "Security", "Payroll", "Mail", "Reports"]
_SERIES = ["REQ", "AUTH", "BUG", "API", "PAY", "DOC", "OPS", "SEC", "NET", "WEB", "APP", "LOG", "TAX", "PDF"]
_KEYS = ["owner", "area", "tags", "gaps", "reviewer", "branch", "risk", "links", "tier", "host", "room"]


class Parts:
    """Hands out no key or text twice, so that a text in a result can be traced to its node."""

    def __init__(self, draw):
        self.draw = draw
        self._keys = count()
        self._used = set()

    def pick(self, options):
        return options[self.draw(st.integers(0, len(options) - 1))]

    def one_in(self, chances):
        return self.pick(range(chances)) == chances - 1

    def several(self, make, least, most):
        return tuple(make() for _ in range(self.pick(range(least, most + 1))))

    def unused(self, options):
        self._used.add(choice := self.pick([one for one in options if one not in self._used]))
        return choice

    def node(self, kind, text="", **fields):
        return Node(next(self._keys), kind, text, **fields)

    def task(self):
        # Neighbours in the list are the most alike, so half of all tasks come from its start.
        return self.unused(self.pick([[one for one in _TASKS if one not in self._used][:6], _TASKS]))

    def item(self, group, name="", may_nest=False):
        nests = may_nest and group.kind != "table" and self.one_in(4)
        children = self.several(lambda: self.item(group), 1, 2) if nests else ()
        ticked = group.kind in ("task", "table") and self.one_in(4)
        return self.node("item", self.task(), name=name, ticked=ticked, children=children)

    def new_id(self, group, may_collide):
        ids = [f"{group.name}-{number:02}" for number in range(7, 19)]
        if may_collide:
            return self.pick([one for one in ids if one not in {item.name for item in group.children}][:2])
        return self.unused(ids)

    def heading(self):
        return self.unused(_HEADINGS)

    def label(self):
        return self.unused(_LABELS)

    def group(self, is_labelled, most=4):
        label = self.label() if is_labelled else ""
        series = self.unused(_SERIES) if self.one_in(4) else ""
        group = self.node(self.pick(("task", *LISTS)), label, name=series)
        ids = (series and f"{series}-{number:02}" for number in count(1))
        items = self.several(lambda: self.item(group, next(ids), may_nest=True), 1, most)
        return group._replace(children=items)

    def section(self, most=4):
        # Only the first list may lack a label, since two bare lists in a row would read as one.
        groups = [self.group(self.one_in(3), most)]
        groups += [self.group(True, most)] if most > 2 and self.one_in(3) else []
        return self.node("section", self.heading(), children=tuple(groups))

    def value(self):
        return self.pick(["ann{}x", '"see: {}x"', "src/{}x.py"]).format(next(self._keys))

    def scalar(self, name=""):
        return self.node("scalar", self.value(), name=name)

    def yaml_key(self, parent):
        """Both sides may well choose the same one."""
        return self.pick([key for key in _KEYS if key not in {child.name for child in parent.children}][:2])

    def field(self, name):
        kind = self.pick(["scalar", "sequence", "mapping", "flow", "entries"])
        if kind == "scalar":
            return self.scalar(name)
        if kind == "mapping":
            return self._mapping(name)
        children = self.several(self._mapping if kind == "entries" else self.scalar, 1, 2)
        return self.node("flow" if kind == "flow" else "sequence", name=name, children=children)

    def _mapping(self, name=""):
        return self.node("mapping", name=name, children=(self.scalar("truth"), self.scalar("reason")))

    def document(self, most_sections, fewest_fields=0):
        names = iter(_KEYS)
        front = self.node("front", children=self.several(lambda: self.field(next(names)), fewest_fields, 2))
        sections = self.several(self.section, 1, most_sections)
        if len(sections) > 1 and self.one_in(3):
            sections = _with_twin(*sections)
        return self.node("document", children=(front, self.node("body", children=sections)))


def _with_twin(first, second, *others):
    """Repeat an item's words in another section, as "Write the tests" recurs in each phase."""
    text = next(node.text for node in nodes(first) if node.kind == "item")
    group, *groups = second.children
    group = group._replace(children=(group.children[0]._replace(text=text), *group.children[1:]))
    return (first, second._replace(children=(group, *groups)), *others)

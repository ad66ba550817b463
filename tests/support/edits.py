"""Changes to the STATE.md that the `plain` and `repo` fixtures start from, as lists of replacements."""


def decision(text):
    return [("\n### Pending Todos", f"- [Phase 04]: {text}\n\n### Pending Todos")]


def position(time, status):
    return [("T09:00", f"T{time}"), ("Status: Ready to execute", f"Status: {status}")]


OURS = decision("CSV uses semicolons") + position("10:00", "Writing CSV")
THEIRS = decision("PDF fonts are embedded") + position("11:00", "Writing PDF")


def assert_merged(text):
    """OURS and THEIRS, in either role."""
    assert text.count("CSV uses semicolons") == text.count("PDF fonts are embedded") == 1
    assert "Status: Writing PDF" in text
    assert "Writing CSV" not in text
    assert "<<<" not in text

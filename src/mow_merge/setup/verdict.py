"""What one of doctor's checks says."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "fault"


class Diagnosis(NamedTuple):
    check: str
    status: Status
    message: str
    # Agents run this unread, so it must discard nothing. It is None where only the owner can choose.
    repair: str | None = None

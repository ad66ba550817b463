"""Regular expressions that are compiled on first use.

Compiling them all would take longer than a small merge, which uses fewer than half of them.
"""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """The method is kept, so that later calls cost nothing more."""
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Call the result's methods. The functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Deferred(pattern, flags))

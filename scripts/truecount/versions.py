# SPDX-License-Identifier: GPL-2.0-only
"""Linux's version numbers."""

import re
import sys
from functools import lru_cache

NUMBER = re.compile(r"\d{1,9}")


# The reader of results asks for the same few versions at every guard of every case.
@lru_cache
def version_key(version: str) -> tuple[int, ...]:
    """Order upstream versions, with a release after its candidates."""
    release, _, candidate = version.partition("-rc")
    numbers = [int(number) for number in NUMBER.findall(release)]
    return (*[*numbers, 0, 0][:3], int(candidate) if NUMBER.fullmatch(candidate) else sys.maxsize)

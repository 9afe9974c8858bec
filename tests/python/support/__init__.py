"""What the Python tests share: the installed library, and ways to call it."""

from support.calls import ChnError, Handle, chn
from support.library import PREFIX, ROOT, ffi, lib

__all__ = ["PREFIX", "ROOT", "ChnError", "Handle", "chn", "ffi", "lib"]

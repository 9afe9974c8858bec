"""The ADBC driver, as a DB-API connection of the package adbc-driver-manager."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from adbc_driver_manager import dbapi

from chnative._options import connection_options

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from chnative._connect_keywords import ConnectKeywords

_LIBRARY = "libadbc_driver_chnative." + {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")


def driver_path() -> str:
    """A wheel holds the driver. Otherwise it is in the folder that has the package's `python`."""
    package = Path(__file__).parent
    return str(package / _LIBRARY if (package / _LIBRARY).exists() else package.parents[1] / _LIBRARY)


def connect(url: str | None = None, **keywords: "Unpack[ConnectKeywords]") -> dbapi.Connection:
    """Takes the arguments of `chnative.connect`."""
    options = connection_options(url, keywords).texts()
    return dbapi.connect(driver=driver_path(), db_kwargs=options, autocommit=True)

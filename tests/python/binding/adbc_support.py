import adbc_driver_manager
import pytest


def rows(cursor, sql, parameters=None):
    cursor.execute(sql, parameters)
    return cursor.fetchall()


def failure_of(action, *arguments, **keywords):
    with pytest.raises(adbc_driver_manager.Error) as caught:
        action(*arguments, **keywords)
    return caught.value

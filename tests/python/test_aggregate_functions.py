"""The state of every function that the server lists is read, compared with its own bytes, and inserted back.

A plain run takes a few arguments for each function, on 26.11. With CHN_ALL_STATES it takes every argument and
combinator, on each engine.
"""

import os

import pytest

from servers import LATEST, MODERN, Endpoint, ServerError
from support import ChnError, blocks, chn, column_values, schema
from support.aggregates import ARGUMENTS, CALLS, SETTINGS, STATELESS

ALL = bool(os.environ.get("CHN_ALL_STATES"))
NULLABLE_NUMBER = "nullIf(toUInt32(number), 2)"
FEW_ARGUMENTS = ["number", "toFloat32(number)", "toString(number)", NULLABLE_NUMBER]
# Rows for an empty state, a small one, one past the smallest forms, and a large one.
SIZES = (0, 3, 40, 300)
# Functions whose states take yet another form when they are very large.
GROWING = ("uniq", "quantileTiming", "quantileDD", "quantileDeterministic", "groupBitmap", "quantileGK")

INCOMPARABLE = ["QBit", "Variant", "Dynamic", "JSON", "State"]
# The server cannot parse the types of its own min and max states of these. We refuse those of groupFormat.
LEFT_OUT = {
    "min": ["QBit"],
    "max": ["QBit"],
    "minMappedArrays": INCOMPARABLE,
    "maxMappedArrays": INCOMPARABLE,
    "groupFormat": INCOMPARABLE,
}
# It adds their floats in the order of a hash table, so the last digits differ between copies.
UNSTABLE_ON_26_7 = ("timeSeriesDerivToGrid", "timeSeriesPredictLinearToGrid")
# The starts of the names of functions whose states a server does not send faithfully under a combinator.
BITMAP_OPERATIONS = ("groupBitmapAnd", "groupBitmapOr", "groupBitmapXor")
SENT_BADLY = {
    # It lists their samples in no fixed order.
    ("26.7", "State"): ("timeSeries",),
    # It names version 1 and writes version 0, which its own remote() cannot read either.
    ("26.9", "ForEach"): ("quantileDeterministic", "quantilesDeterministic"),
    # It falls back to version 0, which leaves out whether the state has begun.
    ("26.9", "OrNull"): BITMAP_OPERATIONS,
    ("26.9", "OrDefault"): BITMAP_OPERATIONS,
}

# The combinators, and what they make of a function's arguments.
COMBINATORS = {
    "If": lambda arguments: [*arguments, "number % 7 > 1"],
    "Array": lambda arguments: [f"[{argument}]" for argument in arguments],
    "ForEach": lambda arguments: [f"[{argument}, {argument}]" for argument in arguments],
    "Map": lambda arguments: [f"map(toString(number % 2), {argument})" for argument in arguments],
    "Distinct": list,
    "OrNull": list,
    "OrDefault": list,
    "Resample": lambda arguments: [*arguments, "toInt8(number % 5)"],
    "ArgMin": lambda arguments: [*arguments, "toString(number % 2)"],
    "ArgMax": lambda arguments: [*arguments, "number % 2"],
    "Tuple": lambda arguments: [f"({argument}, {argument})" for argument in arguments],
    "SimpleState": list,
    "State": list,
}


@pytest.fixture(params=[LATEST, *MODERN] if ALL else [LATEST])
def database(request, engines):
    server = engines(request.param)
    name = f"states_{os.getpid()}"
    server.sql(f"CREATE DATABASE {name}")
    yield Endpoint(server.engine, server.tcp_port, server.http_port, name)
    server.sql(f"DROP DATABASE {name}")


def split_call(call):
    """The parameters and the arguments of `(parameters)(arguments)` or of `(arguments)`."""
    lists, depth, quoted = [], 0, False
    for mark in call:
        quoted ^= mark == "'"
        depth += 0 if quoted else (mark in "([") - (mark in ")]")
        if not quoted and depth == 1 and mark == "(":
            lists.append([""])
        elif not quoted and depth == 1 and mark == ",":
            lists[-1].append("")
        elif depth > 0:
            lists[-1][-1] += mark
    return lists if len(lists) == 2 else ([], *lists)


def state(name, call, argument, *combinators):
    parameters, arguments = split_call(call)
    arguments = [text.replace("{}", argument) for text in arguments]
    for combinator in combinators:
        arguments = COMBINATORS[combinator](arguments)
        parameters += ["-1", "6", "2"] if combinator == "Resample" else []
    listed = f"({','.join(parameters)})" if parameters else ""
    return f"{name}{''.join(combinators)}State{listed}({','.join(arguments)})"


def readable(output):
    return output.decode(errors="backslashreplace").removesuffix("\n")


def answer(server, sql):
    try:
        return readable(server.http(sql, **SETTINGS))
    except ServerError:
        return None


def accepted(server, expressions):
    """Those of which the server can write a state."""
    probe = "SELECT length(CAST({} AS s, 'String')), toTypeName(s) FROM numbers(9)"
    answers = {text: answer(server, probe.format(text)) for text in dict.fromkeys(expressions)}
    return [text for text, found in answers.items() if found and "\tAggregateFunction(" in found]


def is_read_whole(server, column):
    """As a String a state has a length, which shows where it ends."""
    sql = f"SELECT {column}, CAST({column} AS String), toTypeName({column}) FROM source"
    with chn.connect(server.url(receive_timeout=2, **SETTINGS)) as conn:
        try:
            read = list(blocks(conn.query(sql)))
        except ChnError:
            return False
    # Under -OrNull and -OrDefault, 26.9 sends version 0 of a state whose String has version 1.
    is_older = "(1, " in str(column_values(read[0].column(2))[0]) and "(1, " not in schema(read[0])[0][1]
    if is_older and server.engine == "26.9":
        return True
    return all(column_values(block.column(0)) == column_values(block.column(1)) for block in read)


def check_states(server, expressions, sizes=SIZES):
    assert expressions
    misread = []
    for start in range(0, len(expressions), 40):
        batch = expressions[start : start + 40]
        listed = ", ".join(f"{text} AS s{i}" for i, text in enumerate(batch))
        rows = " UNION ALL ".join(f"SELECT {size} AS size, {listed} FROM numbers({size})" for size in sizes)
        server.sql(f"CREATE OR REPLACE TABLE source ENGINE = Memory AS {rows}", **SETTINGS)
        # Not Memory, which would keep a block's own type: 26.7 leaves some parameters out of its name.
        for table in ("copy", "own_copy"):
            server.sql(
                f"CREATE OR REPLACE TABLE {table} AS source ENGINE = MergeTree ORDER BY size", **SETTINGS
            )
        # The server reads its own states back too, since that can reorder a set.
        server.sql(
            "INSERT INTO own_copy SELECT size, COLUMNS('^s\\d') APPLY(s -> s::String) FROM source", **SETTINGS
        )
        misread += [text for i, text in enumerate(batch) if not is_read_whole(server, f"s{i}")]
        if misread:
            continue
        with chn.connect(server.url(**SETTINGS)) as conn:
            read = list(blocks(conn.query("SELECT * FROM source")))
            with conn.insert("copy", None, 0) as insert:
                for block in read:
                    insert.write(block)
                insert.finish()
        check_results(server, range(len(batch)))
    assert not misread, " ".join(misread)


def check_results(server, columns):
    results = f"SELECT {', '.join(f'finalizeAggregation(s{i})' for i in columns)} FROM {{}} ORDER BY size"
    expected = answer(server, results.format("own_copy"))
    found = None if expected is None else readable(server.http(results.format("copy"), **SETTINGS))
    if expected is not None and found == expected:
        return
    if expected is not None and server.engine != "26.7":
        assert found == expected
    elif len(columns) == 1:
        # Some have no result for too few rows, and 26.7 loses some states in its own copy.
        assert expected is None or found == answer(server, results.format("source")), server.sql(
            f"SELECT toTypeName(s{columns[0]}) FROM source LIMIT 1"
        )
    else:
        check_results(server, columns[: len(columns) // 2])
        check_results(server, columns[len(columns) // 2 :])


def listed_functions(server):
    return server.sql("SELECT name FROM system.functions WHERE is_aggregate AND alias_to = ''").split()


def test_every_function_and_combinator_of_the_server_is_tested(database):
    assert set(listed_functions(database)) <= {*CALLS, *STATELESS}
    combinators = database.sql("SELECT name FROM system.aggregate_function_combinators WHERE NOT is_internal")
    assert set(combinators.split()) <= {*COMBINATORS, "Merge"}
    calls = ["()", "(number)", "([number])", "(number, 1)", "(1)(number)", "(1)(number, number)"]
    assert not accepted(database, [f"{name}State{call}" for name in STATELESS for call in calls])


@pytest.mark.parametrize("part", range(16 if ALL else 1))
def test_states_of_every_function(database, part):
    expressions = []
    for name in sorted(set(listed_functions(database)) - set(STATELESS))[part :: 16 if ALL else 1]:
        if database.engine == "26.7" and name in UNSTABLE_ON_26_7:
            continue
        found = []
        for argument in ARGUMENTS if ALL else FEW_ARGUMENTS + ARGUMENTS:
            if found and not ALL and argument not in FEW_ARGUMENTS:
                break
            if any(word in argument for word in LEFT_OUT.get(name, ())):
                continue
            calls = CALLS[name] if ALL or not found else CALLS[name][:1]
            found += accepted(database, [state(name, call, argument) for call in calls])
        assert found, name
        expressions += found
    check_states(database, expressions)


def test_very_large_states(database):
    names = [name for name in CALLS if name.startswith(GROWING)]
    arguments = ["number * 7919", "toString(number)"] if ALL else ["number * 7919"]
    expressions = [state(name, call, text) for name in names for call in CALLS[name] for text in arguments]
    sizes = (2000, 150000)
    check_states(database, accepted(database, expressions), sizes)


@pytest.mark.parametrize("combinator", COMBINATORS)
def test_each_combinator(database, combinator):
    names = ["sum", "uniq", "groupArray", "sumCount", "argMax", "quantiles"]
    arguments = ["number", NULLABLE_NUMBER]
    if ALL:
        names = sorted(set(listed_functions(database)) - set(STATELESS))
        arguments += ["nullIf(toFloat64(number), 2)"]
    names = [name for name in names if not name.startswith(SENT_BADLY.get((database.engine, combinator), ()))]
    # -State cannot be applied to itself, so these two go under another combinator.
    applied = (combinator, "If") if combinator.endswith("State") else (combinator,)
    expressions = [state(name, CALLS[name][0], text, *applied) for name in names for text in arguments]
    values = ARGUMENTS if ALL else ["toString(number)"]
    # The result of -State is a state's bytes, in which the server lists JSON paths in no fixed order.
    values = [text for text in values if combinator != "State" or "JSON" not in text]
    expressions += [state("any", "({})", text, *applied) for text in values]
    check_states(database, accepted(database, expressions))


@pytest.mark.parametrize("inner", COMBINATORS if ALL else ["If", "OrNull", "ForEach"])
def test_nested_combinators(database, inner):
    names = ["sum", "uniq", "count", "groupArray", "sumCount", "argMax"] if ALL else ["sum"]
    expressions = [
        state(name, CALLS[name][0], argument, inner, outer)
        for name in names
        for outer in COMBINATORS
        for argument in ("number", NULLABLE_NUMBER)
    ]
    check_states(database, accepted(database, expressions))


def test_merges_map_keys_and_nullable_conditions(database):
    merges = [
        state(f"{name}Merge", "({})", f"initializeAggregation('{name}State', {argument})", outer)
        for name in ("sum", "uniq")
        for argument in ("number", NULLABLE_NUMBER)
        for outer in ("If", "Array", "ForEach", "Map", "OrNull", "Resample")
    ]
    keys = [f"avgMapState(map({argument}, number))" for argument in (ARGUMENTS if ALL else FEW_ARGUMENTS)]
    conditions = [
        f"{name}IfState({argument}, nullIf(number % 7 > 1, 5))"
        for name in ("sum", "count", "uniq", "groupArray")
        for argument in ("number", NULLABLE_NUMBER)
    ]
    for expressions in (merges, keys, conditions):
        check_states(database, accepted(database, expressions))

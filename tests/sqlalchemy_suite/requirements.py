"""What ClickHouse has and lacks, where that differs from the suite's guess."""

from sqlalchemy.testing import exclusions, provision
from sqlalchemy.testing.requirements import SuiteRequirements

HAS = """
    array_type comment_reflection cross_schema_reflection ctes date_historic datetime_historic
    datetime_timezone except_ infinity_floats intersect precision_numerics_enotation_small
    precision_numerics_many_significant_digits precision_numerics_retains_significant_digits regexp_match
    regexp_replace schemas table_ddl_if_exists index_ddl_if_exists temp_table_names timestamp_microseconds
    tuple_in unicode_ddl union uuid_data_type view_column_reflection views window_functions
    supports_is_distinct_from
    reflect_table_options
"""
LACKS = {
    "no foreign keys to reflect or enforce": "foreign_key_constraint_reflection on_update_cascade",
    "no row of defaults alone": "empty_inserts empty_inserts_executemany",
    "no unique keys": "unique_constraint_reflection duplicate_key_raises_integrity_error",
    "no generated keys": "autoincrement_insert autoincrement_without_sequence implements_get_lastrowid",
    "no order in a skipping index": "indexes_with_ascdesc reflect_indexes_with_ascdesc",
}


class Requirements(SuiteRequirements):
    pass


for name in HAS.split():
    setattr(Requirements, name, property(lambda _: exclusions.open()))
for lack, names in LACKS.items():
    for name in names.split():
        setattr(
            Requirements, name, property(lambda _, lack=lack: exclusions.closed(f"ClickHouse has {lack}"))
        )


@provision.temp_table_keyword_args.for_db("clickhouse")
def _temporary_table(_config, _engine):
    return {"prefixes": ["TEMPORARY"]}

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt64Type;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, RecordBatchReader, StringArray};
use chnative::{Block, Options, Query};

use crate::{FAILS_MIDWAY, connect, number};

#[test]
fn a_result_reads_as_record_batches() {
    let mut conn = connect();
    let result = conn.query("SELECT number AS n FROM numbers(1000) SETTINGS max_block_size = 300").unwrap();
    let batches = result.into_record_batches(None).unwrap();
    assert_eq!(batches.schema().field(0).metadata()["clickhouse.type"], "UInt64");
    let sum = |batch: RecordBatch| batch.column(0).as_primitive::<UInt64Type>().values().iter().sum::<u64>();
    assert_eq!(batches.map(Result::unwrap).map(sum).sum::<u64>(), 499_500);

    let failing = conn.query(FAILS_MIDWAY).unwrap().into_record_batches(None).unwrap();
    assert!(failing.last().unwrap().unwrap_err().to_string().contains("midway"));
}

#[test]
fn a_batch_is_inserted_with_checks() {
    let batch = |numbers: Vec<i64>| {
        let names: ArrayRef = Arc::new(StringArray::from(vec!["a", "bc"]));
        RecordBatch::try_from_iter([("s", names), ("n", Arc::new(Int64Array::from(numbers)))]).unwrap()
    };
    let mut conn = connect();
    conn.execute("CREATE TEMPORARY TABLE t (n UInt8, s LowCardinality(String))").unwrap();
    let mut insert = conn.insert("t", &[]).unwrap();
    let header = insert.header().unwrap();
    let refusal = Block::from_record_batch(&batch(vec![1, 256]), Some(&header)).unwrap_err().message;
    assert!(refusal.contains("row 1") && refusal.contains("'n'"), "{refusal}");
    insert.write(&Block::from_record_batch(&batch(vec![1, 255]), Some(&header)).unwrap()).unwrap();
    insert.finish().unwrap();
    assert_eq!(number(&mut conn, "SELECT sum(n + length(s)) FROM t"), 259);
}

/// The server parses the cases' JSON.
fn cases_without_tables() -> Vec<Query> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/data/select.jsonl");
    let sql = "SELECT query, settings
               FROM format(JSONEachRow, 'query String, setup Array(String), settings Map(String, String)', {c:String})
               WHERE empty(setup)";
    let listing = Query::new(sql).unwrap().param("c", &*std::fs::read_to_string(path).unwrap()).unwrap();
    let mut queries = Vec::new();
    for block in connect().start_query(&listing, None).unwrap().map(Result::unwrap) {
        let (settings, bounds) = (block.column(1).child(0), block.column(1).offsets().unwrap());
        let [names, values] = [0, 1].map(|index| settings.child(index).strings().unwrap());
        for (row, sql) in block.column(0).strings().unwrap().iter().enumerate() {
            let entries = bounds[row] as usize..bounds[row + 1] as usize;
            queries.push(entries.fold(Query::new(sql).unwrap(), |query, entry| {
                let name = format!("setting.{}", String::from_utf8_lossy(names.get(entry).unwrap()));
                query.set(&name, values.get(entry).unwrap()).unwrap()
            }));
        }
    }
    queries
}

#[test]
fn every_type_passes_full_validation() {
    let options = Options::new().unwrap().set("arrow_strings", "binary").unwrap();
    let queries = cases_without_tables();
    assert!(queries.len() > 100);
    let mut conn = connect();
    for query in &queries {
        for block in conn.start_query(query, None).unwrap().map(Result::unwrap) {
            let batch = block.to_record_batch(Some(&options)).unwrap_or_else(|e| panic!("{block:?}: {e}"));
            assert_eq!(batch.num_rows(), block.rows());
            for column in batch.columns() {
                column.to_data().validate_full().unwrap_or_else(|e| panic!("{block:?}: {e}"));
            }
        }
    }
}

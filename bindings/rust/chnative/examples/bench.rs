//! A contender for `tools/dev bench`: reads a workload, and prints the sum of its values.

use chnative::{Column, Connection, Layout, Result};

fn string_lengths(offsets: &[u64]) -> u64 {
    offsets.iter().zip(&offsets[1..]).map(|(start, end)| end - start).sum()
}

fn sum(column: Column<'_>) -> Result<u64> {
    Ok(match column.layout() {
        Layout::Fixed if column.width() == 4 => column.values::<u32>()?.iter().map(|&v| u64::from(v)).sum(),
        Layout::Fixed => column.values::<u64>()?.iter().fold(0, |total, &value| total.wrapping_add(value)),
        Layout::String => string_lengths(column.strings()?.offsets),
        Layout::Nullable => {
            let values = column.child(0).values::<f64>()?;
            values.iter().zip(column.nulls()?).map(|(&v, &null)| v as i64 as u64 * u64::from(null == 0)).sum()
        }
        Layout::Dictionary => {
            let offsets = column.child(0).strings()?.offsets;
            let length = |&index: &u8| offsets[usize::from(index) + 1] - offsets[usize::from(index)];
            column.indexes::<u8>()?.iter().map(length).sum()
        }
        _ => column.children().map(|(_, child)| sum(child)).sum::<Result<u64>>()?,
    })
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut conn = Connection::connect(&std::env::var("BENCH_URL")?)?;
    let mut total = 0u64;
    for block in conn.query(&std::env::var("BENCH_SQL")?)? {
        for (_, column) in block?.columns() {
            total = total.wrapping_add(sum(column)?);
        }
    }
    println!("{total}");
    Ok(())
}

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

#[derive(chnative::Row)]
struct Event<'a> {
    id: u64,
    name: &'a str,
    score: f64,
    tags: Vec<u32>,
}

fn event_sum(event: &Event<'_>) -> u64 {
    event.id + event.name.len() as u64 + event.score as u64 + u64::from(event.tags.iter().sum::<u32>())
}

fn insert_events(conn: &mut Connection, blocks: u64) -> Result<u64> {
    let names: Vec<_> = (0..1000).map(|i| format!("event-{i}")).collect();
    let event = |i: u32| Event {
        id: i.into(),
        name: &names[i as usize % 1000],
        score: f64::from(i) / 8.0,
        tags: vec![i % 7, 3],
    };
    let events: Vec<_> = (0..50_000).map(event).collect();
    let mut insert = conn.insert("events_sink", &[])?;
    let by_slices = std::env::args().any(|argument| argument == "--slices");
    for _ in 0..blocks {
        if by_slices {
            insert.write_rows(&events)?;
        } else {
            events.iter().try_for_each(|event| insert.write_row(event))?;
        }
    }
    insert.finish()?;
    Ok(blocks * events.len() as u64)
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut conn = Connection::connect(&std::env::var("BENCH_URL")?)?;
    let workload = std::env::var("BENCH_WORKLOAD")?;
    if workload == "events_insert" {
        println!("{}", insert_events(&mut conn, std::env::var("BENCH_COUNT")?.parse()?)?);
        return Ok(());
    }
    let mut total = 0u64;
    for block in conn.query(&std::env::var("BENCH_SQL")?)? {
        let block = block?;
        if workload == "events" {
            for event in block.read::<Event<'_>>()? {
                total += event_sum(&event?);
            }
            continue;
        }
        for (_, column) in block.columns() {
            total = total.wrapping_add(sum(column)?);
        }
    }
    println!("{total}");
    Ok(())
}

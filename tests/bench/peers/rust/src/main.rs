//! The `clickhouse` crate as a contender, on the table `events` of workloads.py.

use std::env::var;

#[derive(clickhouse::Row, serde::Serialize, serde::Deserialize)]
struct Event<'a> {
    id: u64,
    name: &'a str,
    score: f64,
    tags: Vec<u32>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = format!("http://{}:{}", var("BENCH_HOST")?, var("BENCH_PORT")?);
    let client = clickhouse::Client::default().with_url(url);
    let mut total = 0;
    if var("BENCH_WORKLOAD")? == "events" {
        let mut cursor = client.query(&var("BENCH_SQL")?).fetch::<Event<'_>>()?;
        while let Some(event) = cursor.next().await? {
            let tags: u32 = event.tags.iter().sum();
            total += event.id + event.name.len() as u64 + event.score as u64 + u64::from(tags);
        }
    } else {
        let names: Vec<_> = (0..1000).map(|i| format!("event-{i}")).collect();
        let event = |i: u32| Event {
            id: i.into(),
            name: &names[i as usize % 1000],
            score: f64::from(i) / 8.0,
            tags: vec![i % 7, 3],
        };
        let events: Vec<_> = (0..50_000).map(event).collect();
        let mut insert = client.insert::<Event<'_>>("events_sink").await?;
        for _ in 0..var("BENCH_COUNT")?.parse()? {
            for event in &events {
                insert.write(event).await?;
                total += 1;
            }
        }
        insert.end().await?;
    }
    println!("{total}");
    Ok(())
}

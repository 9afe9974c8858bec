#[derive(chnative::Row)]
struct Score {
    name: String,
    score: u64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut conn = chnative::Connection::connect(&std::env::args().nth(1).ok_or("usage: scores URL")?)?;
    conn.execute("CREATE TEMPORARY TABLE scores (name String, score UInt64)")?;
    let scores = [("low", 10), ("middle", 20), ("high", 30)];
    conn.insert_rows("scores", &scores.map(|(name, score)| Score { name: name.into(), score }))?;
    let query = chnative::Query::new("SELECT * FROM scores WHERE score > ?")?.bind(15)?;
    for row in conn.fetch_all::<Score>(&query)? {
        println!("{} {}", row.name, row.score);
    }
    Ok(())
}

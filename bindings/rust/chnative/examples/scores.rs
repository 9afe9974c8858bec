use chnative::{Builder, Connection, Query};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("usage: scores URL")?;
    let mut conn = Connection::connect(&url)?;
    conn.execute("CREATE TEMPORARY TABLE scores (name String, score UInt64)")?;

    let mut insert = conn.insert("scores", &["name", "score"])?;
    let mut builder = Builder::for_header(&insert.header()?)?;
    builder.slot(0).set_strings(["low", "middle", "high"])?;
    builder.slot(1).set_values(&[10u64, 20, 30])?;
    insert.write(&builder.finish()?)?;
    insert.finish()?;

    let sql = "SELECT name, score FROM scores WHERE score > {least:UInt64}";
    for block in conn.start_query(&Query::new(sql)?.param("least", "15")?, None)? {
        let block = block?;
        let scores: &[u64] = block.column(1).values()?;
        for (name, score) in block.column(0).strings()?.iter().zip(scores) {
            println!("{} {score}", String::from_utf8_lossy(name));
        }
    }
    Ok(())
}

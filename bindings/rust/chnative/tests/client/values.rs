//! What values mean, with the types of every feature.

mod any;
mod copies;
mod table;
mod times;

use std::fs;

/// A file that the tests of all languages share.
fn shared_file(name: &str) -> String {
    fs::read_to_string(format!("{}/../../../tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

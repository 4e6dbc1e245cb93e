//! Times DataFusion's `create_hashes`. The protocol is that of ../time_hashes.cpp.

use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::time::{Duration, Instant};

use datafusion_common::arrow::ipc::reader::FileReader;
use datafusion_common::hash_utils::{create_hashes, RandomState};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, offset, rows, milliseconds] = arguments.as_slice() else {
        return Err("expected FILE OFFSET ROWS MILLISECONDS".into());
    };
    let batch = FileReader::try_new(File::open(path)?, None)?.next().ok_or("the file has no batch")??;
    let keys = batch.slice(offset.parse()?, rows.parse()?);
    let state = RandomState::with_seed(0);
    let mut hashes = vec![0; keys.num_rows()];

    let mut fastest = Duration::MAX;
    let deadline = Instant::now() + Duration::from_millis(milliseconds.parse()?);
    while Instant::now() < deadline {
        // The caller has to clear the hashes. That is left out of the time.
        hashes.fill(0);
        let start = Instant::now();
        create_hashes(black_box(keys.columns()), &state, black_box(&mut hashes))?;
        fastest = fastest.min(start.elapsed());
    }
    println!("{}", fastest.as_nanos());
    hashes.iter().for_each(|hash| println!("{hash}"));
    Ok(())
}

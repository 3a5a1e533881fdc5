//! Parses the files named on stdin with hcl-edit, on one thread, and does nothing else: the floor
//! that the benchmark compares akslint with.

use std::{fs, hint, io};

fn main() -> io::Result<()> {
    for path in io::stdin().lines() {
        let text = fs::read_to_string(path?)?;
        hint::black_box(hcl::edit::parser::parse_body(&text).is_ok());
    }
    Ok(())
}

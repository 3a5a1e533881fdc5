//! Shows findings through the caller's own miette handler.

use std::io::{self, Write};

use akslint::Diagnostic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for finding in &akslint::check(["fixtures/sample"])?.findings {
        let diagnostic = miette::Report::new(Diagnostic::from(finding));
        writeln!(io::stdout(), "{diagnostic:?}")?;
    }
    Ok(())
}

//! What the fuzz targets share.

use akslint::{Checker, Format, Reporter};

/// Runs a check of `input` and writes its report, which may let no escape through.
///
/// Writing every format would take most of the time, so the input's length picks one.
pub fn exercise(checker: &Checker, input: &[u8]) {
    let Ok(report) = checker.check() else { return };
    let format = Format::ALL[input.len() % Format::ALL.len()];
    let text = Reporter::new(format).verbose(true).render(&report);
    assert!(!text.contains('\u{1b}'), "an escape in {format}");
}

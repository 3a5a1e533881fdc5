//! What the fuzz targets share.

use akslint::{Checker, Format, Reporter};

/// Runs a check and writes its report in every format, none of which may let an escape through.
pub fn exercise(checker: &Checker) {
    let Ok(report) = checker.check() else { return };
    for &format in Format::ALL {
        let text = Reporter::new(format).verbose(true).render(&report);
        assert!(!text.contains('\u{1b}'), "an escape in {format}");
    }
}

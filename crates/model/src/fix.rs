//! What `akslint fix` changes.

use std::sync::Arc;

use crate::{Finding, Remedy, Report, SourceFile};

/// The remedies that were chosen, and the files as they would leave them. Nothing is written yet.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fix {
    /// The report of the files as they are.
    pub before: Report,
    /// Each finding that is fixed with its remedy, in the order in which they are applied. The
    /// places of each are in the text that the earlier ones leave.
    pub applied: Vec<(Finding, Remedy)>,
    /// Each file that changes, as it is and as it will be, in path order.
    pub files: Vec<[Arc<SourceFile>; 2]>,
    /// The report of the files as they will be.
    pub after: Report,
}

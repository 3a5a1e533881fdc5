//! What a proof needs to know of the files, which this crate cannot read.

use akslint_model::{Amendment, Edit, Inventory, Run, Slicer};

/// The files that an inventory was read from. The provided methods suit one that has none.
pub trait Texts: Sync {
    /// The edits that replace the literals which `amendments` change.
    fn literal_edits(&self, _model: &Slicer<'_>, _amendments: &[Amendment]) -> Option<Vec<Edit>> {
        None
    }

    /// Sets of edits, each of which may make all of `amendments`. Only [`Self::evaluate`] can tell.
    fn placements(&self, _model: &Slicer<'_>, _amendments: &[Amendment]) -> Vec<Vec<Edit>> {
        Vec::new()
    }

    /// Whether the repository may have runs that the inventory lacks.
    fn has_unread_runs(&self) -> bool {
        false
    }

    /// The runs that use the file at `path`, or `None` if more than `limit` roots do.
    fn runs_using(&self, _path: &str, _limit: usize) -> Option<Vec<Run>> {
        Some(Vec::new())
    }

    /// Whether [`Self::evaluate`] can follow edits. Under a plan it cannot.
    fn can_evaluate(&self) -> bool {
        false
    }

    /// The inventory of `runs`, in their order, once `edits` are made. What Azure has is joined to
    /// it anew.
    fn evaluate(&self, _runs: &[Run], _edits: &[Edit]) -> Option<Inventory> {
        None
    }
}

/// No files at all, so no remedy has edits.
impl Texts for () {}

//! The interface between the engine and a rule.

use std::fmt;

use akslint_model::RuleInfo;

use super::findings::Findings;
use super::policy::RulePolicy;
use crate::analysis::{Analysis, RangeAllocator};
use crate::change::Change;

/// A check. Its findings go through ignore comments, severity settings and merging.
pub trait Rule: Send + Sync {
    /// Its name and explanation.
    fn info(&self) -> &RuleInfo;

    /// Reports to `findings` whatever is wrong in `context`.
    fn check(&self, context: &mut Context<'_>, findings: &mut Findings<'_>);

    /// Whether it has the inputs that it needs. If not, it counts as turned off.
    fn applies(&self, _context: &Context<'_>) -> bool {
        true
    }

    /// How the engine treats it.
    fn policy(&self) -> RulePolicy {
        RulePolicy::DEFAULT
    }
}

impl fmt::Debug for dyn Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rule").field(&self.info().name).finish()
    }
}

/// What a rule works with.
#[derive(Debug)]
pub struct Context<'a> {
    /// The inventory, with its defaults and totals.
    pub analysis: &'a Analysis<'a>,
    /// The change that leads to the inventory, if `--plan` or `--base` gives the state before it.
    pub(crate) change: Option<&'a Change<'a>>,
    /// All rules share one allocator, so that no two remedies propose the same range.
    pub(crate) allocator: RangeAllocator<'a>,
}

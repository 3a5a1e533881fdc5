//! Applying the rules: ignore comments, severities, merging and the summaries.

mod baseline;
mod draft;
mod findings;
mod ignores;
mod merge;
mod summaries;

use std::fmt;
use std::iter::once;

use akslint_model::{Inventory, Report, RuleInfo};

pub use self::draft::Draft;
pub use self::findings::Findings;
pub(crate) use self::summaries::shown;
use crate::change::Earlier;
use crate::{Analysis, Settings};

/// A check. Its findings go through ignore comments, severity settings and merging.
pub trait Rule: Send + Sync {
    /// Its name and explanation.
    fn info(&self) -> &RuleInfo;

    /// Reports whatever is wrong in `analysis`.
    fn check(&self, analysis: &Analysis<'_>, findings: &mut Findings<'_>);

    /// Whether it has the inputs that it needs. If not, it counts as turned off.
    fn applies(&self, _analysis: &Analysis<'_>) -> bool {
        true
    }
}

impl fmt::Debug for dyn Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rule").field(&self.info().name).finish()
    }
}

/// Applies the rules to `inventory`.
pub fn check(inventory: &Inventory, settings: &Settings) -> Report {
    let base = inventory.extraction.base.as_ref();
    let base = base.map(|base| (base, Earlier::new(&base.inventory, inventory)));
    let deployed = inventory.extraction.before.as_ref();
    let deployed = deployed.map(|it| (it, Earlier::new(&it.inventory, inventory)));
    let analysis = Analysis::new(inventory, settings);
    let analysis = match (&deployed, &base) {
        (Some((plan, earlier)), _) => analysis.after(earlier, Some(&plan.replacements)),
        (None, Some((_, earlier))) => analysis.after(earlier, None),
        (None, None) => analysis,
    };
    // What the revision leaves undecided a plan may decide, so what is deployed counts as old too.
    let revision = base.iter().map(|(_, earlier)| earlier);
    let past = revision.flat_map(|it| once(it).chain(deployed.iter().map(|(_, earlier)| earlier)));
    // The rules about changes apply there as well, so that a comment left for them is not new.
    let nothing = Earlier::default();
    let past = past.map(|it| Analysis::new(&it.inventory, settings).after(&nothing, None));
    let past: Vec<_> = past.collect();

    let (mut report, mut old) = apply(&analysis).into_report(past.iter().map(apply));
    let selected = inventory.runs.iter().filter(|run| run.selected);
    report.runs = selected.cloned().collect();
    report
        .unclaimed_var_files
        .clone_from(&inventory.extraction.unclaimed);
    report.clusters = summaries::clusters(&analysis);
    report.pools = summaries::pools(&analysis);
    report.subnets = summaries::subnets(&analysis);
    if let (Some((base, _)), Some(then)) = (&base, past.first()) {
        old.reference.clone_from(&base.reference);
        old.commit.clone_from(&base.commit);
        old.subnets = baseline::subnets(&report.subnets, &summaries::subnets(then));
        report.base = Some(old);
    }
    report
}

fn apply<'a>(analysis: &'a Analysis<'a>) -> Findings<'a> {
    let settings = analysis.settings();
    let is_on = |rule: &&dyn Rule| settings.is_on(rule.info().name) && rule.applies(analysis);
    let mut rules: Vec<_> = settings.each_rule().filter(is_on).collect();
    // It can only tell which comments are unused once the others have run.
    rules.sort_by_key(|rule| rule.info().name == crate::rules::UNUSED_IGNORE);

    let mut findings = Findings::new(analysis);
    for rule in rules {
        findings.apply(rule);
    }
    findings
}

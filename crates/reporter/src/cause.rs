//! Undecided checks, grouped so that one missing input is told once.

use std::collections::{BTreeSet, HashMap, HashSet};

use akslint_model::{Location, Report, Undecided};

use crate::text::escape::inline;
use crate::text::words::short_list;

/// The rule that stands for every check of a cluster that could not be read.
const CLUSTER_NOT_CHECKED: &str = "cluster-not-checked";

/// One missing input, and the checks that wait for it.
pub(crate) struct Cause<'a> {
    pub(crate) reason: &'a str,
    pub(crate) location: &'a Location,
    pub(crate) checks: Vec<&'a Undecided>,
}

impl<'a> Cause<'a> {
    /// Every cause, in the report's order.
    pub(crate) fn all(report: &'a Report) -> Vec<Self> {
        let mut causes: Vec<Self> = Vec::new();
        let mut indices = HashMap::new();
        for check in &report.undecided {
            let (reason, location) = (check.reason.as_str(), &check.location);
            let key = (reason, location.path(), location.range());
            let index = *indices.entry(key).or_insert(causes.len());
            match causes.get_mut(index) {
                Some(cause) => cause.checks.push(check),
                None => causes.push(Self {
                    reason,
                    location,
                    checks: vec![check],
                }),
            }
        }
        causes
    }

    /// Every cause if `verbose`, and otherwise those that hide a whole cluster or pool.
    pub(crate) fn shown(report: &'a Report, verbose: bool) -> Vec<Self> {
        let mut causes = Self::all(report);
        causes.retain(|cause| verbose || cause.hides_cluster());
        causes
    }

    /// Whether a whole cluster or pool went unread.
    pub(crate) fn hides_cluster(&self) -> bool {
        let mut checks = self.checks.iter();
        checks.any(|check| check.rule == CLUSTER_NOT_CHECKED)
    }

    /// How to supply the input. Lines after the first are text to add to a file.
    pub(crate) fn help(&self) -> Option<&'a str> {
        self.checks.iter().find_map(|check| check.help.as_deref())
    }

    /// The paragraphs of text to add to a file, each once. Roots and environments may need their own.
    pub(crate) fn additions(&self) -> Vec<&'a str> {
        let helps = self.checks.iter().filter_map(|check| check.help.as_deref());
        let texts = helps.filter_map(|help| Some(help.split_once('\n')?.1));
        let mut seen = HashSet::new();
        texts
            .flat_map(|text| text.split("\n\n"))
            .filter(|text| seen.insert(*text))
            .collect()
    }

    /// What was not checked and why, on one line.
    pub(crate) fn headline(&self) -> String {
        let reason = inline(self.reason);
        let rules = short_list(&self.distinct(|check| [&check.rule]));
        let hidden = self.hides_cluster();
        match short_list(&self.distinct(|check| [&check.resource])) {
            resources if resources.is_empty() => format!("{rules} not checked: {reason}"),
            resources if hidden => format!("{resources} not checked: {reason}"),
            resources => format!("{rules} not checked for {resources}: {reason}"),
        }
    }

    /// `undecided`, or `undecided[cluster-not-checked]` for the kind that is always shown.
    pub(crate) fn title(&self) -> String {
        if self.hides_cluster() {
            format!("undecided[{CLUSTER_NOT_CHECKED}]")
        } else {
            "undecided".to_owned()
        }
    }

    /// The `names` of all the checks: escaped, sorted, and each once.
    pub(crate) fn distinct<I>(&self, names: impl Fn(&'a Undecided) -> I) -> Vec<String>
    where
        I: IntoIterator<Item = &'a String>,
    {
        let names: BTreeSet<_> = self.checks.iter().copied().flat_map(names).collect();
        let names = names.into_iter().filter(|name| !name.is_empty());
        names.map(|name| inline(name).into_owned()).collect()
    }
}

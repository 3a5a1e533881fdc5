//! Undecided checks, grouped so that one missing input is reported once.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use akslint_model::sort::distinct;
use akslint_model::{Help, Location, Report, Undecided};

use crate::text::escape::{inline, inline_owned};
use crate::text::lists::short_list;

/// The checks that wait for one missing input: they share their `reason` and `location`.
pub(crate) struct UndecidedGroup<'a> {
    pub(crate) reason: &'a str,
    pub(crate) location: &'a Location,
    pub(crate) checks: Vec<&'a Undecided>,
}

impl<'a> UndecidedGroup<'a> {
    /// Every group, in the report's order.
    pub(crate) fn all(report: &'a Report) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        let mut indices = HashMap::new();
        for check in &report.undecided {
            let (reason, location) = (check.reason.as_str(), &check.location);
            let key = (reason, location.path(), location.range());
            let index = *indices.entry(key).or_insert(groups.len());
            match groups.get_mut(index) {
                Some(group) => group.checks.push(check),
                None => groups.push(Self {
                    reason,
                    location,
                    checks: vec![check],
                }),
            }
        }
        groups
    }

    /// Every group if `verbose`, and otherwise only those that [hide a cluster](Self::hides_cluster).
    pub(crate) fn visible(report: &'a Report, verbose: bool) -> Vec<Self> {
        let mut groups = Self::all(report);
        groups.retain(|group| verbose || group.hides_cluster());
        groups
    }

    /// Whether a whole cluster or pool could not be read, as in a remote module.
    pub(crate) fn hides_cluster(&self) -> bool {
        self.checks.iter().any(|check| check.hides_cluster())
    }

    /// The help of the first check that has any.
    pub(crate) fn help(&self) -> Option<Cow<'a, Help>> {
        self.checks.iter().find_map(|check| check.typed_help())
    }

    /// The distinct snippets for `akslint.toml` of all the checks, since two environments that lack
    /// the same input may each need an entry of their own.
    pub(crate) fn snippets(&self) -> Vec<String> {
        let mut snippets = Vec::new();
        for help in self.checks.iter().filter_map(|check| check.typed_help()) {
            snippets.extend(help.snippets.iter().map(ToString::to_string));
        }
        let mut seen = HashSet::new();
        snippets.retain(|snippet| seen.insert(snippet.clone()));
        snippets
    }

    /// ``max-pods not checked for module.aks.….apps: variable `pods` has no value``
    pub(crate) fn headline(&self) -> String {
        let reason = inline(self.reason);
        let rules = short_list(&self.distinct(|check| [&check.rule]));
        let hides_cluster = self.hides_cluster();
        match short_list(&self.distinct(|check| [&check.resource])) {
            resources if resources.is_empty() => format!("{rules} not checked: {reason}"),
            resources if hides_cluster => format!("{resources} not checked: {reason}"),
            resources => format!("{rules} not checked for {resources}: {reason}"),
        }
    }

    /// `undecided`, or `undecided[cluster-not-checked]` if it hides a cluster.
    pub(crate) fn title(&self) -> String {
        match self.checks.iter().find(|check| check.hides_cluster()) {
            Some(check) => format!("undecided[{}]", check.rule),
            None => "undecided".to_owned(),
        }
    }

    /// The values that `names` gives for the checks: escaped, sorted, and each once.
    pub(crate) fn distinct<I>(&self, names: impl Fn(&'a Undecided) -> I) -> Vec<String>
    where
        I: IntoIterator<Item = &'a String>,
    {
        let names = distinct(self.checks.iter().copied().flat_map(names));
        let names = names.into_iter().filter(|name| !name.is_empty());
        names.map(|name| inline_owned(name)).collect()
    }
}

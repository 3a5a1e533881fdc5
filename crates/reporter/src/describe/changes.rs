//! What a change does to each cluster and pool. Names are in backticks, and nothing is escaped.

use std::collections::HashSet;

use akslint_model::text::{Grouped, counted, listed};
use akslint_model::{Action, Footprint, Report, ResourceChange, ResourceKind};

use crate::text::lists::{labelled_list, short_list};
use crate::text::table::{Content, Table};

/// The disruptive actions as verbs, the worst first.
const VERBS: [(Action, &str); 5] = [
    (Action::Destroyed, "destroys"),
    (Action::Replaced, "replaces"),
    (Action::Refused, "fails for"),
    (Action::Rebuilt, "rebuilds"),
    (Action::Reimaged, "reimages"),
];

/// `This change destroys 1 pool and rebuilds 2 pools`, or `None` if it disrupts nothing. It counts a
/// resource once, however many environments it is in, and holds none of the user's text.
pub(crate) fn disruption(report: &Report) -> Option<String> {
    let rows = report.changes.as_deref()?;
    let clauses = VERBS.into_iter().filter_map(|(action, verb)| {
        let counts = [ResourceKind::Cluster, ResourceKind::Pool]
            .into_iter()
            .filter_map(|kind| {
                let rows = rows
                    .iter()
                    .filter(|row| (row.action, row.kind) == (action, kind));
                let distinct: HashSet<_> = rows.map(|row| (&row.root, &row.resource)).collect();
                (!distinct.is_empty()).then(|| counted(distinct.len() as u64, noun(kind)))
            });
        let counts = listed(counts, "and");
        (!counts.is_empty()).then(|| format!("{verb} {counts}"))
    });
    let clauses = listed(clauses, "and");
    (!clauses.is_empty()).then(|| format!("This change {clauses}"))
}

/// What a change does in one root, in the environments in which it does the same.
pub(crate) struct Review<'r> {
    environments: Vec<&'r str>,
    /// Never empty.
    rows: &'r [ResourceChange],
}

impl<'r> Review<'r> {
    pub(crate) fn all(report: &'r Report) -> Vec<Self> {
        let rows = report.changes.as_deref().unwrap_or_default();
        let mut reviews = Vec::<Self>::new();
        for rows in rows.chunk_by(|a, b| (&a.root, &a.environment) == (&b.root, &b.environment)) {
            let environment = rows[0].environment.as_deref();
            let mut of_root = reviews
                .iter_mut()
                .rev()
                .take_while(|it| it.root() == rows[0].root);
            let same = of_root.find(|it| !it.environments.is_empty() && it.says_the_same_as(rows));
            match same {
                Some(same) => same.environments.extend(environment),
                None => reviews.push(Self {
                    environments: Vec::from_iter(environment),
                    rows,
                }),
            }
        }
        reviews
    }

    fn root(&self) -> &'r str {
        &self.rows[0].root
    }

    fn says_the_same_as(&self, rows: &[ResourceChange]) -> bool {
        let bare = |row: &ResourceChange| {
            let mut row = row.clone();
            row.environment = None;
            row
        };
        self.rows.iter().map(bare).eq(rows.iter().map(bare))
    }

    /// `root_path` writes a root's folder as the format writes paths.
    pub(crate) fn title(&self, root_path: impl Fn(&str) -> String) -> String {
        let root = Some(root_path(self.root())).filter(|path| path != ".");
        let environments: Vec<_> = self
            .environments
            .iter()
            .map(|name| format!("`{name}`"))
            .collect();
        let root = root.map(|path| format!("root `{path}`"));
        let scope: Vec<_> = root
            .into_iter()
            .chain(labelled_list("environment", &environments))
            .collect();
        let within = if scope.is_empty() { "" } else { " in " };
        format!("What this change does{within}{}", scope.join(", "))
    }

    /// Keeps at most `limit` resources, and says how many it dropped.
    pub(crate) fn truncate(&mut self, limit: usize) -> usize {
        let (kept, rest) = self.rows.split_at(self.rows.len().min(limit));
        self.rows = kept;
        rest.len()
    }

    pub(crate) fn table(&self) -> Table {
        let column = |pick: fn(Footprint) -> Option<u64>| {
            move |row: &ResourceChange| figure(pick(row.before), pick(row.after))
        };
        let indented = |row: &ResourceChange| {
            let indent = if row.cluster.is_some() { "  " } else { "" };
            format!("{indent}{}", label(row))
        };
        Table::of(self.rows)
            .with("Resource", Content::Prose, indented)
            .with("Change", Content::Prose, |row| row.action)
            .with("Nodes", Content::Number, column(|it| it.nodes))
            .with("vCPUs", Content::Number, column(|it| it.vcpus))
            .with("Addresses", Content::Number, column(|it| it.addresses))
            .finish()
    }

    /// What the table has no room for: each resource's label, with at least one remark.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        self.rows.iter().filter_map(|row| {
            let remarks: Vec<_> = cause(row)
                .into_iter()
                .chain(row.notes.iter().cloned())
                .collect();
            (!remarks.is_empty()).then(|| (label(row), remarks))
        })
    }
}

fn noun(kind: ResourceKind) -> &'static str {
    if kind == ResourceKind::Pool {
        "pool"
    } else {
        "cluster"
    }
}

fn label(row: &ResourceChange) -> String {
    match &row.name {
        Some(name) => format!("{} `{name}`", noun(row.kind)),
        None => format!("`{}`", row.resource),
    }
}

fn cause(row: &ResourceChange) -> Option<String> {
    let names: Vec<_> = row
        .attributes
        .iter()
        .map(|path| format!("`{path}`"))
        .collect();
    let list = short_list(&names);
    match (names.len(), row.action) {
        (0, _) => None,
        (_, Action::Undecided) => Some(format!("what happens depends on {list}")),
        (1, _) => Some(format!("{list} changes")),
        _ => Some(format!("{list} change")),
    }
}

/// `8`, `8 (+5)` or `? (was 3)`.
fn figure(before: Option<u64>, after: Option<u64>) -> String {
    let text =
        |number: Option<u64>| number.map_or("?".to_owned(), |number| Grouped(number).to_string());
    match before.zip(after) {
        _ if before == after => text(after),
        Some((before, after)) => {
            let sign = if after > before { '+' } else { '-' };
            format!(
                "{} ({sign}{})",
                Grouped(after),
                Grouped(after.abs_diff(before))
            )
        }
        None => format!("{} (was {})", text(after), text(before)),
    }
}

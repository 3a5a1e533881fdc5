//! Which locations the `akslint-ignore` comments cover, and which comments were used.

use std::cmp::Reverse;

use akslint_model::sort::StableSort;
use akslint_model::{Extraction, IgnoreComment, IgnoreUse, Location};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub(super) struct Ignores<'a> {
    /// By rule and then by file. Sorted by start, so that a scope comes before those nested in it.
    scopes: FxHashMap<&'a str, FxHashMap<&'a str, Vec<Scope<'a>>>>,
    /// For each rule, the comments that have silenced something.
    used: FxHashMap<&'a str, FxHashSet<&'a Location>>,
    /// The same as roots, rules and comments.
    by_root: FxHashSet<(&'a str, &'a str, &'a Location)>,
    /// The roots, rules and files that have an undecided check.
    undecided: FxHashSet<(&'a str, &'a str, &'a str)>,
}

/// The line, block or file that one comment covers.
#[derive(Debug)]
struct Scope<'a> {
    comment: &'a IgnoreComment,
    /// The index of the innermost scope that encloses this one.
    outer: Option<usize>,
}

impl<'a> Ignores<'a> {
    pub(super) fn new(extraction: &'a Extraction) -> Self {
        let mut comments: Vec<_> = extraction.ignores.iter().collect();
        comments.stable_sort_by_key(|comment| {
            (
                comment.covers.range().start,
                Reverse(comment.covers.range().end),
            )
        });
        let mut scopes: FxHashMap<_, FxHashMap<_, Vec<Scope<'_>>>> = FxHashMap::default();
        for comment in comments {
            for rule in &comment.rules {
                let files = scopes.entry(rule.as_str()).or_default();
                let scopes = files.entry(comment.covers.path()).or_default();
                let end = comment.covers.range().end;
                let outer = enclosing_scopes(scopes)
                    .find(|&index| scopes[index].comment.covers.range().end >= end);
                scopes.push(Scope { comment, outer });
            }
        }
        let (used, by_root, undecided) = Default::default();
        let mut ignores = Self {
            scopes,
            used,
            by_root,
            undecided,
        };
        for IgnoreUse { rule, comment, .. } in &extraction.ignores_used_elsewhere {
            ignores.used.entry(rule).or_default().insert(comment);
        }
        ignores
    }

    /// Records that `rule` has an undecided check in `root`, of the block at `place`. Every comment
    /// for that rule in that file counts as used, since the check may fail once its input is known.
    pub(super) fn mark_undecided(&mut self, root: &'a str, rule: &'a str, place: &Location) {
        let files = self.scopes.get(rule);
        let Some((&file, scopes)) = files.and_then(|it| it.get_key_value(place.path())) else {
            return;
        };
        if self.undecided.insert((root, rule, file)) {
            for comment in scopes.iter().map(|scope| &scope.comment.location) {
                self.used.entry(rule).or_default().insert(comment);
                self.by_root.insert((root, rule, comment));
            }
        }
    }

    /// Whether a comment for `rule` covers any of `places`. Every such comment counts as used, by
    /// `root` if the places are those of a resource.
    pub(super) fn silence<'p>(
        &mut self,
        root: Option<&'a str>,
        rule: &'a str,
        places: impl IntoIterator<Item = &'p Location>,
    ) -> bool {
        let Some(files) = self.scopes.get(rule) else {
            return false;
        };
        let mut silenced = false;
        for place in places {
            let scopes = files.get(place.path()).map_or(&[][..], Vec::as_slice);
            let start = place.range().start;
            let started =
                scopes.partition_point(|scope| scope.comment.covers.range().start <= start);
            for comment in enclosing_scopes(&scopes[..started]).map(|index| scopes[index].comment) {
                if comment.covers.contains(place) {
                    self.used.entry(rule).or_default().insert(&comment.location);
                    (self.by_root).extend(root.map(|root| (root, rule, &comment.location)));
                    silenced = true;
                }
            }
        }
        silenced
    }

    /// Counts as used whatever was used in `other`.
    pub(super) fn add_uses(&mut self, other: Self) {
        for (rule, comments) in other.used {
            self.used.entry(rule).or_default().extend(comments);
        }
        self.by_root.extend(other.by_root);
    }

    pub(super) fn was_used(&self, comment: &IgnoreComment, rule: &str) -> bool {
        let used = self.used.get(rule);
        used.is_some_and(|comments| comments.contains(&comment.location))
    }

    /// The comments that the roots of the inventory have used, in any order.
    pub(super) fn uses(&self) -> impl Iterator<Item = IgnoreUse> {
        self.by_root.iter().map(|&(root, rule, comment)| IgnoreUse {
            root: root.to_owned(),
            rule: rule.to_owned(),
            comment: comment.clone(),
        })
    }
}

/// The indices of the last of `scopes` and of those that enclose it, innermost first.
fn enclosing_scopes(scopes: &[Scope<'_>]) -> impl Iterator<Item = usize> {
    std::iter::successors(scopes.len().checked_sub(1), |&index| scopes[index].outer)
}

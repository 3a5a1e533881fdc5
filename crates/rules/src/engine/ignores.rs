//! Which places the ignore comments cover.

use std::cmp::Reverse;

use akslint_model::{IgnoreComment, Location};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug)]
pub(super) struct Ignores<'a> {
    /// For each rule and file, ordered so that a cover comes before those inside it.
    covers: FxHashMap<&'a str, FxHashMap<&'a str, Vec<Cover<'a>>>>,
    /// For each rule, the comments that have silenced something.
    used: FxHashMap<&'a str, FxHashSet<&'a Location>>,
    /// Each rule and file with an undecided check. Any comment there may be needed once it is decided.
    doubted: FxHashSet<(&'a str, &'a str)>,
}

#[derive(Debug)]
struct Cover<'a> {
    comment: &'a IgnoreComment,
    /// The nearest earlier cover that reaches as far as this one.
    outer: Option<usize>,
}

impl<'a> Ignores<'a> {
    pub(super) fn new(comments: &'a [IgnoreComment]) -> Self {
        let mut comments: Vec<_> = comments.iter().collect();
        comments.sort_by_key(|it| (it.covers.range().start, Reverse(it.covers.range().end)));
        let mut covers: FxHashMap<_, FxHashMap<_, Vec<Cover<'_>>>> = FxHashMap::default();
        for comment in comments {
            for rule in &comment.rules {
                let files = covers.entry(rule.as_str()).or_default();
                let covers = files.entry(comment.covers.path()).or_default();
                let end = comment.covers.range().end;
                let outer =
                    outwards(covers).find(|&at| covers[at].comment.covers.range().end >= end);
                covers.push(Cover { comment, outer });
            }
        }
        let (used, doubted) = Default::default();
        Self {
            covers,
            used,
            doubted,
        }
    }

    /// Notes that a check by `rule` of the block at `place` is undecided.
    pub(super) fn doubt(&mut self, rule: &'a str, place: &Location) {
        let file = self
            .covers
            .get(rule)
            .and_then(|it| it.get_key_value(place.path()));
        self.doubted.extend(file.map(|(&file, _)| (rule, file)));
    }

    /// Whether a comment for `rule` covers any of `places`. Every such comment counts as used.
    pub(super) fn silence<'p>(
        &mut self,
        rule: &'a str,
        places: impl IntoIterator<Item = &'p Location>,
    ) -> bool {
        let Some(files) = self.covers.get(rule) else {
            return false;
        };
        let mut silenced = false;
        for place in places {
            let covers = files.get(place.path()).map_or(&[][..], Vec::as_slice);
            let start = place.range().start;
            let begun = covers.partition_point(|it| it.comment.covers.range().start <= start);
            for comment in outwards(&covers[..begun]).map(|at| covers[at].comment) {
                if comment.covers.contains(place) {
                    self.used.entry(rule).or_default().insert(&comment.location);
                    silenced = true;
                }
            }
        }
        silenced
    }

    pub(super) fn was_used(&self, comment: &IgnoreComment, rule: &str) -> bool {
        let used = self.used.get(rule);
        used.is_some_and(|comments| comments.contains(&comment.location))
            || self.doubted.contains(&(rule, comment.location.path()))
    }
}

/// The positions of the last cover and of those around it.
fn outwards(covers: &[Cover<'_>]) -> impl Iterator<Item = usize> {
    std::iter::successors(covers.len().checked_sub(1), |&at| covers[at].outer)
}

//! Lists of names that stay short, however many names there are.

use std::borrow::Borrow;

use akslint_model::text::{Grouped, listed, plural};

/// `a, b and c`, or beyond five names `a, b, c, d and 7 more`.
pub(crate) fn short_list<S: Borrow<str>>(names: &[S]) -> String {
    const NAMED: usize = 4;
    if names.len() <= NAMED + 1 {
        return listed(names.iter().map(S::borrow), "and");
    }
    let more = Grouped((names.len() - NAMED) as u64);
    format!("{} and {more} more", names[..NAMED].join(", "))
}

/// `environment prod`, `environments dev and prod`, or `None` if there are no `names`.
pub(crate) fn labelled_list(noun: &str, names: &[String]) -> Option<String> {
    let noun = plural(names.len() as u64, noun);
    (!names.is_empty()).then(|| format!("{noun} {}", short_list(names)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lists_end_with_a_count() {
        let items = ["a", "b", "c", "d", "e", "f"];
        assert_eq!(short_list(&items[..1]), "a");
        assert_eq!(short_list(&items[..5]), "a, b, c, d and e");
        assert_eq!(short_list(&items), "a, b, c, d and 2 more");
    }
}

//! Numbers, plurals and lists in English.

use std::borrow::Borrow;

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}

/// `noun`, with an `s` unless there is one of it.
pub(crate) fn plural(number: usize, noun: &str) -> String {
    format!("{noun}{}", if number == 1 { "" } else { "s" })
}

/// `1 pool`, `1,200 pools`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{} {}", grouped(number as u64), plural(number, noun))
}

/// `a, b and c`.
pub(crate) fn list<S: Borrow<str>>(items: &[S]) -> String {
    match items {
        [] => String::new(),
        [only] => only.borrow().to_owned(),
        [others @ .., last] => format!("{} and {}", others.join(", "), last.borrow()),
    }
}

/// Like [`list`], but beyond five items `a, b, c, d and 7 more`.
pub(crate) fn short_list<S: Borrow<str>>(items: &[S]) -> String {
    const NAMED: usize = 4;
    if items.len() <= NAMED + 1 {
        return list(items);
    }
    let more = grouped((items.len() - NAMED) as u64);
    format!("{} and {more} more", items[..NAMED].join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_agree_with_their_noun() {
        let counts = [0, 1, 1_002_003].map(|number| count(number, "pool"));
        assert_eq!(counts, ["0 pools", "1 pool", "1,002,003 pools"]);
    }

    #[test]
    fn long_lists_end_with_a_count() {
        let items = ["a", "b", "c", "d", "e", "f"];
        assert_eq!(short_list(&items[..1]), "a");
        assert_eq!(short_list(&items[..5]), "a, b, c, d and e");
        assert_eq!(short_list(&items), "a, b, c, d and 2 more");
    }
}

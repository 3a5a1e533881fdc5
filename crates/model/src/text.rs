//! Numbers, plurals and lists in English, for the text of findings and reports.

use std::fmt::{self, Display};

/// A number that displays with thousands separators: `12,801`.
#[derive(Clone, Copy, Debug)]
pub struct Grouped(pub u64);

impl Display for Grouped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(f, "{small}"),
            large => write!(f, "{},{:03}", Self(large / 1000), large % 1000),
        }
    }
}

/// `noun` in the form that goes with `count`: `node`, `nodes`, `addresses`.
pub fn plural(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'x']) => "es",
        _ => "s",
    };
    format!("{noun}{ending}")
}

/// `count` and its noun: `1 node`, `1,200 nodes`, `3 addresses`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {}", Grouped(count), plural(count, noun))
}

/// `a`, `a or b`, `a, b or c`, where `conjunction` is `or`.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_separated() {
        let texts = [0, 999, 1000, 1_255_007].map(|number| Grouped(number).to_string());
        assert_eq!(texts, ["0", "999", "1,000", "1,255,007"]);
    }

    #[test]
    fn counts_agree_with_their_noun() {
        let texts = [0, 1, 1_002_003].map(|count| counted(count, "pool"));
        assert_eq!(texts, ["0 pools", "1 pool", "1,002,003 pools"]);
        assert_eq!(counted(2, "address"), "2 addresses");
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(listed([0; 0], "or"), "");
        assert_eq!(listed([1], "or"), "1");
        assert_eq!(listed([1, 2, 3], "or"), "1, 2 or 3");
    }
}

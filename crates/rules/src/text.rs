//! Numbers and names as messages show them.

use std::fmt::{self, Display};

/// A number with its thousands set apart: `12,801`.
#[derive(Clone, Copy, Debug)]
pub struct Figure(pub u64);

impl Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            small @ ..1000 => write!(f, "{small}"),
            large => write!(f, "{},{:03}", Self(large / 1000), large % 1000),
        }
    }
}

/// `1 node`, `2 nodes`, `3 addresses`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", Figure(count))
}

/// `a`, `a or b`, `a, b or c`, where `conjunction` is `or`.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The candidates, three at most, that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let name = name.to_ascii_lowercase();
    let mut least = (name.len() / 3).clamp(1, 4);
    let mut best = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(name.len()) > least {
            continue;
        }
        let distance = strsim::osa_distance(&name, &candidate.to_ascii_lowercase());
        if distance < least {
            least = distance;
            best.clear();
        }
        if distance == least && best.len() < 3 {
            best.push(candidate);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_set_apart() {
        let shown = [0, 999, 1000, 1_255_007].map(|number| Figure(number).to_string());
        assert_eq!(shown, ["0", "999", "1,000", "1,255,007"]);
    }

    #[test]
    fn lists_read_as_prose() {
        assert_eq!(listed([1], "or"), "1");
        assert_eq!(listed([1, 2, 3], "or"), "1, 2 or 3");
    }

    #[test]
    fn only_near_names_are_offered() {
        let names = ["max-pods", "pool-name"];
        assert_eq!(nearest("Max_Pod", names), ["max-pods"]);
        assert!(nearest("subnet", names).is_empty());
    }
}

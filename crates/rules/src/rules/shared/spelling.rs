//! Suggestions for a misspelt name.

/// The candidates, three at most, that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Vec<&'a str> {
    let name = name.to_ascii_lowercase();
    let mut least = (name.len() / 3).clamp(1, 4);
    let mut best = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(name.len()) > least {
            continue;
        }
        // A shared start, such as `Standard_`, adds nothing to the distance but much to its cost.
        let pairs = name.bytes().zip(candidate.bytes());
        let shared = pairs.take_while(|(a, b)| a.is_ascii() && a.eq_ignore_ascii_case(b));
        let start = shared.count();
        let rest = candidate[start..].to_ascii_lowercase();
        let distance = strsim::osa_distance(&name[start..], &rest);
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
    fn only_near_names_are_offered() {
        let names = ["max-pods", "pool-name"];
        assert_eq!(nearest("Max_Pod", names), ["max-pods"]);
        assert!(nearest("subnet", names).is_empty());
    }
}

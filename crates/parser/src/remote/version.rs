//! Module versions, and constraints on them.

use std::ops::Range;

/// A release. What follows a `-` or a `+` is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version([u32; 3]);

impl Version {
    const LOWEST: Self = Self([0; 3]);
    pub(super) const HIGHEST: Self = Self([u32::MAX; 3]);

    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::with_length(text).map(|(version, _)| version)
    }

    /// The version that a git revision names, if it is a tag such as `v1.2.0`.
    pub(super) fn of_tag(revision: &str) -> Option<Self> {
        let tag = revision.rsplit("tags/").next()?;
        Self::parse(tag).filter(|_| tag.contains('.'))
    }

    /// With how many of its numbers are written.
    fn with_length(text: &str) -> Option<(Self, usize)> {
        let text = text.trim().trim_start_matches('v');
        let (mut numbers, mut length) = ([0; 3], 0);
        for number in text.split(['-', '+']).next()?.split('.') {
            *numbers.get_mut(length)? = number.parse().ok()?;
            length += 1;
        }
        Some((Self(numbers), length))
    }

    /// The first version that differs in the number at `position`.
    fn next(mut self, position: usize) -> Self {
        self.0[position] = self.0[position].saturating_add(1);
        self.0[position + 1..].fill(0);
        self
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

/// The versions that a call accepts.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub(super) range: Range<Version>,
    excluded: Vec<Version>,
}

impl Constraint {
    pub(super) const ANY: Self = Self::within(Version::LOWEST..Version::HIGHEST);

    const fn within(range: Range<Version>) -> Self {
        let excluded = Vec::new();
        Self { range, excluded }
    }

    pub(super) fn exactly(version: Version) -> Self {
        Self::within(version..version.next(2))
    }

    /// Reads Terraform's syntax, such as `>= 7, < 10`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut constraint = Self::ANY;
        for clause in text.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let (operator, version) = clause.split_at(clause.find(char::is_alphanumeric)?);
            let (version, length) = Version::with_length(version)?;
            let range = match (operator.trim(), length) {
                ("" | "=", _) => version..version.next(2),
                // Unlike a provider's, a module's `~> 9` has no upper bound.
                (">=", _) | ("~>", 1) => version..Version::HIGHEST,
                ("~>", _) => version..version.next(length - 2),
                (">", _) => version.next(2)..Version::HIGHEST,
                ("<=", _) => Version::LOWEST..version.next(2),
                ("<", _) => Version::LOWEST..version,
                ("!=", _) => {
                    constraint.excluded.push(version);
                    continue;
                }
                _ => return None,
            };
            constraint.range = constraint.shared_with(&range);
        }
        Some(constraint)
    }

    pub(super) fn allows(&self, version: Version) -> bool {
        self.range.contains(&version) && !self.excluded.contains(&version)
    }

    pub(super) fn allows_any(&self, versions: &Range<Version>) -> bool {
        !self.shared_with(versions).is_empty()
    }

    fn shared_with(&self, other: &Range<Version>) -> Range<Version> {
        self.range.start.max(other.start)..self.range.end.min(other.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_follow_terraform() {
        for (constraint, allowed, refused) in [
            ("9.4.1", "9.4.1", "9.4.2"),
            ("= v9.4", "9.4.0", "9.4.1"),
            ("~> 9.0", "9.9.9", "10.0.0"),
            ("~>9.1.0", "9.1.7", "9.2.0"),
            ("~> 9", "11.0.0", "8.9.0"),
            (">= 7, < 10", "7.0.0", "10.0.0"),
            ("> 7.1, <= 8", "8.0.0", "7.1.0"),
            (">= 7, != 7.3.1", "7.3.2", "7.3.1"),
        ] {
            let parsed = Constraint::parse(constraint).unwrap();
            let allows = |version| parsed.allows(Version::parse(version).unwrap());
            assert!(allows(allowed) && !allows(refused), "{constraint}");
        }
    }

    #[test]
    fn malformed_constraints_are_refused() {
        for text in ["latest", "^9.0", ">=", "1.2.3.4", "9.x", "99999999999"] {
            assert!(Constraint::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn only_a_tag_names_a_version() {
        let versions = ["v0.4.0-pre1", "refs/tags/0.4", "1234567", "main"].map(Version::of_tag);
        let tagged = Version::parse("0.4.0");
        assert_eq!(versions, [tagged, tagged, None, None]);
    }
}

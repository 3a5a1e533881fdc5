//! Versions of modules and providers, and constraints on them.

use std::ops::Range;

use akslint_model::Release;

/// A major, minor and patch number. A suffix such as `-pre1` or `+build` is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version([u32; 3]);

impl Version {
    const LOWEST: Self = Self([0; 3]);
    pub(crate) const HIGHEST: Self = Self([u32::MAX; 3]);

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::with_length(text).map(|(version, _)| version)
    }

    /// The version that a git revision names, if it is a tag such as `v1.2.0`.
    pub(crate) fn of_tag(revision: &str) -> Option<Self> {
        let tag = revision.rsplit("tags/").next()?;
        Self::parse(tag).filter(|_| tag.contains('.'))
    }

    /// Parses `text`, and also returns how many numbers it has: 2 for `9.4`.
    fn with_length(text: &str) -> Option<(Self, usize)> {
        let text = text.trim().trim_start_matches('v');
        let (mut numbers, mut length) = ([0; 3], 0);
        for number in text.split(['-', '+']).next()?.split('.') {
            *numbers.get_mut(length)? = number.parse().ok()?;
            length += 1;
        }
        Some((Self(numbers), length))
    }

    /// Increments the number at `position` and zeroes the rest: `9.4.1` becomes `9.5.0` for 1.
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

/// A version constraint, such as `>= 7, != 7.3.1`.
#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub(crate) range: Range<Version>,
    excluded: Vec<Version>,
}

impl Constraint {
    pub(crate) const ANY: Self = Self::within(Version::LOWEST..Version::HIGHEST);

    const fn within(range: Range<Version>) -> Self {
        let excluded = Vec::new();
        Self { range, excluded }
    }

    pub(crate) fn exactly(version: Version) -> Self {
        Self::within(version..version.next(2))
    }

    /// Reads the `version` of a module call, such as `>= 7, < 10`. Here `~> 9` has no upper bound.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::parse_with(text, |_| Version::HIGHEST)
    }

    /// Reads the `version` of a provider. Here `~> 3` stops before 4.
    pub(crate) fn parse_for_provider(text: &str) -> Option<Self> {
        Self::parse_with(text, |version| version.next(0))
    }

    /// The oldest minor release that it allows.
    pub(crate) fn oldest_release(&self) -> Release {
        let Version([major, minor, _]) = self.range.start;
        Release::new(major, minor)
    }

    /// The newest minor release that it allows; `None` if it has no upper bound.
    pub(crate) fn newest_release(&self) -> Option<Release> {
        match self.range.end {
            Version::HIGHEST => None,
            Version([major, 0, 0]) => Some(Release::last_of(major.checked_sub(1)?)),
            Version([major, minor, 0]) => Some(Release::new(major, minor - 1)),
            Version([major, minor, _]) => Some(Release::new(major, minor)),
        }
    }

    /// `end_of_major` gives the upper bound of `~>` with a single number.
    fn parse_with(text: &str, end_of_major: fn(Version) -> Version) -> Option<Self> {
        let mut constraint = Self::ANY;
        for clause in text
            .split(',')
            .map(str::trim)
            .filter(|clause| !clause.is_empty())
        {
            let (operator, version) = clause.split_at(clause.find(char::is_alphanumeric)?);
            let (version, length) = Version::with_length(version)?;
            let range = match (operator.trim(), length) {
                ("" | "=", _) => version..version.next(2),
                (">=", _) => version..Version::HIGHEST,
                ("~>", 1) => version..end_of_major(version),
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
            constraint.range = constraint.intersection(&range);
        }
        Some(constraint)
    }

    pub(crate) fn allows(&self, version: Version) -> bool {
        self.range.contains(&version) && !self.excluded.contains(&version)
    }

    pub(crate) fn allows_any(&self, versions: &Range<Version>) -> bool {
        !self.intersection(versions).is_empty()
    }

    fn intersection(&self, other: &Range<Version>) -> Range<Version> {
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
    fn a_comparison_gives_its_upper_bound() {
        for (comparison, newest) in [
            ("3.47.0", Some(Release::new(3, 47))),
            (" = 3.47", Some(Release::new(3, 47))),
            ("~> 3.47.1", Some(Release::new(3, 47))),
            ("~>3.47", Some(Release::last_of(3))),
            ("~> 3", Some(Release::last_of(3))),
            ("< 4.0.0", Some(Release::last_of(3))),
            ("< 4.16", Some(Release::new(4, 15))),
            ("< 4.16.1", Some(Release::new(4, 16))),
            ("<= 4.16", Some(Release::new(4, 16))),
            (">= 3.0", None),
            ("!= 3.1.0", None),
            ("latest", None),
        ] {
            let constraint = Constraint::parse_for_provider(comparison);
            assert_eq!(
                constraint.and_then(|constraint| constraint.newest_release()),
                newest,
                "{comparison}"
            );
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

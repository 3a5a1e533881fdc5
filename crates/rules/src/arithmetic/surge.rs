//! The extra nodes of an upgrade.

use std::fmt;

use crate::limits::DEFAULT_SURGE_PERCENT;

/// A `max_surge` or `max_unavailable`. The default is AKS's `max_surge`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surge {
    /// A number of nodes.
    Nodes(u64),
    /// A share of the pool, rounded up.
    Percent(u64),
}

impl Surge {
    /// No extra nodes.
    pub const NONE: Self = Self::Nodes(0);

    /// Reads `3` or `33%`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_suffix('%') {
            Some(percent) => percent.parse().ok().map(Self::Percent),
            None => text.parse().ok().map(Self::Nodes),
        }
    }

    /// The extra nodes for a pool of `size`, which are never more than the pool has.
    pub fn nodes(self, size: u64) -> u64 {
        match self {
            Self::Nodes(nodes) => nodes.min(size),
            Self::Percent(percent) => size.saturating_mul(percent).div_ceil(100).min(size),
        }
    }

    /// Whether it is zero for a pool of any size.
    pub fn is_zero(self) -> bool {
        self.nodes(1) == 0
    }
}

impl Default for Surge {
    fn default() -> Self {
        Self::Percent(DEFAULT_SURGE_PERCENT)
    }
}

impl fmt::Display for Surge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nodes(nodes) => write!(f, "{nodes}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_round_up_and_nothing_exceeds_the_pool() {
        let nodes = |text, size| Surge::parse(text).unwrap().nodes(size);
        assert_eq!(nodes("33%", 10), 4);
        assert_eq!(nodes("10%", 10), 1);
        assert_eq!(nodes("10", 2), 2);
        assert_eq!(nodes("500%", 2), 2);
        assert_eq!(nodes("1", 0), 0);
    }

    #[test]
    fn anything_but_a_whole_number_is_malformed() {
        for text in ["", "%", "-1", "1.5", "10 %", "one"] {
            assert_eq!(Surge::parse(text), None, "{text}");
        }
    }
}

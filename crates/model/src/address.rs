//! Terraform addresses, such as `module.aks["blue"].azurerm_subnet.this[0]`.

use std::fmt;

/// A view of an address, of a reference, or of a path of attributes within a block.
///
/// A key may hold dots and brackets, so only this type takes an address apart. The empty address
/// is that of the root module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<'a>(&'a str);

/// One name of an address, with the key that follows it: `this[0]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// The name: `this`.
    pub name: &'a str,
    /// The key with its brackets: `[0]`. It is empty if there is none.
    pub key: &'a str,
}

impl<'a> Address<'a> {
    /// A view of `text`, which is written as Terraform prints an address.
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    /// The address as Terraform prints it.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Its steps, outermost first.
    pub fn steps(self) -> impl Iterator<Item = Step<'a>> {
        let mut start = 0;
        let parts = self.step_ends().map(move |end| {
            let part = &self.0[start..end];
            start = end + 1;
            part
        });
        parts.filter(|part| !part.is_empty()).map(Step::parse)
    }

    /// Its last step and the address before that: `a.b[0]` gives `a` and `b[0]`.
    pub fn split_last(self) -> Option<(Self, Step<'a>)> {
        let dot = self
            .step_ends()
            .take_while(|&end| end < self.0.len())
            .last();
        let (parent, last) = dot.map_or(("", self.0), |dot| (&self.0[..dot], &self.0[dot + 1..]));
        (!last.is_empty()).then(|| (Self(parent), Step::parse(last)))
    }

    /// Itself, then each shorter address that it starts with: `a.b[0].c`, `a.b[0]`, `a`.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        let parents = std::iter::successors(Some(self), |address| Some(address.split_last()?.0));
        parents.filter(|address| !address.0.is_empty())
    }

    /// Whether it is `outer` or a member of it. Everything is within the empty address.
    pub fn is_within(self, outer: Address<'_>) -> bool {
        let rest = self.0.strip_prefix(outer.0);
        outer.0.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// As [`Self::is_within`], but a step of `outer` that has no key stands for every instance.
    pub fn is_instance_within(self, outer: Address<'_>) -> bool {
        let mut own = self.steps();
        outer.steps().all(|step| {
            own.next().is_some_and(|own| {
                own.name == step.name && (step.key.is_empty() || own.key == step.key)
            })
        })
    }

    /// The address of `inner` within this one.
    pub fn join(self, inner: impl fmt::Display) -> String {
        let dot = if self.0.is_empty() { "" } else { "." };
        format!("{self}{dot}{inner}")
    }

    /// Its address after `from` moves to `to`, if it lies in `from`. If `from` has no key, all its
    /// instances move: moving `a` to `b` turns `a[0].c` into `b[0].c`.
    pub fn moved(self, from: Address<'_>, to: Address<'_>) -> Option<String> {
        let rest = self.0.strip_prefix(from.0)?;
        // A key on either side makes the move about one instance, not about all of them.
        let is_instance = rest.starts_with('[') && !from.has_key() && !to.has_key();
        (self.is_within(from) || is_instance).then(|| format!("{to}{rest}"))
    }

    /// Whether its last step has a key.
    pub fn has_key(self) -> bool {
        self.0.ends_with(']')
    }

    /// The same without the key of its last step: `a[0].b[1]` gives `a[0].b`.
    pub fn without_key(self) -> Self {
        let key = self.split_last().map_or(0, |(_, last)| last.key.len());
        Self(&self.0[..self.0.len() - key])
    }

    /// The offset of each dot that is outside a quoted key, and then of the end.
    fn step_ends(self) -> impl Iterator<Item = usize> {
        let (mut is_quoted, mut is_escaped) = (false, false);
        let dots = self.0.bytes().enumerate().filter(move |&(_, byte)| {
            is_quoted ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            byte == b'.' && !is_quoted
        });
        dots.map(|(offset, _)| offset).chain([self.0.len()])
    }
}

impl<'a> Step<'a> {
    fn parse(text: &'a str) -> Self {
        let (name, key) = text.split_at(text.find('[').unwrap_or(text.len()));
        Self { name, key }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: &str = r#"module.a["x.\"].y\\"].t.n["."]"#;

    #[test]
    fn a_key_may_hold_anything() {
        let steps: Vec<_> = Address(ODD)
            .steps()
            .map(|step| (step.name, step.key))
            .collect();
        let key = r#"["x.\"].y\\"]"#;
        assert_eq!(
            steps,
            [("module", ""), ("a", key), ("t", ""), ("n", r#"["."]"#)]
        );
        assert_eq!(Address(ODD).ancestors().count(), 4);
        assert!(Address(ODD).without_key().0.ends_with("].t.n"));
    }

    #[test]
    fn a_longer_name_is_not_a_member() {
        assert!(Address("a.b").is_within(Address("a")));
        assert!(Address("a").is_within(Address("")));
        assert!(!Address("ab").is_within(Address("a")));
    }

    #[test]
    fn a_move_with_a_key_is_about_one_instance() {
        let moved = |address, from, to| Address(address).moved(Address(from), Address(to));
        assert_eq!(moved("a[0].c", "a", "b").unwrap(), "b[0].c");
        assert_eq!(moved("a.c", "a", "b[1]").unwrap(), "b[1].c");
        assert_eq!(moved("a[0].c", "a", "b[1]"), None);
        assert_eq!(moved("ab", "a", "b"), None);
    }
}

//! Addresses and references, such as `module.aks["blue"].azurerm_subnet.this[0]`.

use std::fmt;

use akslint_eval::syntax::{self, ExprKind};
use akslint_model::{FileKind, SourceFile};

/// A name, with the key that follows it if one does: `this[0]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step<'a> {
    pub(super) name: &'a str,
    /// With its brackets; empty if there is none.
    pub(super) key: &'a str,
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, self.key)
    }
}

pub(super) fn steps(address: &str) -> Vec<Step<'_>> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let parts = address.split(|character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        character == '.' && !is_quoted
    });
    let parts = parts.filter(|part| !part.is_empty());
    let split = parts.map(|part| part.split_at(part.find('[').unwrap_or(part.len())));
    split.map(|(name, key)| Step { name, key }).collect()
}

/// `address` as the evaluator prints it, which escapes keys in another way than Terraform.
pub(super) fn respelled(address: String) -> String {
    if address.is_ascii() && !address.contains(['\\', '{']) {
        return address;
    }
    let respell = |step: Step<'_>| {
        let key = step.key.strip_prefix('[')?.strip_suffix(']')?;
        let key = syntax::parse_expression(&SourceFile::new("", FileKind::Opaque, key)).ok()?;
        match key.kind {
            ExprKind::String(key) => Some(format!("{}[{key:?}]", step.name)),
            _ => None,
        }
    };
    let steps = steps(&address).into_iter();
    let steps = steps.map(|step| respell(step).unwrap_or_else(|| step.to_string()));
    steps.collect::<Vec<_>>().join(".")
}

/// The address of `inner` in the module instance at `module`.
pub(super) fn within(module: &str, inner: impl fmt::Display) -> String {
    let dot = if module.is_empty() { "" } else { "." };
    format!("{module}{dot}{inner}")
}

/// The address of a resource, taken apart.
pub(super) struct Address<'a> {
    /// The module instances that lead to it, outermost first.
    pub(super) calls: Vec<Step<'a>>,
    /// Its block's address within its module: `data.azurerm_subnet.this`.
    pub(super) block: String,
}

impl<'a> Address<'a> {
    pub(super) fn parse(address: &'a str) -> Self {
        let (steps, mut calls) = (steps(address), Vec::new());
        let mut rest = steps.as_slice();
        while let [Step { name: "module", .. }, call, after @ ..] = rest {
            calls.push(*call);
            rest = after;
        }
        let names: Vec<_> = rest.iter().map(|step| step.name).collect();
        let block = names.join(".");
        Self { calls, block }
    }

    /// The block of the root module that makes it.
    pub(super) fn outermost(self) -> String {
        let call = self.calls.first();
        call.map_or(self.block, |call| format!("module.{}", call.name))
    }
}

/// The address of the module instance that `calls` lead to.
pub(super) fn of_module(calls: &[Step<'_>]) -> String {
    let calls: Vec<_> = calls.iter().map(|call| format!("module.{call}")).collect();
    calls.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_anything() {
        let address = Address::parse(r#"module.a["x.\"].y\\"].module.b[0].data.t.n["."]"#);
        assert_eq!(
            of_module(&address.calls),
            r#"module.a["x.\"].y\\"].module.b[0]"#
        );
        assert_eq!(address.block, "data.t.n");
    }

    #[test]
    fn keys_are_spelled_as_the_evaluator_does() {
        let address = respelled(r#"t.n["$${a}\u0001"]"#.to_owned());
        assert_eq!(address, format!("t.n[{:?}]", "${a}\u{1}"));
    }
}

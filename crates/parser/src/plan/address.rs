//! The addresses in a plan, such as `module.aks["blue"].azurerm_subnet.this[0]`.

use akslint_eval::syntax::{self, ExprKind};
use akslint_model::{Address, FileKind, SourceFile, Step};

/// `address` with its keys escaped as the evaluator escapes them, which differs from Terraform for
/// keys such as `"$${a}"`.
pub(super) fn normalize_keys(address: String) -> String {
    if address.is_ascii() && !address.contains(['\\', '{']) {
        return address;
    }
    let normalize = |step: Step<'_>| {
        let key = step.key.strip_prefix('[')?.strip_suffix(']')?;
        let key = syntax::parse_expression(&SourceFile::new("", FileKind::Opaque, key)).ok()?;
        match key.kind {
            ExprKind::String(key) => Some(format!("{}[{key:?}]", step.name)),
            _ => None,
        }
    };
    let steps = Address::new(&address).steps();
    let steps = steps.map(|step| normalize(step).unwrap_or_else(|| step.to_string()));
    steps.collect::<Vec<_>>().join(".")
}

/// The address of a resource, taken apart.
pub(super) struct ResourceAddress<'a> {
    /// The module instances that lead to it, outermost first.
    pub(super) calls: Vec<Step<'a>>,
    /// Its block's address within its module: `data.azurerm_subnet.this`.
    pub(super) block: String,
}

impl<'a> ResourceAddress<'a> {
    pub(super) fn parse(address: &'a str) -> Self {
        let (steps, mut calls) = (
            Address::new(address).steps().collect::<Vec<_>>(),
            Vec::new(),
        );
        let mut rest = steps.as_slice();
        while let [Step { name: "module", .. }, call, after @ ..] = rest {
            calls.push(*call);
            rest = after;
        }
        let names: Vec<_> = rest.iter().map(|step| step.name).collect();
        let block = names.join(".");
        Self { calls, block }
    }

    /// The address of the root module's block that contains it, such as `module.aks`.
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
        let address = ResourceAddress::parse(r#"module.a["x.\"].y\\"].module.b[0].data.t.n["."]"#);
        assert_eq!(
            of_module(&address.calls),
            r#"module.a["x.\"].y\\"].module.b[0]"#
        );
        assert_eq!(address.block, "data.t.n");
    }

    #[test]
    fn keys_are_escaped_as_the_evaluator_does() {
        let address = normalize_keys(r#"t.n["$${a}\u0001"]"#.to_owned());
        assert_eq!(address, format!("t.n[{:?}]", "${a}\u{1}"));
    }
}

//! The facts that decide how Terraform applies a change: the `lifecycle` block, `moved`, `removed`
//! and `import` blocks, and the provider's release.

mod directives;
mod moves;
mod release;
mod triggers;

use akslint_eval::Declaration;
use akslint_eval::syntax::{Expr, ExprKind, File, Step};
use akslint_model::Lifecycle;

pub(crate) use directives::DirectiveReader;
pub(crate) use release::AzurermReleases;
pub(super) use triggers::triggers;

/// The arguments that make up the id of an Azure resource.
const AZURE_NAMES: [&str; 7] = [
    "key_vault_id",
    "kubernetes_cluster_id",
    "name",
    "parent_id",
    "resource_group_name",
    "resource_id",
    "virtual_network_name",
];

/// Whether a change of `argument` may change the unknown attributes or outputs of `block`.
///
/// What Azure computes for a resource is taken to last as long as the resource. A new `version` of
/// a remote module is taken to keep its outputs.
pub(crate) fn identifies(block: &Declaration, argument: &str) -> bool {
    let is_azure = ["azurerm_", "azapi_"]
        .iter()
        .any(|start| block.label().starts_with(start));
    match block.keyword() {
        "resource" if is_azure => AZURE_NAMES.contains(&argument),
        "module" => !matches!(argument, "source" | "version" | "tags"),
        _ => argument != "timeouts",
    }
}

/// A lifecycle with only the block's own `ignore_changes`.
pub(crate) fn declared(declaration: &Declaration) -> Lifecycle {
    let mut lifecycle = Lifecycle::default();
    lifecycle.ignored = ignored_changes(declaration);
    lifecycle
}

/// The paths in `lifecycle.ignore_changes`, without indices. The empty path stands for `all`.
fn ignored_changes(declaration: &Declaration) -> Vec<String> {
    match setting(declaration, "ignore_changes").map(|(_, value)| &value.kind) {
        Some(ExprKind::Tuple(paths)) => paths.iter().filter_map(attribute_path).collect(),
        Some(_) => vec![String::new()],
        None => Vec::new(),
    }
}

/// The attribute `name` of the `lifecycle` block, and the file that it is in.
fn setting<'d>(declaration: &'d Declaration, name: &str) -> Option<(&'d File, &'d Expr)> {
    declaration.layers().find_map(|(file, block)| {
        let mut blocks = block.body.blocks_of("lifecycle");
        Some((
            file,
            &blocks.find_map(|block| block.body.attribute(name))?.value,
        ))
    })
}

fn attribute_path(expr: &Expr) -> Option<String> {
    let names: Vec<&str> = match &expr.kind {
        ExprKind::Variable(name) => vec![name],
        ExprKind::Traversal(start, steps) => {
            let start = attribute_path(start)?;
            return Some(
                steps
                    .iter()
                    .filter_map(name_of)
                    .fold(start, |path, name| path + "." + name),
            );
        }
        // Before Terraform 0.12 paths were quoted, and `all` was "*".
        ExprKind::String(text) => {
            let names = text.split(['.', '[', ']']);
            names
                .filter(|name| name.starts_with(char::is_alphabetic))
                .collect()
        }
        _ => return None,
    };
    Some(names.join("."))
}

fn name_of(step: &Step) -> Option<&str> {
    match step {
        Step::Attribute(name)
        | Step::Index(Expr {
            kind: ExprKind::String(name),
            ..
        }) => Some(name),
        _ => None,
    }
}

//! The facts that decide how Terraform applies a change: `ignore_changes`, `moved` blocks and the
//! provider's release.

mod moves;
mod release;

use akslint_eval::Declaration;
use akslint_eval::syntax::{Expr, ExprKind, Step};
use akslint_model::Lifecycle;

pub(crate) use moves::Moves;
pub(crate) use release::AzurermReleases;

/// A lifecycle with only the block's own `ignore_changes`.
pub(crate) fn declared(declaration: &Declaration) -> Lifecycle {
    let mut lifecycle = Lifecycle::default();
    lifecycle.ignored = ignored_changes(declaration);
    lifecycle
}

/// The paths in `lifecycle.ignore_changes`, without indices. The empty path stands for `all`.
fn ignored_changes(declaration: &Declaration) -> Vec<String> {
    let blocks = declaration.layers();
    let mut blocks = blocks.flat_map(|(_, block)| block.body.blocks_of("lifecycle"));
    let given = blocks.find_map(|block| block.body.attribute("ignore_changes"));
    match given.map(|attribute| &attribute.value.kind) {
        Some(ExprKind::Tuple(paths)) => paths.iter().filter_map(attribute_path).collect(),
        Some(_) => vec![String::new()],
        None => Vec::new(),
    }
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

//! Reads the [`Lifecycle`] of an azurerm resource, or of a pool or subnet that is nested in one.

use akslint_azure::Node;
use akslint_model::{Azurerm, AzurermBlock, Lifecycle, Release};

use crate::providers::block::ResourceBlock;
use crate::providers::node::ValueNode;

const DEFAULT_POOL: &str = "default_node_pool";
const INLINE_SUBNET: &str = "subnet";

/// The lifecycle of the resource `block`, which is of `kind`.
pub(super) fn of(block: &ResourceBlock<'_, '_>, kind: AzurermBlock) -> Lifecycle {
    let mut lifecycle = block.lifecycle(&[DEFAULT_POOL, INLINE_SUBNET]);
    lifecycle.azurerm = Some(managed(block, kind));
    lifecycle
}

/// The lifecycle of `node`, a default pool or an inline subnet of `block`.
pub(super) fn within(
    block: &ResourceBlock<'_, '_>,
    kind: AzurermBlock,
    node: &ValueNode<'_, '_>,
) -> Lifecycle {
    let name = match kind {
        AzurermBlock::DefaultPool => DEFAULT_POOL,
        _ => INLINE_SUBNET,
    };
    let mut lifecycle = block.meta_arguments();
    let ignored = lifecycle
        .ignored
        .iter()
        .filter_map(|path| below(path, name));
    lifecycle.ignored = ignored.map(str::to_owned).collect();
    lifecycle.arguments = node.arguments();
    lifecycle.azurerm = Some(managed(block, kind));
    lifecycle
}

fn managed(resource: &ResourceBlock<'_, '_>, block: AzurermBlock) -> Azurerm {
    let (oldest, mut newest) = resource.reader.azurerm.clone().into_inner();
    // azurerm 4 renamed `enable_auto_scaling`, so a configuration that has it uses version 3 or
    // older even if it pins no version.
    let has_old_name = |pool: &ValueNode<'_, '_>| pool.get("enable_auto_scaling").is_set();
    if has_old_name(&resource.arguments) || has_old_name(&resource.arguments.get(DEFAULT_POOL)) {
        newest = newest.min(Release::last_of(3));
    }
    let releases = oldest.min(newest)..=newest;
    Azurerm { block, releases }
}

/// Makes the `ignore_changes` entry `path` relative to the nested block `name`, so that
/// `default_node_pool.zones` becomes `zones`. `None` if `path` is outside that block.
fn below<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    (path.is_empty() || first == name).then_some(rest)
}

//! Azure ids: which resource a value names, and which id a block will get.
//!
//! To the evaluator, `azurerm_subnet.nodes.id` is an unknown that remembers its instance. If that
//! instance creates the subnet, the link is to its address. Otherwise the id is built from
//! the block's names, so that the linker can match it with a resource of any run.

use akslint_azure::{AzureId, PartialText, Target};
use akslint_eval::{Evaluator, InstanceId, Marks, Part, Shape, Unknown, Value};
use akslint_model::Location;

use super::block::ResourceBlock;
use super::reader::Reader;
use super::{azapi, azurerm};
use crate::relevance::resource_types::{self, is_azapi};

/// An id is built on its parent's. No Azure id that akslint reads has more parents than this.
const MAX_PARENTS: usize = 6;

/// The resource that the id `value`, at `location`, names.
pub(super) fn target_of(reader: &Reader<'_>, value: &Value, location: &Location) -> Option<Target> {
    let evaluator = &*reader.evaluator;
    Some(match value.as_unknown().map(|unknown| &unknown.shape) {
        Some(&Shape::Id(instance)) if creates(evaluator, instance) => {
            let address = azurerm::inline_subnet_address(evaluator, instance);
            let address = address.unwrap_or_else(|| evaluator.instance(instance).address().into());
            match reader.upstream_run_of(instance) {
                Some(run) => Target::Upstream(run, address),
                None => Target::Declared(address),
            }
        }
        Some(&Shape::Id(instance)) => {
            let block = ResourceBlock::new(reader, instance);
            reader.assumptions.traced_name.set(false);
            let id = block.azure_id();
            // The names in a data source choose the subnet, and so its range.
            if reader.assumptions.traced_name.get() {
                reader.assumptions.record(Marks::TRACED, location);
            }
            Target::looked_up(id?, block.resource())
        }
        _ => {
            let id = AzureId::parse(&of_value(reader, value, 0)?)?;
            Target::from_id_text(id, reader.run, location)
        }
    })
}

/// Whether `instance` creates the resource that its `id` names. A nested `subnet` block does.
pub(crate) fn creates(evaluator: &Evaluator<'_>, instance: InstanceId) -> bool {
    let declaration = evaluator.instance(instance).declaration();
    declaration.is_none_or(resource_types::creates)
}

/// The id of a resource or data source. `depth` counts the parents that were followed to get here.
pub(super) fn of_block(block: &ResourceBlock<'_, '_>, depth: usize) -> Option<PartialText> {
    if is_azapi(block.ty()) {
        azapi::id_text(block, depth)
    } else {
        azurerm::id_text(block, depth)
    }
}

/// The id in `value`, as text. If it starts with another block's id, as
/// `"${azurerm_virtual_network.main.id}/subnets/nodes"` does, that part is expanded too.
pub(super) fn of_value(reader: &Reader<'_>, value: &Value, depth: usize) -> Option<PartialText> {
    let expanded = |unknown: &Unknown| match unknown.shape {
        Shape::Id(instance) if depth < MAX_PARENTS => {
            of_block(&ResourceBlock::new(reader, instance), depth + 1)
        }
        _ => None,
    };
    let built_on_id = value.as_unknown().and_then(|unknown| match &unknown.shape {
        Shape::Text(parts) => match parts.split_first()? {
            (Part::Hole(first), rest) => Some(expanded(first)?.followed_by(&reader.join(rest))),
            _ => None,
        },
        _ => expanded(unknown),
    });
    let is_sensitive = value.marks().has(Marks::SENSITIVE);
    built_on_id
        .map(|id| id.sensitive_if(is_sensitive))
        .or_else(|| reader.partial_text(value))
}

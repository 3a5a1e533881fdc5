//! The azapi provider. Its bodies are those of Azure's API, which [`akslint_azure::arm`] reads.

use std::sync::Arc;

use akslint_azure::arm::{ArmResource, Patch, ResourceType, SYSTEM_IDENTITY};
use akslint_azure::{Node, PartialText, Target, UnlinkedResources};
use akslint_eval::{Value, decode_json};
use akslint_model::sort::StableSort;
use akslint_model::{FileKind, Lifecycle, Setting, SourceFile, Unknown};

use super::block::ResourceBlock;
use super::node::ValueNode;
use super::{ids, pool_name};

/// Adds each `azapi_resource` among `blocks`, and then applies each `azapi_update_resource`.
pub(super) fn read(blocks: &[ResourceBlock<'_, '_>], resources: &mut UnlinkedResources) {
    let is_patch =
        |block: &ResourceBlock<'_, '_>| !ids::creates(&block.reader.evaluator, block.instance);
    let typed = blocks
        .iter()
        .filter_map(|block| Some((is_patch(block), resource_type(block)?, block)));
    let mut typed: Vec<_> = typed.collect();
    typed.stable_sort_by_key(|&(is_patch, ty, _)| (is_patch, ty));
    for (is_patch, ty, block) in typed {
        let body = body(block, is_patch);
        if is_patch {
            patch(block, ty, body).apply_to(resources);
        } else {
            declaration(block, ty, body).add_to(resources);
            // azapi has the identity outside the body.
            if let Some(added) = resources
                .clusters
                .last_mut()
                .filter(|_| ty == ResourceType::Cluster)
            {
                let identity = block
                    .arguments
                    .get("identity")
                    .get("type")
                    .choice(SYSTEM_IDENTITY);
                let in_body = std::mem::take(&mut added.cluster.has_system_identity);
                added.cluster.has_system_identity = identity.or_else(|| in_body);
            }
        }
    }
}

/// The `output` of a data source holds the parts of the body that it exports.
pub(super) fn read_data_source(block: &ResourceBlock<'_, '_>, found: &mut UnlinkedResources) {
    if let Some(ty @ (ResourceType::Network | ResourceType::Subnet)) = resource_type(block) {
        declaration(block, ty, block.arguments.get("output")).add_to(found);
    }
}

/// `resource_id`, or else `parent_id`, the last part of `type`, and `name`.
pub(super) fn id_text(block: &ResourceBlock<'_, '_>, depth: usize) -> Option<PartialText> {
    let (reader, arguments) = (block.reader, &block.arguments);
    if let Some(id) = arguments.get("resource_id").value() {
        return ids::of_value(reader, id, depth);
    }
    let collection = type_text(block)?.segments().last()?;
    let parent = arguments.get("parent_id");
    let parent = parent
        .value()
        .and_then(|id| ids::of_value(reader, id, depth));
    Some(
        parent
            .unwrap_or_default()
            .child(collection, &arguments.get("name").partial_text()?),
    )
}

fn resource_type(block: &ResourceBlock<'_, '_>) -> Option<ResourceType> {
    ResourceType::parse(type_text(block)?.expose()?)
}

/// `type` without the API version after its `@`, which may be unknown.
fn type_text(block: &ResourceBlock<'_, '_>) -> Option<PartialText> {
    Some(block.arguments.get("type").partial_text()?.before('@'))
}

fn declaration<N>(block: &ResourceBlock<'_, '_>, ty: ResourceType, body: N) -> ArmResource<N> {
    let argument = |name| block.arguments.get(name);
    let parent = match ty {
        ResourceType::Subnet | ResourceType::Peering | ResourceType::Pool | ResourceType::Route => {
            argument("parent_id").link()
        }
        // Their parent is a resource group.
        _ => Setting::Unset,
    };
    let (name, name_suffix) = match ty {
        ResourceType::Pool => pool_name::read(&argument("name")),
        _ => (argument("name").label(), 0),
    };
    ArmResource {
        ty,
        resource: block.resource(),
        id: block.azure_id(),
        name,
        name_suffix,
        region: match ty {
            ResourceType::Cluster => argument("location").label(),
            _ => Setting::Unset,
        },
        parent,
        lifecycle: lifecycle(block),
        body,
    }
}

fn patch<N>(block: &ResourceBlock<'_, '_>, ty: ResourceType, body: N) -> Patch<N> {
    let address = match block.arguments.get("resource_id").link() {
        Setting::Known(Target::Declared(address), _) => Some(address),
        _ => None,
    };
    let id = block.azure_id();
    Patch {
        ty,
        address,
        id,
        body,
    }
}

/// The body, which is an object, a `jsonencode` of one, or JSON text.
fn body<'r, 'w>(block: &ResourceBlock<'r, 'w>, is_patch: bool) -> ValueNode<'r, 'w> {
    let body = block.arguments.get("body");
    let Some(value) = body.value() else {
        return body;
    };
    let mut value = value.clone();
    if let (Some(text), None) = (value.as_str(), value.encoded()) {
        let decoded = decode_json(&SourceFile::new("", FileKind::Opaque, text));
        value = decoded.map_or(value.clone(), |decoded| placed_at(&decoded, &value));
    }
    match block.resource().uncertain.filter(|_| is_patch) {
        Some(cause) => body.with(Some(all_unknown(value.encoded().unwrap_or(&value), &cause))),
        None => body.with(Some(value)),
    }
}

/// `decoded`, with the JSON string `text` as the origin of every value in it.
fn placed_at(decoded: &Value, text: &Value) -> Value {
    let location = text.location().cloned().unwrap_or_default();
    map_leaves(decoded, &|leaf| {
        text.recast(leaf.clone()).computed_at(location.clone(), [])
    })
}

/// `body` with every value unknown, for a patch whose `count` is unknown because of `cause`.
fn all_unknown(body: &Value, cause: &Arc<Unknown>) -> Value {
    map_leaves(body, &|_| {
        akslint_eval::Unknown::new(Arc::clone(cause)).into()
    })
}

fn map_leaves(value: &Value, change: &impl Fn(&Value) -> Value) -> Value {
    if let Some(members) = value.as_mapping() {
        let members = members
            .iter()
            .map(|(key, member)| (key.clone(), map_leaves(member, change)));
        Value::object(members.collect())
    } else if let Some(items) = value.as_sequence() {
        Value::tuple(items.iter().map(|item| map_leaves(item, change)).collect())
    } else {
        change(value)
    }
}

/// The lifecycle of `block`. An ignored part of the body, such as `body.properties.networkProfile`,
/// is also listed under azurerm's name for it.
fn lifecycle(block: &ResourceBlock<'_, '_>) -> Lifecycle {
    let mut lifecycle = block.lifecycle(&[]);
    let in_body = lifecycle
        .ignored
        .iter()
        .filter_map(|path| path.strip_prefix("body"));
    let names = in_body.flat_map(|path| match path.trim_start_matches(".properties") {
        "" => &["network_profile", "address_prefixes", "address_space"][..],
        path if path.starts_with(".networkProfile") => &["network_profile"],
        ".kubernetesVersion" => &["kubernetes_version"],
        ".orchestratorVersion" => &["orchestrator_version"],
        path if path.starts_with(".addressPrefix") => &["address_prefixes"],
        path if path.starts_with(".addressSpace") => &["address_space"],
        _ => &[],
    });
    let names: Vec<_> = names.map(|&name| name.to_owned()).collect();
    lifecycle.ignored.extend(names);
    lifecycle
}

//! The azapi provider, whose bodies are Azure's own API.
//!
//! Bodies are *applied* to a resource, leaving alone what they do not set. So one function serves a
//! new resource and a patch, even a patch of a resource that azurerm declares.

mod cluster;
mod network;

use std::sync::Arc;

use akslint_eval::{Declaration, Value, decode_json};
use akslint_model::{FileKind, Lifecycle, Setting, SourceFile, Unknown};

use super::Subject;
use crate::azure_id::AzureId;
use crate::draft::{Draft, Target};
use crate::node::Node;

const CREATE: &str = "azapi_resource";
pub(super) const UPDATE: &str = "azapi_update_resource";

/// In the order of reading: a child may be a patch of what its parent's body declares.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Type {
    Network,
    Subnet,
    Peering,
    Cluster,
    Pool,
}

impl Type {
    fn parse(ty: &str) -> Option<Self> {
        Some(match ty.split('@').next()?.to_ascii_lowercase().as_str() {
            "microsoft.containerservice/managedclusters" => Self::Cluster,
            "microsoft.containerservice/managedclusters/agentpools" => Self::Pool,
            "microsoft.network/virtualnetworks" => Self::Network,
            "microsoft.network/virtualnetworks/subnets" => Self::Subnet,
            "microsoft.network/virtualnetworks/virtualnetworkpeerings" => Self::Peering,
            _ => return None,
        })
    }

    /// The API version after the `@` may be unknown.
    fn of(subject: &Subject<'_, '_>) -> Option<Self> {
        Self::parse(&subject.reader.name_text(&subject.block.get("type"))?)
    }
}

pub(super) fn reads(declaration: &Declaration) -> bool {
    matches!(declaration.label(), CREATE | UPDATE)
        && declaration
            .literal("type")
            .is_none_or(|ty| Type::parse(ty).is_some())
}

pub(super) fn reads_type(ty: &str, api_type: impl FnOnce() -> Option<String>) -> bool {
    matches!(ty, CREATE | UPDATE) && api_type().is_none_or(|ty| Type::parse(&ty).is_some())
}

/// A data source has the parts of the body that it exports as its `output`.
pub(super) fn look_up(subject: &Subject<'_, '_>, found: &mut Draft) {
    let output = subject.block.get("output");
    match Type::of(subject) {
        Some(Type::Network) => network::read_network(subject, &output, false, found),
        Some(Type::Subnet) => network::read_subnet(subject, &output, false, found),
        _ => {}
    }
}

pub(super) fn is_aks(declaration: &Declaration) -> bool {
    let ty = declaration.literal("type").and_then(Type::parse);
    declaration.label() == CREATE && matches!(ty, Some(Type::Cluster | Type::Pool))
}

pub(super) fn read(subjects: &[Subject<'_, '_>], draft: &mut Draft) {
    let is_update = |it: &Subject<'_, '_>| !super::creates(&it.reader.evaluator, it.instance);
    let mut typed: Vec<_> = subjects
        .iter()
        .filter_map(|it| Some((is_update(it), Type::of(it)?, it)))
        .collect();
    typed.sort_by_key(|&(is_update, ty, _)| (is_update, ty));
    for (is_update, ty, subject) in typed {
        let body = body(subject, is_update);
        match (ty, is_update) {
            (Type::Cluster, false) => cluster::create(subject, &body, draft),
            (Type::Cluster, true) => cluster::update(subject, &body, draft),
            (Type::Pool, _) => cluster::read_pool(subject, &body, is_update, draft),
            (Type::Network, _) => network::read_network(subject, &body, is_update, draft),
            (Type::Subnet, _) => network::read_subnet(subject, &body, is_update, draft),
            (Type::Peering, false) => network::read_peering(subject, &body, draft),
            (Type::Peering, true) => {}
        }
    }
}

/// The body, which is an object, a `jsonencode` of one, or JSON text.
fn body<'r, 'w>(subject: &Subject<'r, 'w>, is_update: bool) -> Node<'r, 'w> {
    let body = subject.block.get("body");
    let Some(value) = body.value() else {
        return body;
    };
    let mut value = value.clone();
    if let (Some(text), None) = (value.as_str(), value.encoded()) {
        let decoded = decode_json(&SourceFile::new("", FileKind::Opaque, text));
        value = decoded.map_or(value.clone(), |decoded| placed_at(&decoded, &value));
    }
    match subject.resource().uncertain.filter(|_| is_update) {
        Some(cause) => body.with(Some(doubtful(value.encoded().unwrap_or(&value), &cause))),
        None => body.with(Some(value)),
    }
}

/// `decoded` with every member at the place of the `text` that it came from.
fn placed_at(decoded: &Value, text: &Value) -> Value {
    let location = text.location().cloned().unwrap_or_default();
    map_leaves(decoded, &|leaf| {
        text.recast(leaf.clone()).computed_at(location.clone(), [])
    })
}

/// What a patch that may or may not be applied sets is unknown.
fn doubtful(body: &Value, cause: &Arc<Unknown>) -> Value {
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

pub(super) fn id_text(subject: &Subject<'_, '_>, depth: usize) -> Option<String> {
    let (reader, block) = (subject.reader, &subject.block);
    if let Some(id) = block.get("resource_id").value() {
        return reader.id_text(id, depth);
    }
    let ty = reader.name_text(&block.get("type"))?;
    let collection = ty.split('@').next()?.rsplit('/').next()?;
    let parent = block.get("parent_id");
    let parent = parent
        .value()
        .and_then(|id| reader.id_text(id, depth))
        .unwrap_or_default();
    Some(format!(
        "{parent}/{collection}/{}",
        reader.name_text(&block.get("name"))?
    ))
}

/// The lifecycle of `subject`, with the ignored parts of its body under azurerm's names.
fn lifecycle(subject: &Subject<'_, '_>) -> Lifecycle {
    let mut lifecycle = subject.lifecycle();
    let in_body = lifecycle
        .ignored
        .iter()
        .filter_map(|path| path.strip_prefix("body"));
    let names = in_body.flat_map(|path| match path.trim_start_matches(".properties") {
        "" => &["network_profile", "address_prefixes"][..],
        path if path.starts_with(".networkProfile") => &["network_profile"],
        path if path.starts_with(".addressPrefix") => &["address_prefixes"],
        _ => &[],
    });
    let names: Vec<_> = names.map(|&name| name.to_owned()).collect();
    lifecycle.ignored.extend(names);
    lifecycle
}

/// Replaces `setting` with `new`, unless the body leaves that out.
fn apply<T>(setting: &mut Setting<T>, new: Setting<T>) {
    if !new.is_unset() {
        *setting = new;
    }
}

/// Whether `subject` names the resource at `address`, whose names are `id`.
fn names(subject: &Subject<'_, '_>) -> impl Fn(&str, Option<&AzureId>) -> bool + use<> {
    let (link, own) = (subject.block.get("resource_id").link(), subject.azure_id());
    move |address, id| match link.value() {
        Some(Target::Declared(target)) => target == address,
        _ => own.as_ref().zip(id).is_some_and(|(own, id)| own.is(id)),
    }
}

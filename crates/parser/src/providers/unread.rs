//! Blocks whose effect cannot be read, and that may add pools: a module that cannot be found, an ARM
//! template, a script.
//!
//! If such a block receives the id of a cluster or of a subnet, those totals are left open. An id
//! that it receives as the `scope` of a role assignment, or the like, does not count.

use std::sync::Arc;

use akslint_azure::{Link, Target, UnlinkedResources, UnreadBlock};
use akslint_eval::{InstanceId, Kind, Part, Shape, Value};
use akslint_model::{Gap, Location, Resource, Setting, Unknown};

use super::block::ResourceBlock;
use super::ids;
use super::reader::Reader;
use super::remote_callers::relocated;
use crate::modules::inputs;
use crate::relevance::resource_types::{is_script, is_template_deployment};
use crate::relevance::{is_passive_input, may_add_nodes};

const DECLARE_IT: &str =
    "Declare what it deploys with azurerm or azapi, or ignore this check with a comment.";

/// The arguments of a deployment that hold its template.
const TEMPLATES: [&str; 3] = ["template_content", "template_body", "body"];

/// The arguments of a deployment that hold its parameters.
const PARAMETERS: [&str; 3] = ["parameters_content", "parameters_body", "parameters"];

/// In lower case, the ARM types that make a template a cluster or a pool.
const AKS_TYPES: [&str; 2] = [
    "\"microsoft.containerservice/managedclusters\"",
    "agentpools\"",
];

/// In lower case, the ARM types that take addresses from a subnet by the dozen, or that bring in
/// another template.
const SUBNET_USER_TYPES: [&str; 5] = [
    "microsoft.compute/virtualmachine",
    "microsoft.containerinstance/",
    "microsoft.network/applicationgateways",
    "microsoft.network/networkinterfaces",
    "templatelink",
];

/// The module instance `call`, whose source cannot be read because of `cause`.
pub(crate) fn module(
    reader: &Reader<'_>,
    call: InstanceId,
    cause: &Arc<Unknown>,
) -> Option<UnreadBlock> {
    let declaration = reader.evaluator.instance(call).declaration()?;
    let names: Vec<_> = inputs::arguments(declaration)
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    may_add_nodes(
        declaration.literal("source").unwrap_or_default(),
        declaration.label(),
        &names,
    )
    .then_some(())?;
    let names = names.into_iter().filter(|name| !is_passive_input(name));
    let arguments = names.filter_map(|name| Some(reader.evaluator.argument(call, name)?.value));
    with_inputs(reader, reader.resource(call), arguments, cause)
}

/// The block `resource`, if any of its `inputs` holds an id.
pub(crate) fn with_inputs(
    reader: &Reader<'_>,
    resource: Resource,
    inputs: impl IntoIterator<Item = Value>,
    cause: &Arc<Unknown>,
) -> Option<UnreadBlock> {
    let mut ids = Vec::new();
    for input in inputs {
        collect_ids(reader, &input, &resource.location, &mut ids);
    }
    let cause = relocated(cause, &resource.location);
    (!ids.is_empty()).then_some(UnreadBlock {
        resource,
        ids,
        cause,
    })
}

/// Reads `block` if it deploys an ARM template or runs a script, and says whether it does.
pub(super) fn deployment(block: &ResourceBlock<'_, '_>, resources: &mut UnlinkedResources) -> bool {
    let evaluator = &block.reader.evaluator;
    let Some(declaration) = evaluator.instance(block.instance).declaration() else {
        return false;
    };
    let cause = |reason: &str| {
        Arc::new(Unknown::new(reason, block.resource().location).with_help(DECLARE_IT))
    };
    if is_script(declaration) {
        let cause = cause("a script that runs `az aks` is not read");
        resources.gaps.push(Gap::new(block.resource(), cause));
        return true;
    }
    if !is_template_deployment(declaration) {
        return false;
    }
    let argument = |name| {
        evaluator
            .argument(block.instance, name)
            .map(|argument| argument.value)
    };
    let template = TEMPLATES
        .into_iter()
        .find_map(argument)
        .filter(|template| !template.is_null());
    let mut text = String::new();
    let is_legible = template
        .as_ref()
        .is_some_and(|template| collect_text(template, &mut text));
    let mentions = |types: &[&str]| types.iter().any(|ty| text.contains(ty));
    let cause = cause("ARM templates are not read");
    if mentions(&AKS_TYPES) {
        resources
            .gaps
            .push(Gap::new(block.resource(), Arc::clone(&cause)));
    }
    if !is_legible || mentions(&AKS_TYPES) || mentions(&SUBNET_USER_TYPES) {
        let inputs = template
            .into_iter()
            .chain(PARAMETERS.into_iter().filter_map(argument));
        resources
            .unread
            .extend(with_inputs(block.reader, block.resource(), inputs, &cause));
    }
    true
}

/// Appends the known text of `template` in lower case, with its keys and strings in quotes as in
/// JSON. Returns `false` if the template as a whole is unknown.
fn collect_text(template: &Value, text: &mut String) -> bool {
    let template = template.encoded().unwrap_or(template);
    let mut push = |part: &str| text.extend(["\"", &part.to_lowercase(), "\""]);
    match template.kind() {
        Kind::String(part) => push(part),
        Kind::Unknown(unknown) if unknown.parts().is_empty() => return false,
        Kind::Unknown(unknown) => unknown
            .parts()
            .iter()
            .filter_map(Part::as_known)
            .for_each(push),
        _ => {
            let keys = template
                .as_mapping()
                .into_iter()
                .flat_map(|members| members.keys());
            keys.for_each(|key| push(key));
            for (_, member) in members(template) {
                collect_text(member, text);
            }
        }
    }
    true
}

/// Adds a link for each id in `value`, at any depth.
fn collect_ids(reader: &Reader<'_>, value: &Value, location: &Location, ids: &mut Vec<Link>) {
    if reader.evaluator.spend(1).is_err() {
        return;
    }
    let value = value.encoded().unwrap_or(value);
    let mut add =
        |value: &Value| ids.extend(ids::target_of(reader, value, location).map(Setting::known));
    match value.kind() {
        // `subnet = azurerm_subnet.nodes`
        Kind::Instance(block) if reader.evaluator.instance(*block).module().is_none() => {
            add(&reader.evaluator.member(*block, "id"));
        }
        // The text of a template holds its ids in quotes.
        Kind::String(text) => {
            let ids = text
                .split('"')
                .filter(|part| part.starts_with("/subscriptions/"));
            ids.for_each(|id| add(&value.recast(Value::from(id))));
        }
        Kind::Unknown(unknown) => match (&unknown.shape, unknown.reference.as_deref()) {
            (Shape::Id(_), _) => add(value),
            (Shape::Text(parts), _) => {
                add(value);
                let holes = parts.iter().filter_map(Part::as_hole);
                for hole in holes {
                    if let Shape::Id(block) = hole.shape {
                        add(&reader.evaluator.member(block, "id"));
                    }
                }
            }
            // `akslint.toml` may describe the subnet behind `var.subnet_id`.
            (_, Some(reference)) => {
                ids.push(Setting::known(Target::Opaque(
                    Some(reference.into()),
                    Arc::clone(&unknown.cause),
                )));
            }
            _ => {}
        },
        _ => {}
    }
    for (_, member) in members(value).filter(|(name, _)| !is_passive_input(name)) {
        collect_ids(reader, member, location, ids);
    }
}

/// The members of an object with their names, or the items of a list with empty ones.
fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let named = value
        .possible_members()
        .into_iter()
        .flatten()
        .map(|(name, member)| (&**name, member));
    named.chain(
        value
            .as_sequence()
            .unwrap_or_default()
            .iter()
            .map(|item| ("", item)),
    )
}

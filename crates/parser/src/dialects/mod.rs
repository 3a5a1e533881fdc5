//! The ways in which providers spell clusters, pools and networks.

mod azapi;
mod azurerm;
mod pool_name;
mod spellings;

use akslint_eval::{Declaration, Evaluator, InstanceId, Value};
use akslint_model::{Lifecycle, Ranges, Resource, Setting};

use crate::azure_id::AzureId;
use crate::draft::Draft;
use crate::lifecycle;
use crate::node::Node;
use crate::reader::Reader;
use crate::remote::is_in_stand_in;

/// One instance of a resource, as a dialect sees it.
struct Subject<'r, 'w> {
    reader: &'r Reader<'w>,
    instance: InstanceId,
    block: Node<'r, 'w>,
}

impl<'r, 'w> Subject<'r, 'w> {
    fn new(reader: &'r Reader<'w>, instance: InstanceId) -> Self {
        let block = Node::of(reader, instance);
        Self {
            reader,
            instance,
            block,
        }
    }

    fn resource(&self) -> Resource {
        self.reader.resource(self.instance)
    }

    /// A lifecycle with the block's own `ignore_changes`.
    fn lifecycle(&self) -> Lifecycle {
        let declaration = self.reader.evaluator.instance(self.instance).declaration();
        let mut lifecycle = declaration.map(lifecycle::declared).unwrap_or_default();
        lifecycle.is_stub = declaration.is_some_and(|it| is_in_stand_in(&it.header()));
        lifecycle
    }

    fn azure_id(&self) -> Option<AzureId> {
        self.reader.azure_id(self.instance)
    }

    /// The resource that `node`, the member at `index` of `list`, declares inside this one.
    fn nested(&self, list: &str, index: usize, node: &Node<'_, '_>) -> Resource {
        let mut resource = self.resource();
        resource.address = member_address(&resource.address, list, index, &node.get("name").name());
        resource.location = node.location().clone();
        resource
    }
}

/// A member goes by its name where it can, so that its address survives a reordering.
fn member_address(parent: &str, list: &str, index: usize, name: &Setting<String>) -> String {
    match name {
        Setting::Known(name, origin) if !origin.sensitive => format!("{parent}.{list}[{name:?}]"),
        _ => format!("{parent}.{list}[{index}]"),
    }
}

/// The ranges of a network or subnet that states none, given the address pools that it names.
fn allocated_from(pools: &Node<'_, '_>) -> Ranges {
    if pools.each().is_unset() {
        return Setting::Unset;
    }
    pools.unknown("Azure takes the range from an address pool")
}

/// Whether a dialect reads this resource.
pub(crate) fn reads(declaration: &Declaration) -> bool {
    declaration.keyword() == "resource"
        && (azurerm::reader_of(declaration.label()).is_some() || azapi::reads(declaration))
}

/// Whether a dialect reads resources of type `ty`, which for azapi rests on their `api_type`.
pub(crate) fn reads_type(ty: &str, api_type: impl FnOnce() -> Option<String>) -> bool {
    azurerm::reader_of(ty).is_some() || azapi::reads_type(ty, api_type)
}

/// What the data sources `instances` found, as far as a plan has it.
pub(crate) fn look_up(reader: &Reader<'_>, instances: &[InstanceId]) -> Draft {
    let mut found = Draft::default();
    for &instance in instances {
        let subject = Subject::new(reader, instance);
        match type_of(&reader.evaluator, instance) {
            Some(ty) if ty.starts_with("azapi_") => azapi::look_up(&subject, &mut found),
            ty => azurerm::look_up(&subject, ty.unwrap_or_default(), &mut found),
        }
    }
    found
}

/// Whether this declares a cluster or a pool.
pub(crate) fn is_aks(declaration: &Declaration) -> bool {
    declaration.keyword() == "resource"
        && (azurerm::is_aks(declaration.label()) || azapi::is_aks(declaration))
}

/// Adds `instances`, of resources that [`reads`] accepts, to `draft`.
pub(crate) fn read(reader: &Reader<'_>, instances: &[InstanceId], draft: &mut Draft) {
    let mut generic = Vec::new();
    for &instance in instances {
        // The run will be refused, so what is left is not worth reading.
        if reader.evaluator.exhausted().is_some() {
            return;
        }
        let subject = Subject::new(reader, instance);
        match type_of(&reader.evaluator, instance).and_then(azurerm::reader_of) {
            Some(read) => read(&subject, draft),
            None => generic.push(subject),
        }
    }
    azapi::read(&generic, draft);
}

/// Whether the instance creates what its `id` names, as opposed to looking it up or patching it.
pub(crate) fn creates(evaluator: &Evaluator<'_>, instance: InstanceId) -> bool {
    let declaration = evaluator.instance(instance).declaration();
    declaration.is_none_or(|it| it.keyword() == "resource" && it.label() != azapi::UPDATE)
}

/// The address under which a dialect lists the instance.
pub(crate) fn address(evaluator: &Evaluator<'_>, instance: InstanceId) -> String {
    let own = evaluator.instance(instance).address();
    azurerm::inline_subnet_address(evaluator, instance).unwrap_or_else(|| own.to_owned())
}

/// The Azure id of a resource or data source, with holes, `depth` parents down.
pub(crate) fn id_text(reader: &Reader<'_>, instance: InstanceId, depth: usize) -> Option<String> {
    let subject = Subject::new(reader, instance);
    let ty = type_of(&reader.evaluator, instance)?;
    if ty.starts_with("azapi_") {
        azapi::id_text(&subject, depth)
    } else {
        azurerm::id_text(&subject, ty, depth)
    }
}

/// What a provider is known to put in an attribute.
pub(crate) fn provide(
    evaluator: &Evaluator<'_>,
    instance: InstanceId,
    name: &str,
    configured: Option<&Value>,
) -> Option<Value> {
    azurerm::provide(
        evaluator,
        instance,
        type_of(evaluator, instance)?,
        name,
        configured,
    )
}

fn type_of<'w>(evaluator: &Evaluator<'w>, instance: InstanceId) -> Option<&'w str> {
    evaluator
        .instance(instance)
        .declaration()
        .map(Declaration::label)
}

//! One instance of a `resource` or `data` block.

use akslint_azure::AzureId;
use akslint_eval::{Declaration, InstanceId};
use akslint_model::{Lifecycle, Resource};

use super::node::ValueNode;
use super::reader::Reader;
use super::{arguments, ids, lifecycle};
use crate::modules::stubs::is_in_stub;

pub(super) struct ResourceBlock<'r, 'w> {
    pub(super) reader: &'r Reader<'w>,
    pub(super) instance: InstanceId,
    pub(super) arguments: ValueNode<'r, 'w>,
}

impl<'r, 'w> ResourceBlock<'r, 'w> {
    pub(super) fn new(reader: &'r Reader<'w>, instance: InstanceId) -> Self {
        Self {
            reader,
            instance,
            arguments: ValueNode::of(reader, instance),
        }
    }

    /// Its type, such as `azurerm_subnet`. It is empty for a nested block.
    pub(super) fn ty(&self) -> &'w str {
        self.declaration().map_or("", Declaration::label)
    }

    pub(super) fn resource(&self) -> Resource {
        self.reader.resource(self.instance)
    }

    /// Its lifecycle, but for [`Lifecycle::azurerm`]. The arguments in `skipped` are left out.
    pub(super) fn lifecycle(&self, skipped: &[&str]) -> Lifecycle {
        let mut lifecycle = self.meta_arguments();
        if self.reader.is_compared {
            lifecycle.arguments = arguments::of_block(self.reader, self.instance, skipped);
            lifecycle.triggers = lifecycle::triggers(self.reader, self.instance);
        }
        lifecycle
    }

    /// The part of its lifecycle that also holds for the resources nested in it.
    pub(super) fn meta_arguments(&self) -> Lifecycle {
        let declaration = self.declaration();
        let mut lifecycle = declaration.map(lifecycle::declared).unwrap_or_default();
        lifecycle.is_stub = declaration.is_some_and(|block| is_in_stub(&block.header()));
        lifecycle
    }

    /// Its Azure id, built from its name arguments.
    pub(super) fn azure_id(&self) -> Option<AzureId> {
        AzureId::parse(&ids::of_block(self, 0)?)
    }

    fn declaration(&self) -> Option<&'w Declaration> {
        self.reader.evaluator.instance(self.instance).declaration()
    }
}

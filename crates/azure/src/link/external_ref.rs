//! Links to resources that may be declared elsewhere, which `akslint.toml` can describe.

use std::sync::Arc;

use akslint_model::{ClusterId, EntryTarget, Origin, Resource, Setting, Unknown};

use super::advice::ProposedSelector;
use crate::descriptions::EntrySelector;
use crate::id::AzureId;
use crate::unlinked::{Link, Target};

/// The attribute that holds a link.
#[derive(Clone, Copy)]
pub(super) struct LinkSite<'a> {
    pub(super) resource: &'a Resource,
    /// Its name in azurerm, which an entry's `reference` uses too: `vnet_subnet_id`.
    pub(super) attribute: &'a str,
    /// The cluster that `resource` is, or belongs to.
    pub(super) cluster: Option<ClusterId>,
}

/// A link that does not refer to a resource's block, but to a data source, a variable or a literal
/// id.
pub(super) struct ExternalRef {
    /// The reference that gives the id: `var.subnet_id`, `data.azurerm_subnet.nodes`.
    pub(super) source: Option<String>,
    /// The attribute that receives it: `azurerm_kubernetes_cluster_node_pool.a.vnet_subnet_id`.
    pub(super) site: String,
    pub(super) names: Option<AzureId>,
    /// The resource to show in reports if no run creates it.
    pub(super) placeholder: Resource,
    /// Why the id is unknown, if it is.
    pub(super) cause: Option<Arc<Unknown>>,
    pub(super) origin: Arc<Origin>,
}

impl ExternalRef {
    /// `None` if `link` is not set, or refers to a block that creates its target.
    pub(super) fn of(link: &Link, site: LinkSite<'_>) -> Option<Self> {
        let Setting::Known(target, origin) = link else {
            return None;
        };
        let attribute = || site.resource.typed_address().join(site.attribute);
        let (source, names, placeholder, cause) = match target {
            Target::Declared(_) | Target::Upstream(..) => return None,
            Target::Named {
                id,
                placeholder,
                is_block,
            } => {
                let source = is_block.then(|| placeholder.address.clone());
                (source, Some(id.clone()), Resource::clone(placeholder), None)
            }
            Target::Opaque(reference, cause) => {
                let address = reference.clone().unwrap_or_else(attribute);
                let mut placeholder = Resource::new(site.resource.run, address);
                placeholder.location = origin.receiver.as_ref().unwrap_or(&origin.location).clone();
                placeholder.calls.clone_from(&site.resource.calls);
                placeholder.external = true;
                (
                    reference.clone(),
                    None,
                    placeholder,
                    Some(Arc::clone(cause)),
                )
            }
        };
        Some(Self {
            source,
            site: attribute(),
            names,
            placeholder,
            cause,
            origin: Arc::clone(origin),
        })
    }

    /// The references by which an entry may select it.
    pub(super) fn references(&self) -> Vec<&str> {
        self.source
            .iter()
            .chain([&self.site])
            .map(String::as_str)
            .collect()
    }

    /// How a new entry should select it: by its names if the id is a literal, else by reference.
    pub(super) fn proposed_selector(&self) -> ProposedSelector {
        let names = || {
            let is_literal = self.source.is_none();
            let id = self
                .names
                .as_ref()
                .filter(|id| is_literal && id.is_known())?;
            Some(ProposedSelector::Names(EntryTarget::Names {
                name: id.path.name.printable()?.to_owned(),
                network: id
                    .path
                    .parent
                    .as_ref()
                    .and_then(|name| Some(name.printable()?.to_owned())),
                resource_group: id.group.printable()?.to_owned(),
            }))
        };
        names().unwrap_or_else(|| ProposedSelector::Reference(self.reference().to_owned()))
    }

    /// Why the id is unknown, with the reference in the reason. `var.ids["a"]` and `var.ids["b"]`
    /// have one cause, but each needs an entry of its own.
    pub(super) fn cause_with_reference(&self) -> Option<Unknown> {
        let (mut unknown, reference) = (self.cause.as_deref()?.clone(), self.reference());
        if !unknown
            .cause()
            .is_some_and(|cause| cause.is_about(reference))
        {
            unknown.reason = format!("{}, so `{reference}` is not known", unknown.reason);
        }
        Some(unknown)
    }

    /// Takes the names that `selector` gives, if they are complete.
    pub(super) fn named_by(mut self, selector: &EntrySelector) -> Self {
        let given = selector.names.as_ref().and_then(|names| names.id.clone());
        self.names = given.or(self.names);
        self
    }

    /// A link by names, if it has any.
    pub(super) fn target(&self) -> Option<Target> {
        Some(Target::with_placeholder(
            self.names.clone()?,
            self.placeholder.clone(),
        ))
    }

    fn reference(&self) -> &str {
        self.source.as_ref().unwrap_or(&self.site)
    }
}

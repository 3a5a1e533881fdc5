//! Links to what a run may not create, and the references by which the configuration names them.

use std::sync::Arc;

use akslint_model::{ClusterId, Origin, Resource, RunId, Setting, Unknown};

use super::advice::Handle;
use super::matching::Match;
use crate::azure_id::{AzureId, IdPath};
use crate::descriptions::Selector;
use crate::draft::{Link, Target};

/// The attribute that holds a link.
#[derive(Clone, Copy)]
pub(super) struct Holder<'a> {
    pub(super) resource: &'a Resource,
    /// As azurerm spells it.
    pub(super) attribute: &'a str,
    pub(super) cluster: Option<ClusterId>,
}

/// A ground on which two links to described resources lead to the same one.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Sameness {
    /// One description lists both references.
    Description(RunId, usize),
    /// One description fits both, and they have the same names.
    Names(usize, String, IdPath),
    /// A cluster's subnets cannot overlap.
    Ranges(RunId, ClusterId, Vec<String>),
}

/// A link to something that its run may not create.
pub(super) struct Outward {
    /// Its own reference first, if it has one, and then the attribute that holds it.
    pub(super) references: Vec<String>,
    pub(super) names: Option<AzureId>,
    /// What stands in for it, if nothing creates it.
    pub(super) resource: Resource,
    /// Why its id is unknown, if it is.
    pub(super) cause: Option<Arc<Unknown>>,
    pub(super) origin: Arc<Origin>,
}

impl Outward {
    pub(super) fn of(link: &Link, holder: Holder<'_>) -> Option<Self> {
        let Setting::Known(target, origin) = link else {
            return None;
        };
        let attribute = || format!("{}.{}", holder.resource.address, holder.attribute);
        let (own, names, resource, cause) = match target {
            Target::Declared(_) | Target::Foreign(..) => return None,
            Target::Named(id, via) => {
                // The stand-in for an id that is written out has a phrase for an address.
                let is_block = via
                    .address
                    .split(' ')
                    .next()
                    .is_some_and(|it| it.contains('.'));
                let own = is_block.then(|| via.address.clone());
                (own, Some(id.clone()), (**via).clone(), None)
            }
            Target::Opaque(reference, cause) => {
                let address = reference.clone().unwrap_or_else(attribute);
                let mut resource = Resource::new(holder.resource.run, address);
                resource.location = (origin.receiver.clone()).unwrap_or(origin.location.clone());
                resource.calls.clone_from(&holder.resource.calls);
                resource.external = true;
                (reference.clone(), None, resource, Some(Arc::clone(cause)))
            }
        };
        Some(Self {
            references: own.into_iter().chain([attribute()]).collect(),
            names,
            resource,
            cause,
            origin: Arc::clone(origin),
        })
    }

    pub(super) fn references(&self) -> Vec<&str> {
        self.references.iter().map(String::as_str).collect()
    }

    pub(super) fn handle(&self) -> Handle {
        let is_written_out = self.references.len() == 1 && !self.origin.sensitive;
        match &self.names {
            Some(id) if is_written_out && id.is_known() => Handle::Names(id.clone()),
            _ => Handle::Reference(self.references[0].clone()),
        }
    }

    /// Why its id is unknown, in words that tell it from others with the same cause.
    pub(super) fn own_cause(&self) -> Option<Unknown> {
        let mut cause = self.cause.as_deref()?.clone();
        let reference = &self.references[0];
        let subject = reference.strip_prefix("var.").unwrap_or(reference);
        if !cause.reason.contains(&format!("`{subject}`")) {
            cause.reason = format!("{}, so `{reference}` is not known", cause.reason);
        }
        Some(cause)
    }

    /// Takes the names that `selector` gives, if they are complete.
    pub(super) fn named_by(mut self, selector: &Selector) -> Self {
        let given = selector.names.as_ref().and_then(|names| names.id.clone());
        self.names = given.or(self.names);
        self
    }

    pub(super) fn target(&self) -> Option<Target> {
        Some(Target::Named(
            self.names.clone()?,
            self.resource.clone().into(),
        ))
    }

    pub(super) fn sameness(&self, found: Match) -> Vec<Sameness> {
        let known = self.names.iter().filter(|id| id.is_known());
        let names = known.map(|id| Sameness::Names(found.index, id.group.clone(), id.path.clone()));
        let listed = Sameness::Description(self.resource.run, found.index);
        names
            .chain(found.is_by_reference.then_some(listed))
            .collect()
    }
}

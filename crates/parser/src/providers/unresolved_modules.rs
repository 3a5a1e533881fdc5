//! Reports a [`Gap`] for each module that may create a cluster or a pool, but cannot be read.

use std::sync::Arc;

use akslint_eval::{Declaration, InstanceId, Module};
use akslint_model::{Gap, Unknown};

use super::reader::Reader;
use super::remote_callers::relocated;
use crate::modules::{SourceRequest, is_local, is_remote, stubs};
use crate::relevance::{Relevance, looks_like_aks, looks_like_network, resource_types};

/// A gap for the module instance `call`, whose source cannot be read because of `cause`, if its
/// source, name or inputs suggest a cluster or a pool. So does the call of a remote module around it
/// that has neither: such a wrapper may give its inner call any name.
pub(crate) fn unreadable(
    reader: &Reader<'_>,
    relevance: &Relevance<'_>,
    call: InstanceId,
    cause: &Arc<Unknown>,
) -> Option<Gap> {
    let declaration = reader.evaluator.instance(call).declaration()?;
    let owner = |id: &InstanceId| Some(reader.evaluator.instance(*id).owner());
    let mut wrappers = std::iter::successors(Some(call), owner)
        .map(|id| reader.evaluator.instance(id))
        .take_while(|inner| inner.declaration().is_some() && is_remote(&inner.header()))
        .map(|inner| reader.evaluator.instance(inner.owner()));
    let is_wrapped = wrappers.any(|wrapper| {
        let module = wrapper.module().and_then(Result::ok);
        // A wrapper with no call is the source of a unit.
        wrapper
            .declaration()
            .map_or(reader.unit_looks_like_aks(), looks_like_aks)
            && module.is_some_and(|module| !relevance.holds_aks(module.directory()))
    });
    (looks_like_aks(declaration) || is_wrapped).then(|| gap(reader, call, cause))
}

/// As [`unreadable`], if the source can be fetched, and for a network too.
pub(crate) fn unfetched(
    reader: &Reader<'_>,
    call: InstanceId,
    cause: &Arc<Unknown>,
) -> Option<Gap> {
    let declaration = reader.evaluator.instance(call).declaration()?;
    let matters = || looks_like_aks(declaration) || looks_like_network(declaration);
    (!cause.wanted().is_empty() && matters()).then(|| gap(reader, call, cause))
}

/// A gap for the remote module instance `id`, if what was read of it may not be what Terraform
/// uses: a download with a broken file, or another version than the call asks for.
pub(crate) fn inexact(
    reader: &Reader<'_>,
    relevance: &Relevance<'_>,
    id: InstanceId,
) -> Option<Gap> {
    let (instance, modules) = (reader.evaluator.instance(id), relevance.modules);
    let (call, module) = (instance.declaration()?, instance.module()?.ok()?);
    let caller = reader.evaluator.instance(instance.owner()).module()?.ok()?;
    let (request, folder) = (SourceRequest::of(caller, call), module.directory());
    let is_broken = !module.is_complete()
        && !stubs::is_stub(folder)
        && modules.called_folder(caller, call) != Some(folder);
    let error = if is_broken {
        modules.remotes.broken_download(folder)
    } else if is_local(request.source) {
        return None;
    } else {
        modules.remotes.version_mismatch(&request, module)?
    };
    let concerns_aks = looks_like_aks(call) || relevance.holds_aks(folder);
    concerns_aks.then(|| gap(reader, id, &error.of_call(call).into()))
}

/// A gap for each cluster or pool of the module instance `owner` whose address an earlier block
/// already has. Only that first block is evaluated.
pub(crate) fn duplicates<'a>(
    reader: &'a Reader<'_>,
    owner: InstanceId,
    module: &'a Module,
) -> impl Iterator<Item = Gap> {
    let is_aks = |block: &&Declaration| {
        resource_types::is_aks(block) || block.is_call() && looks_like_aks(block)
    };
    module.duplicates().iter().filter(is_aks).map(move |block| {
        let mut resource = reader.resource(owner);
        resource.address = resource.typed_address().join(block.key());
        resource.location = block.header();
        let reason = format!(
            "`{}` is declared twice, which Terraform refuses",
            block.key()
        );
        let cause =
            Unknown::new(reason, block.header()).with_help("Rename or remove one of the two.");
        Gap::new(resource, cause.into())
    })
}

fn gap(reader: &Reader<'_>, call: InstanceId, cause: &Arc<Unknown>) -> Gap {
    let resource = reader.resource(call);
    let cause = relocated(cause, &resource.location);
    Gap::new(resource, cause)
}

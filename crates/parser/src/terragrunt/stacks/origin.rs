//! Finds the folder that the `source` of a `unit` or `stack` block names.

use std::path::{Path, PathBuf};

use akslint_eval::{Members, Value};
use akslint_model::{Fetchable, Location, SourceFault, Unknown};

use super::Unread;
use super::file::{Entry, is_set};
use crate::fs::{FileRole, Repository};
use crate::modules::{Modules, SourceError, is_pinned};
use crate::relevance::{may_add_nodes, resembles_aks};
use crate::terragrunt::context::UnitContext;
use crate::terragrunt::source::{SourceKind, UnitSource};

const GENERATE: Option<&str> = Some("terragrunt stack generate");

const AZURE_WORDS: [&str; 4] = ["azure", "azapi", "resource_group", "subscription_id"];

/// Where the files of an [`Entry`] come from.
pub(super) struct Origin {
    /// The folder of this repository, of a checkout or of a fetched package that the source names.
    pub(super) catalog: Option<PathBuf>,
    /// The folder to read: the catalog's, or what Terragrunt has generated before.
    pub(super) folder: Result<PathBuf, Unread>,
    /// Why that folder may differ from the source.
    pub(super) inexact: Option<Unknown>,
}

/// The origin of `entry`, which generates `folder` from the `given` source. A relative path starts
/// from the stack's folder, or with `update_source_with_cas` from the `original` of that.
pub(super) fn find(
    context: &UnitContext<'_, '_>,
    modules: &Modules<'_>,
    entry: &Entry<'_>,
    given: &(Value, Location),
    (folder, original): (&Path, Option<&Path>),
) -> Origin {
    let repository = context.repository;
    let original = original.filter(|_| is_set(context, &entry.block, "update_source_with_cas"));
    let source = UnitSource::new(
        modules,
        original.unwrap_or(context.folder),
        &given.0,
        given.1.clone(),
    );
    let because = |fault: SourceFault| {
        let kind = if entry.is_stack { "stack" } else { "unit" };
        let reason = format!("the source of {kind} `{}` {fault}", entry.name);
        Unknown::new(reason, source.location.clone())
    };
    let usable = |path: &Path| {
        let (path, _) = repository.real_target(path).ok()?;
        let role = if entry.is_stack {
            FileRole::UnitStack
        } else {
            FileRole::Unit
        };
        has_file(repository, path, role).then(|| path.to_owned())
    };
    let wanted = Fetchable::new(&source.text, None);
    let (named, is_exact, fault) = match (&source.kind, modules.remotes.checkout(&source.text)) {
        (Err(cause), _) => (None, true, cause.clone()),
        (Ok(SourceKind::Folder(found)), _) => {
            (Some(found.clone()), true, because(SourceFault::Empty))
        }
        (Ok(SourceKind::Remote), Some(checkout)) => {
            let fault = SourceFault::EmptyCheckout(repository.display_path(&checkout));
            (Some(checkout), true, because(fault))
        }
        (Ok(SourceKind::Remote), None) => {
            let own = modules.remotes.own_path(&source.text, context.folder);
            let is_exact = !is_pinned(&source.text);
            let is_own = is_exact && own.as_deref().and_then(usable).is_some();
            if let Some(fetched) = (!is_own)
                .then(|| modules.remotes.fetched(&wanted))
                .flatten()
            {
                let fault = SourceFault::BadDownload(SourceFault::Empty.into());
                (Some(fetched), true, because(fault))
            } else {
                let error = SourceError::unfetched(SourceFault::NotDownloaded, &wanted, GENERATE);
                (own, is_exact, error.described(because))
            }
        }
    };
    let catalog = named.as_deref().and_then(usable);
    let is_local = matches!(source.kind, Ok(SourceKind::Folder(_)));
    let downloaded = || usable(folder).filter(|_| !is_local);
    let exact = catalog.clone().filter(|_| is_exact).or_else(downloaded);
    let inexact = (exact.is_none() && catalog.is_some())
        .then(|| SourceError::inexact(SourceFault::PinnedToOwnRepository, &wanted, GENERATE))
        .map(|error| error.described(because));
    let unread = || Unread {
        may_hold_aks: may_hold_aks(context, entry, &source.text),
        source: source.text.clone(),
        cause: fault,
    };
    Origin {
        folder: exact.or(catalog.clone()).ok_or_else(unread),
        catalog,
        inexact,
    }
}

fn has_file(repository: &Repository<'_>, folder: &Path, role: FileRole) -> bool {
    let entries = repository.real_listing(folder).unwrap_or_default();
    entries
        .iter()
        .any(|entry| FileRole::of(&entry.name) == Some(role))
}

/// Whether `entry`, whose `source` cannot be read, may make a cluster or a pool. A unit shows that
/// by its names. A stack's names say little, so any stack for Azure may, unless it is recognisably
/// something else.
fn may_hold_aks(context: &UnitContext<'_, '_>, entry: &Entry<'_>, source: &str) -> bool {
    let values = entry.block.get(context, "values").map(|(values, _)| values);
    let values = values.as_ref().and_then(Value::as_mapping);
    let nested = values
        .into_iter()
        .flat_map(Members::values)
        .filter_map(Value::as_mapping);
    let names: Vec<_> = nested
        .chain(values)
        .flat_map(Members::keys)
        .map(|name| &**name)
        .collect();
    resembles_aks(source, &entry.name, &names)
        || entry.is_stack && may_add_nodes(source, &entry.name, &names) && is_for_azure(context)
}

/// Whether a Terragrunt file in or above the stack's folder, such as `root.hcl`, mentions Azure.
fn is_for_azure(context: &UnitContext<'_, '_>) -> bool {
    let repository = context.repository;
    let folders = context
        .folder
        .ancestors()
        .filter(|folder| repository.target(folder).is_ok());
    let mut files = folders.flat_map(|folder| {
        let entries = repository.listing(folder).unwrap_or_default().iter();
        entries.map(|entry| folder.join(&entry.name))
    });
    files.any(|path| {
        let is_hcl = path.extension().is_some_and(|extension| extension == "hcl");
        let target = is_hcl.then(|| repository.target(&path).ok()).flatten();
        let text = target.and_then(|(file, _)| repository.text(file).ok());
        text.is_some_and(|file| {
            let text = file.text().to_ascii_lowercase();
            AZURE_WORDS.iter().any(|word| text.contains(word))
        })
    })
}

//! Finds modules whose source is not a path, without a network.
//!
//! In order: a checkout that the user named, Terraform's own download, a stub for a well-known
//! module, and a folder of the repository that is being checked.

use std::path::{Path, PathBuf};

use akslint_eval::Module;
use akslint_model::{ConfigSnippet, Help, SourceFault, SyntaxError, paths};
use rustc_hash::FxHashSet;

use super::checkouts::{Checkouts, Identity};
use super::manifest::{DOWNLOADS, Manifest};
use super::remote_source::RemoteSource;
use super::stubs::{self, Stub};
use super::{Modules, SourceError, SourceRequest, inputs};
use crate::cache::Cache;
use crate::fs::Repository;
use crate::version::{Constraint, Version};

pub(crate) struct Remotes<'r> {
    repository: &'r Repository<'r>,
    checkouts: Checkouts,
    manifests: Cache<Result<Manifest, SyntaxError>>,
    identities: Cache<Identity>,
}

impl<'r> Remotes<'r> {
    pub(super) fn new(repository: &'r Repository<'r>, checkouts: Checkouts) -> Self {
        Self {
            repository,
            checkouts,
            manifests: Cache::default(),
            identities: Cache::default(),
        }
    }

    /// The module that `request` names, whose source is remote.
    pub(crate) fn find<'m>(
        &self,
        modules: &'m Modules<'_>,
        request: &SourceRequest<'_>,
    ) -> Result<&'m Module, SourceError> {
        let address = RemoteSource::parse(request.source);
        if let Some(folder) = self.checkouts.find(&address) {
            let is_empty =
                |_| SourceFault::EmptyCheckout(self.repository.display_path(&folder)).into();
            return modules.in_folder(&folder).map_err(is_empty);
        }
        let not_downloaded = match self.download(modules, request, &address) {
            Ok(module) => return Ok(module),
            Err(why) => why,
        };
        let found = match Stub::of(&address) {
            Some(stub) => best_edition(modules, stub, &address, request),
            None => self.own_module(modules, &address, request),
        };
        found.ok_or_else(|| {
            let name = address.name();
            // A unit's source has no `module` block, and Terraform does not download it.
            let advice = match request.declaration {
                Some(_) => "Run `terraform init`, or name",
                None => "Name",
            };
            let advice = format!("{advice} a checkout of it in akslint.toml:");
            let snippet = ConfigSnippet::Checkout {
                source: address.to_string(),
                folder: format!(".checkouts/{name}"),
            };
            SourceError::with_help(not_downloaded, Help::new(advice, snippet))
        })
    }

    /// The folder of a remote `source`, if the user named a checkout of it.
    pub(crate) fn checkout(&self, source: &str) -> Option<PathBuf> {
        let address = (!self.checkouts.is_empty()).then(|| RemoteSource::parse(source))?;
        self.checkouts.find(&address)
    }

    /// The module of this repository that `request` names by its URL.
    pub(crate) fn in_own_repository<'m>(
        &self,
        modules: &'m Modules<'_>,
        request: &SourceRequest<'_>,
    ) -> Option<&'m Module> {
        let address = RemoteSource::parse(request.source);
        let module = self.own_module(modules, &address, request);
        module.filter(|_| Stub::of(&address).is_none())
    }

    /// Why `module`, which was found for `request`, may differ from the one that Terraform uses.
    pub(crate) fn version_mismatch(
        &self,
        request: &SourceRequest<'_>,
        module: &Module,
    ) -> Option<SourceError> {
        let address = RemoteSource::parse(request.source);
        let fault = if stubs::is_stub(module.directory()) {
            let end = Stub::of(&address)?.outgrown_at(&accepted(&address, request))?;
            SourceFault::NewerThanStub(end.to_string())
        } else {
            let is_pinned = request.version.is_some() || address.is_pinned();
            let is_own = self.own_folder(&address, request.from)? == module.directory();
            if !is_pinned || !is_own || self.checkouts.find(&address).is_some() {
                return None;
            }
            SourceFault::PinnedToOwnRepository
        };
        Some(SourceError::with_help(fault, "Run `terraform init`."))
    }

    /// What is wrong with the list of the modules that were downloaded for `root`.
    pub(crate) fn broken_manifest(&self, root: &Path) -> Option<&SyntaxError> {
        self.manifest(root).err()
    }

    fn manifest(&self, root: &Path) -> Result<&Manifest, &SyntaxError> {
        let read = || Manifest::read(self.repository, root);
        self.manifests.get(root, read).as_ref()
    }

    fn download<'m>(
        &self,
        modules: &'m Modules<'_>,
        request: &SourceRequest<'_>,
        address: &RemoteSource,
    ) -> Result<&'m Module, SourceFault> {
        let listed = request.call.and_then(|call| {
            let download = self.manifest(call.root).ok()?.get(call.key)?;
            Some((download, call.root))
        });
        let (download, root) = listed.ok_or(SourceFault::NotDownloaded)?;
        if !download.suits(address, request.version) {
            return Err(SourceFault::StaleDownload);
        }
        let found = modules.in_folder(&download.folder(root));
        found.map_err(|fault| SourceFault::BadDownload(fault.into()))
    }

    /// The folder that a remote `source` names, if that is this repository's own address.
    pub(crate) fn own_path(&self, source: &str, from: &Path) -> Option<PathBuf> {
        self.own_folder(&RemoteSource::parse(source), from)
    }

    fn own_folder(&self, address: &RemoteSource, from: &Path) -> Option<PathBuf> {
        let top_levels = self.repository.top_levels();
        let top = top_levels.iter().find(|top| from.starts_with(top))?;
        let identity = self
            .identities
            .get(top, || Identity::of(self.repository, top));
        identity
            .holds(address)
            .then(|| paths::resolve(top, &address.folder))
    }

    /// A module that lacks an input, or leads back to its caller, is meant in another version.
    fn own_module<'m>(
        &self,
        modules: &'m Modules<'_>,
        address: &RemoteSource,
        request: &SourceRequest<'_>,
    ) -> Option<&'m Module> {
        let module = modules
            .in_folder(&self.own_folder(address, request.from)?)
            .ok()?;
        let mut arguments = request.declaration.into_iter().flat_map(inputs::arguments);
        let takes_all = arguments.all(|it| module.variable(&it.name).is_some());
        (takes_all && !modules.leads_to(module.directory(), request.from)).then_some(module)
    }
}

/// The remote source that a path such as `./.terraform/modules/shared/subnet` stands for: a
/// sub-directory of what the root's call `shared` downloads.
pub(crate) fn downloaded_source(root: &Module, source: &str) -> Option<String> {
    let (name, folder) = source.split_once(DOWNLOADS)?.1.split_once('/')?;
    let call = root.calls().iter().find(|call| call.label() == name)?;
    let address = RemoteSource::parse(call.literal("source")?);
    let revision = address.revision.as_deref().or(call.literal("version"));
    Some(format!(
        "{address}//{folder}?ref={}",
        revision.unwrap_or_default()
    ))
}

/// The package and the sub-directory of `source`, without its protocol, credentials or version.
pub(crate) fn name_of(source: &str) -> String {
    let address = RemoteSource::parse(source);
    format!("{address}/{}", address.folder.display())
}

/// The versions that `request` accepts, as far as it says.
fn accepted(address: &RemoteSource, request: &SourceRequest<'_>) -> Constraint {
    let tag = address.revision.as_deref().and_then(Version::of_tag);
    let constraint = request.version.and_then(Constraint::parse);
    constraint
        .or(tag.map(Constraint::exactly))
        .unwrap_or(Constraint::ANY)
}

/// Of the editions that the call accepts, the newest that knows the most of the names that it uses.
fn best_edition<'m>(
    modules: &'m Modules<'_>,
    stub: &Stub,
    address: &RemoteSource,
    request: &SourceRequest<'_>,
) -> Option<&'m Module> {
    let arguments = request.declaration.into_iter().flat_map(inputs::arguments);
    let arguments: Vec<(_, FxHashSet<_>)> = arguments
        .map(|it| {
            (
                &it.name,
                inputs::fields(&it.value).map(|(name, _)| name).collect(),
            )
        })
        .collect();
    let fit = |module: &&Module| {
        let taken = arguments
            .iter()
            .filter_map(|(name, used)| Some((module.variable(name)?, used)));
        let fields = taken.clone().flat_map(|(variable, used)| {
            inputs::fields_of(variable).filter(|(name, _)| used.contains(name))
        });
        (taken.count(), fields.count())
    };
    let folders = stub.editions(&address.folder, &accepted(address, request));
    let editions = folders.iter().map(|folder| &modules.load(folder).module);
    editions.filter(|it| !it.files().is_empty()).max_by_key(fit)
}

//! Resolves registry and URL sources without using the network.
//!
//! It tries, in order: a checkout that the user named, the download of `terraform init`, a stub of
//! a well-known module, and a folder of the repository that is being checked.

use std::path::{Path, PathBuf};

use akslint_eval::Module;
use akslint_model::{ConfigSnippet, Help, SourceFault, SyntaxError, paths};
use rustc_hash::FxHashSet;

use super::checkouts::{Checkouts, RepositoryIdentity};
use super::manifest::Manifest;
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
    identities: Cache<RepositoryIdentity>,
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
            Some(stub) => best_stub_version(modules, stub, &address, request),
            None => self.own_module(modules, &address, request),
        };
        found.ok_or_else(|| {
            // `terraform init` downloads only the sources of `module` blocks.
            let advice = match request.declaration {
                Some(call) if !call.is_stack_call() => "Run `terraform init`, or name",
                _ => "Name",
            };
            SourceError::with_help(not_downloaded, checkout_help(advice, request.source))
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
            let end = Stub::of(&address)?.first_uncovered_version(&accepted(&address, request))?;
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

    /// The error in the `modules.json` of `root`, if it has one.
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
        if !download.matches(address, request.version) {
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
            .get(top, || RepositoryIdentity::of(self.repository, top));
        identity
            .holds(address)
            .then(|| paths::resolve(top, &address.folder))
    }

    /// The module at `address`, if that is this repository's own address. `None` if the module
    /// lacks an input that the call sets, or leads back to the caller: the call must then mean
    /// another version.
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
        let declares_all = arguments.all(|(name, _)| module.variable(name).is_some());
        (declares_all && !modules.leads_to(module.directory(), request.from)).then_some(module)
    }
}

/// Turns a path such as `./.terraform/modules/shared/subnet` into a remote source: the
/// sub-directory `subnet` of the package that the root's `module "shared"` names.
pub(crate) fn downloaded_source(root: &Module, source: &str) -> Option<String> {
    let (name, folder) = source
        .split_once(".terraform/modules/")?
        .1
        .split_once('/')?;
    let call = root.calls().iter().find(|call| call.label() == name)?;
    let address = RemoteSource::parse(call.literal("source")?);
    let revision = address.revision.as_deref().or(call.literal("version"));
    Some(format!(
        "{address}//{folder}?ref={}",
        revision.unwrap_or_default()
    ))
}

/// The help that ends `advice`, such as "Name", with how to name a checkout of `source`.
pub(crate) fn checkout_help(advice: &str, source: &str) -> Help {
    let address = RemoteSource::parse(source);
    let snippet = ConfigSnippet::Checkout {
        source: address.to_string(),
        folder: format!(".checkouts/{}", address.name()),
    };
    Help::new(
        format!("{advice} a checkout of it in akslint.toml:"),
        snippet,
    )
}

/// Whether `source` names a release or a commit, as opposed to a branch.
pub(crate) fn is_pinned(source: &str) -> bool {
    RemoteSource::parse(source).is_pinned()
}

/// The package and the sub-directory of `source`, without its protocol, credentials or version.
pub(crate) fn name_of(source: &str) -> String {
    let address = RemoteSource::parse(source);
    format!("{address}/{}", address.folder.display())
}

/// The versions that `request` accepts, from its `version` or a tag in `?ref=`.
fn accepted(address: &RemoteSource, request: &SourceRequest<'_>) -> Constraint {
    let tag = address.revision.as_deref().and_then(Version::of_tag);
    let constraint = request.version.and_then(Constraint::parse);
    constraint
        .or(tag.map(Constraint::exactly))
        .unwrap_or(Constraint::ANY)
}

/// Picks a version range of `stub`. Of those that the call accepts, it is the one that declares the
/// most of the call's inputs, and the newest on a tie.
fn best_stub_version<'m>(
    modules: &'m Modules<'_>,
    stub: &Stub,
    address: &RemoteSource,
    request: &SourceRequest<'_>,
) -> Option<&'m Module> {
    let arguments = request.declaration.into_iter().flat_map(inputs::arguments);
    let arguments: Vec<(_, FxHashSet<_>)> = arguments
        .map(|(argument, value)| {
            (
                argument,
                inputs::fields(value).map(|(name, _)| name).collect(),
            )
        })
        .collect();
    let score = |module: &&Module| {
        let declared = arguments
            .iter()
            .filter_map(|(name, used)| Some((module.variable(name)?, used)));
        let fields = declared.clone().flat_map(|(variable, used)| {
            inputs::fields_of(variable).filter(|(name, _)| used.contains(name))
        });
        (declared.count(), fields.count())
    };
    let folders = stub.version_folders(&address.folder, &accepted(address, request));
    let candidates = folders.iter().map(|folder| &modules.load(folder).module);
    candidates
        .filter(|module| !module.files().is_empty())
        .max_by_key(score)
}

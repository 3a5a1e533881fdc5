//! Resolves registry and URL sources without using the network.
//!
//! It tries, in order: a checkout that the user named, the download of Terraform or Terragrunt,
//! that of `akslint fetch`, a stub of a well-known module, and a folder of the repository that is
//! being checked.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use akslint_eval::{Module, ModuleCall};
use akslint_model::{Fetchable, SourceFault, SyntaxError, paths};
use rustc_hash::FxHashSet;

use super::checkouts::{Checkouts, RepositoryIdentity};
use super::manifest::Manifest;
use super::package::{Package, split_folder};
use super::remote_source::RemoteSource;
use super::stubs::{self, Stub};
use super::{Modules, SourceError, SourceRequest, inputs, terragrunt_cache};
use crate::cache::Cache;
use crate::fs::{Label, Repository};
use crate::version::{Constraint, Version};

pub(crate) struct Remotes<'r> {
    repository: &'r Repository<'r>,
    pub(super) checkouts: Checkouts,
    manifests: Cache<Result<Manifest, SyntaxError>>,
    identities: Cache<RepositoryIdentity>,
    fetching: Mutex<CacheUse>,
}

/// What has been asked of the cache of `akslint fetch`.
#[derive(Default)]
pub(crate) struct CacheUse {
    /// The sources that were read from a copy of a branch or of a range of versions.
    pub(crate) moving: BTreeMap<Fetchable, Label>,
    /// The missing sources that fetched modules call, each after its caller's folder.
    pub(crate) nested: BTreeSet<(PathBuf, Fetchable)>,
}

impl<'r> Remotes<'r> {
    pub(super) fn new(repository: &'r Repository<'r>, checkouts: Checkouts) -> Self {
        Self {
            repository,
            checkouts,
            manifests: Cache::default(),
            identities: Cache::default(),
            fetching: Mutex::default(),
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
        // A branch of this repository is about to become what the work tree has.
        let is_pinned = request.version.is_some() || address.is_pinned();
        let own = (!is_pinned).then(|| self.in_own_repository(modules, request));
        if let Some(module) = own.flatten() {
            return Ok(module);
        }
        let wanted = request.fetchable();
        if let Some(folder) = self.fetched(&wanted) {
            let found = modules.in_folder(&folder);
            return found.map_err(|fault| SourceFault::BadDownload(fault.into()).into());
        }
        let found = match Stub::of(&address) {
            Some(stub) => best_stub_version(modules, stub, &address, request),
            None => self.own_module(modules, &address, request),
        };
        found.ok_or_else(|| {
            if self.repository.fetched.holds(request.from) && request.call.is_some() {
                (self.fetching().nested).insert((request.from.to_owned(), wanted.clone()));
            }
            SourceError::unfetched(not_downloaded, &wanted, init_command(request))
        })
    }

    /// The folder of `wanted`, if `akslint fetch` has brought its package.
    pub(crate) fn fetched(&self, wanted: &Fetchable) -> Option<PathBuf> {
        let package = Package::of(wanted).ok()?;
        let (label, top) = self.repository.fetched.open(&package.key())?;
        if label.is_moving {
            self.fetching().moving.insert(wanted.clone(), label.clone());
        }
        Some(paths::resolve(&top, &package.folder))
    }

    /// What has been asked of the cache so far.
    pub(crate) fn fetching(&self) -> MutexGuard<'_, CacheUse> {
        self.fetching.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the module in `folder` was downloaded, by akslint or by another tool.
    pub(crate) fn is_download(&self, folder: &Path) -> bool {
        self.repository.is_remote(&folder.join("main.tf"))
    }

    /// The error for the remote module in `folder`, of which a file does not parse.
    pub(crate) fn broken_download(&self, folder: &Path) -> SourceError {
        if self.repository.fetched.holds(folder) {
            return SourceFault::BrokenFile.into();
        }
        SourceError::with_help(SourceFault::BrokenFile, "Run `terraform init -upgrade`.")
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
        Some(SourceError::inexact(
            fault,
            &request.fetchable(),
            init_command(request),
        ))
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
        let folder = match (request.call, request.declaration) {
            (Some(call), _) => self.listed_download(call, address)?,
            (None, None) => {
                terragrunt_cache::download(self.repository, request.from, request.source)
                    .ok_or(SourceFault::NotDownloaded)?
            }
            (None, Some(_)) => return Err(SourceFault::NotDownloaded),
        };
        let found = modules.in_folder(&folder);
        found.map_err(|fault| SourceFault::BadDownload(fault.into()))
    }

    /// The folder that `terraform init` has downloaded `call` to, in its root or in Terragrunt's copy
    /// of that.
    fn listed_download(
        &self,
        call: &ModuleCall<'_>,
        address: &RemoteSource,
    ) -> Result<PathBuf, SourceFault> {
        let unit = call.overlay.unwrap_or(call.root);
        let copies = terragrunt_cache::working_dirs(self.repository, unit, call.root);
        let mut fault = SourceFault::NotDownloaded;
        for root in std::iter::once(call.root).chain(copies.iter().map(PathBuf::as_path)) {
            match self.manifest(root).ok().and_then(|it| it.get(call.key)) {
                Some(found) if found.matches(address, call.version) => {
                    return Ok(found.folder(root));
                }
                Some(_) => fault = SourceFault::StaleDownload,
                None => {}
            }
        }
        Err(fault)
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
pub(crate) fn downloaded_source(root: &Module, source: &str) -> Option<Fetchable> {
    let (name, folder) = source
        .split_once(".terraform/modules/")?
        .1
        .split_once('/')?;
    let call = root.calls().iter().find(|call| call.label() == name)?;
    let (address, _) = split_folder(call.literal("source")?);
    let (package, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let source = format!("{package}//{folder}{query}");
    Some(Fetchable::new(&source, call.literal("version")))
}

/// The command by which Terraform downloads `request`. It does so only for a `module` block.
fn init_command(request: &SourceRequest<'_>) -> Option<&'static str> {
    let call = request.declaration?;
    (!call.is_stack_call()).then_some("terraform init")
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

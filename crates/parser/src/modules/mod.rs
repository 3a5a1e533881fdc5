//! Loads modules, and finds the module that a call names.

mod checkouts;
pub(crate) mod inputs;
mod links;
mod manifest;
mod package;
mod remote;
mod remote_source;
mod source_error;
pub(crate) mod stubs;
mod terragrunt_cache;
mod url;

use std::path::Path;
use std::sync::Arc;

use akslint_eval::{Declaration, Module, ModuleCall};
use akslint_model::{Fetchable, Location, SourceFault, Unknown, paths};
use rustc_hash::FxHashSet;

pub(crate) use self::checkouts::Checkouts;
pub(crate) use self::links::Link;
pub use self::package::{Package, Transport};
use self::remote::Remotes;
pub(crate) use self::remote::{is_pinned, name_of};
pub(crate) use self::source_error::SourceError;
pub use self::url::{Unfetchable, Url};
use crate::cache::Cache;
use crate::error::Error;
use crate::fs::{EntryKind, FileRole, Folder, Repository, Unreachable};

pub(crate) struct Modules<'r> {
    repository: &'r Repository<'r>,
    pub(crate) remotes: Remotes<'r>,
    loaded: &'r Cache<LoadedModule>,
    /// If `repository` has edits, the modules without them. Those that are not edited are shared.
    unedited: Option<&'r Modules<'r>>,
}

/// A folder's module.
pub(crate) struct LoadedModule {
    pub(crate) folder: Folder,
    pub(crate) module: Module,
    /// The Terraform Stack in the folder, if there is one.
    pub(crate) stack: Option<Module>,
    /// Why the folder cannot be listed.
    pub(crate) failure: Option<Error>,
}

impl LoadedModule {
    /// The module, and the stack if there is one.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Module> {
        std::iter::once(&self.module).chain(&self.stack)
    }

    /// The calls of its [parts](Self::parts), each with its caller.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (&Module, &Declaration)> {
        self.parts()
            .flat_map(|part| part.calls().iter().map(move |call| (part, call)))
    }
}

/// A module source to resolve, with the optional details of its call.
#[derive(Clone, Copy)]
pub(crate) struct SourceRequest<'a> {
    /// The folder that a path starts from.
    pub(crate) from: &'a Path,
    pub(crate) source: &'a str,
    pub(crate) version: Option<&'a str>,
    pub(crate) declaration: Option<&'a Declaration>,
    pub(crate) call: Option<&'a ModuleCall<'a>>,
}

impl<'r> Modules<'r> {
    /// `loaded` takes the modules, and may have some from an earlier pass over the same files.
    pub(crate) fn new(
        repository: &'r Repository<'r>,
        checkouts: Checkouts,
        loaded: &'r Cache<LoadedModule>,
    ) -> Self {
        Self {
            repository,
            remotes: Remotes::new(repository, checkouts),
            loaded,
            unedited: None,
        }
    }

    /// The modules of `repository`, which is this one's with some files edited. `loaded` takes
    /// the edited ones.
    pub(crate) fn with_edits<'e>(
        &'e self,
        repository: &'e Repository<'e>,
        loaded: &'e Cache<LoadedModule>,
    ) -> Modules<'e> {
        Modules {
            unedited: Some(self),
            ..Modules::new(repository, self.remotes.checkouts.clone(), loaded)
        }
    }

    /// The module in `folder`, without the files that cannot be read.
    pub(crate) fn load(&self, folder: &Path) -> &LoadedModule {
        let is_edited = |loaded: &&LoadedModule| {
            let mut targets = loaded
                .folder
                .terraform_files()
                .filter_map(|file| file.target().ok());
            targets.any(|target| self.repository.edited(target).is_some())
        };
        let unedited = self.unedited.map(|unedited| unedited.load(folder));
        if let Some(shared) = unedited.filter(|loaded| !is_edited(loaded)) {
            return shared;
        }
        self.loaded.get(folder, || {
            let is_stub = stubs::is_stub(folder);
            let listing = if is_stub {
                Ok(&[][..])
            } else {
                self.repository.listing(folder)
            };
            let folder = Folder::new(self.repository, folder, listing.unwrap_or_default());
            LoadedModule {
                module: if is_stub {
                    stubs::load(&folder.path)
                } else {
                    self.read(&folder, FileRole::Configuration, listing.is_ok())
                },
                stack: (folder.has(FileRole::Components))
                    .then(|| self.read(&folder, FileRole::Components, true)),
                folder,
                failure: listing.err().cloned(),
            }
        })
    }

    /// Whether `module` came from [`Self::load`], unlike one that is composed for a unit or a plan.
    pub(crate) fn is_loaded(&self, module: &Module) -> bool {
        let loaded = self.loaded.peek(module.directory());
        loaded.is_some_and(|loaded| std::ptr::eq(&raw const loaded.module, module))
    }

    fn read(&self, folder: &Folder, role: FileRole, is_listed: bool) -> Module {
        let files: Vec<_> = folder
            .with_role(role)
            .map(|file| self.repository.parsed(file.target().ok()?).ok())
            .collect();
        let is_complete = is_listed && files.iter().all(Option::is_some);
        let files = files.into_iter().flatten().map(Arc::clone).collect();
        Module::new(folder.path.clone(), files, is_complete)
    }

    /// The module that `call` names, or why it cannot be read.
    pub(crate) fn resolve(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        let request = SourceRequest {
            source: call.source,
            version: call.version,
            call: Some(call),
            ..SourceRequest::of(call.caller, call.declaration)
        };
        if call.declaration.keyword() == "stack" {
            return self
                .find_stack(&request)
                .map_err(|why| why.of_call(call.declaration));
        }
        let found = self.find(&request).or_else(|error| {
            let wanted = remote::downloaded_source(call.caller, call.source).ok_or(error)?;
            self.find(&SourceRequest {
                source: &wanted.source,
                version: wanted.version.as_deref(),
                call: None,
                ..request
            })
        });
        found.map_err(|why| why.of_call(call.declaration))
    }

    /// The module at any source: a path, a registry address or a URL.
    pub(crate) fn find(&self, request: &SourceRequest<'_>) -> Result<&Module, SourceError> {
        if !is_local(request.source) {
            return self.remotes.find(self, request);
        }
        let path = paths::resolve(request.from, request.source.replace('\\', "/"));
        self.in_folder(&path).map_err(SourceError::from)
    }

    /// The Terraform Stack that a `stack` block embeds.
    fn find_stack(&self, request: &SourceRequest<'_>) -> Result<&Module, SourceError> {
        let folder = if is_local(request.source) {
            self.local_folder(request.from, request.source)
                .map_err(SourceFault::from)?
        } else {
            let wanted = request.fetchable();
            let fetched = || self.folder_at(&self.remotes.fetched(&wanted)?).ok();
            let folder = self
                .named_folder(request.from, request.source)
                .or_else(fetched);
            folder
                .ok_or_else(|| SourceError::unfetched(SourceFault::NotDownloaded, &wanted, None))?
        };
        Ok(self.load(folder).stack.as_ref().ok_or(SourceFault::Empty)?)
    }

    /// The module in the folder at `path`.
    pub(crate) fn in_folder(&self, path: &Path) -> Result<&Module, SourceFault> {
        if stubs::is_stub(path) {
            return Ok(&self.load(path).module);
        }
        let loaded = self.load(self.folder_at(path)?);
        if !loaded.folder.has(FileRole::Configuration) {
            return Err(SourceFault::Empty);
        }
        Ok(&loaded.module)
    }

    /// The folder that a local `source` names.
    pub(crate) fn local_folder(
        &self,
        caller: &Path,
        source: &str,
    ) -> Result<&'r Path, Unreachable> {
        self.folder_at(&paths::resolve(caller, source.replace('\\', "/")))
    }

    /// The folder that `source` names: as a path, or through a checkout.
    pub(crate) fn named_folder(&self, caller: &Path, source: &str) -> Option<&'r Path> {
        if !is_local(source) {
            return self.folder_at(&self.remotes.checkout(source)?).ok();
        }
        let is_real = !stubs::is_stub(caller);
        is_real.then(|| self.local_folder(caller, source).ok())?
    }

    fn folder_at(&self, path: &Path) -> Result<&'r Path, Unreachable> {
        match self.repository.target(path)? {
            (folder, EntryKind::Folder) => Ok(folder),
            _ => Err(Unreachable::Missing),
        }
    }

    /// The editable folder that `call` names, if its `source` is a literal. Downloads and stubs do
    /// not count.
    pub(crate) fn called_folder(&self, caller: &Module, call: &Declaration) -> Option<&Path> {
        let request = SourceRequest::of(caller, call);
        if is_local(request.source) || self.remotes.checkout(request.source).is_some() {
            return self.named_folder(request.from, request.source);
        }
        Some(self.remotes.in_own_repository(self, &request)?.directory())
    }

    /// The modules in `folders` and those that they call at any depth, each once.
    pub(crate) fn closure<'m>(
        &'m self,
        folders: impl IntoIterator<Item = &'m Path>,
    ) -> impl Iterator<Item = &'m LoadedModule> {
        self.reachable(folders, |caller, call| self.called_folder(caller, call))
    }

    /// Whether the module in `folder` is `other`, or calls it at any depth by a path or a checkout.
    pub(crate) fn leads_to(&self, folder: &Path, other: &Path) -> bool {
        let follow = |caller: &Module, call: &Declaration| {
            self.named_folder(caller.directory(), call.literal("source")?)
        };
        let mut reachable = self.reachable([folder], follow);
        reachable.any(|loaded| loaded.folder.path == other)
    }

    fn reachable<'m>(
        &'m self,
        folders: impl IntoIterator<Item = &'m Path>,
        follow: impl Fn(&Module, &Declaration) -> Option<&'m Path>,
    ) -> impl Iterator<Item = &'m LoadedModule> {
        let mut pending: Vec<_> = folders.into_iter().collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        std::iter::from_fn(move || {
            let loaded = self.load(pending.pop()?);
            let called = loaded
                .calls()
                .filter_map(|(caller, call)| follow(caller, call));
            pending.extend(called.filter(|folder| seen.insert(folder)));
            Some(loaded)
        })
    }
}

impl<'a> SourceRequest<'a> {
    /// For a source with no `module` block, such as that of a Terragrunt unit in `from`.
    pub(crate) fn new(from: &'a Path, source: &'a str) -> Self {
        Self {
            from,
            source,
            version: None,
            declaration: None,
            call: None,
        }
    }

    pub(crate) fn fetchable(&self) -> Fetchable {
        Fetchable::new(self.source, self.version)
    }

    /// For a `module` block. Only a literal `source` and `version` are read.
    pub(crate) fn of(caller: &'a Module, call: &'a Declaration) -> Self {
        Self {
            version: call.literal("version"),
            declaration: Some(call),
            ..Self::new(
                caller.directory(),
                call.literal("source").unwrap_or_default(),
            )
        }
    }
}

/// Whether Terraform takes `source` for a path.
pub(crate) fn is_local(source: &str) -> bool {
    matches!(source.split(['/', '\\']).next(), Some("." | "..")) || Path::new(source).has_root()
}

/// Whether `location` is in a downloaded module or a stub, which the user cannot edit.
pub(crate) fn is_remote(location: &Location) -> bool {
    location.file().is_downloaded() || stubs::is_in_stub(location)
}

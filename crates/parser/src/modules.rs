//! Loads modules, and finds the module that a call names.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use akslint_eval::{Declaration, Module, ModuleCall};
use akslint_model::{Location, Unknown, paths};
use rustc_hash::FxHashSet;

use crate::cache::Cache;
use crate::file_names::Role;
use crate::folder::Folder;
use crate::remote::{self, Remotes, stand_ins};
use crate::repository::{Repository, Unreachable};
use crate::sources::EntryKind;
use crate::{Error, dialects};

pub(crate) struct Modules<'r> {
    repository: &'r Repository<'r>,
    pub(crate) remotes: Remotes<'r>,
    loaded: Cache<Loaded>,
}

/// A folder's module.
pub(crate) struct Loaded {
    pub(crate) folder: Folder,
    pub(crate) module: Module,
    /// Why the folder cannot be listed.
    pub(crate) failure: Option<Error>,
    matters: OnceLock<bool>,
    /// For each of its calls, whether that may matter.
    live_calls: OnceLock<Vec<bool>>,
}

/// A source to find, with whatever else is known of the call.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The folder that a path starts from.
    pub(crate) from: &'a Path,
    pub(crate) source: &'a str,
    pub(crate) version: Option<&'a str>,
    pub(crate) declaration: Option<&'a Declaration>,
    pub(crate) call: Option<&'a ModuleCall<'a>>,
}

/// Why a source cannot be read.
pub(crate) struct Unfound {
    /// What follows "the source of …".
    predicate: String,
    help: Option<String>,
}

impl<'r> Modules<'r> {
    pub(crate) fn new(repository: &'r Repository<'r>) -> Self {
        Self {
            repository,
            remotes: Remotes::new(repository),
            loaded: Cache::default(),
        }
    }

    /// The module in `folder`, without the files that cannot be read.
    pub(crate) fn load(&self, folder: &Path) -> &Loaded {
        self.loaded.get(folder, || {
            let is_stand_in = stand_ins::is_stand_in(folder);
            let listing = if is_stand_in {
                Ok(&[][..])
            } else {
                self.repository.listing(folder)
            };
            let folder = Folder::new(self.repository, folder, listing.unwrap_or_default());
            Loaded {
                module: if is_stand_in {
                    stand_ins::load(&folder.path)
                } else {
                    self.read(&folder, listing.is_ok())
                },
                folder,
                failure: listing.err().cloned(),
                matters: OnceLock::new(),
                live_calls: OnceLock::new(),
            }
        })
    }

    fn read(&self, folder: &Folder, is_listed: bool) -> Module {
        let files: Vec<_> = folder
            .with_role(Role::Configuration)
            .map(|file| self.repository.parsed(file.target().ok()?).ok())
            .collect();
        let is_complete = is_listed && files.iter().all(Option::is_some);
        let files = files.into_iter().flatten().map(Arc::clone).collect();
        Module::new(folder.path.clone(), files, is_complete)
    }

    /// The module that `call` names, or why it cannot be read.
    pub(crate) fn resolve(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        let request = Request {
            source: call.source,
            version: call.version,
            call: Some(call),
            ..Request::of(call.caller, call.declaration)
        };
        let found = self.find(&request).or_else(|unfound| {
            let source = remote::downloaded_source(call.caller, call.source).ok_or(unfound)?;
            self.find(&Request {
                source: &source,
                call: None,
                ..request
            })
        });
        found.map_err(|why| why.of_call(call.declaration))
    }

    /// The module at any source: a path, a registry address or a URL.
    pub(crate) fn find(&self, request: &Request<'_>) -> Result<&Module, Unfound> {
        if !is_local(request.source) {
            return self.remotes.find(self, request);
        }
        let path = paths::resolve(request.from, request.source.replace('\\', "/"));
        self.in_folder(&path).map_err(Unfound::new)
    }

    /// The module in the folder at `path`, or what is wrong with that path.
    pub(crate) fn in_folder(&self, path: &Path) -> Result<&Module, String> {
        if stand_ins::is_stand_in(path) {
            return Ok(&self.load(path).module);
        }
        let loaded = self.load(self.folder_at(path).map_err(|why| why.to_string())?);
        if !loaded.folder.has(Role::Configuration) {
            return Err("holds no Terraform".to_owned());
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
        let is_real = !stand_ins::is_stand_in(caller);
        is_real.then(|| self.local_folder(caller, source).ok())?
    }

    fn folder_at(&self, path: &Path) -> Result<&'r Path, Unreachable> {
        match self.repository.target(path)? {
            (folder, EntryKind::Folder) => Ok(folder),
            _ => Err(Unreachable::Missing),
        }
    }

    /// The user's folder that `call` names, if that is plain without evaluating anything.
    pub(crate) fn called_folder(&self, caller: &Module, call: &Declaration) -> Option<&Path> {
        let request = Request::of(caller, call);
        if is_local(request.source) || self.remotes.checkout(request.source).is_some() {
            return self.named_folder(request.from, request.source);
        }
        Some(self.remotes.in_own_repository(self, &request)?.directory())
    }

    /// The modules in `folders` and those that they call at any depth, each once.
    pub(crate) fn closure<'m>(
        &'m self,
        folders: impl IntoIterator<Item = &'m Path>,
    ) -> impl Iterator<Item = &'m Loaded> {
        self.reached(folders, |caller, call| self.called_folder(caller, call))
    }

    /// Whether the module in `folder` is `other`, or calls it by paths.
    pub(crate) fn leads_to(&self, folder: &Path, other: &Path) -> bool {
        let follow = |caller: &Module, call: &Declaration| {
            self.named_folder(caller.directory(), call.literal("source")?)
        };
        let mut reached = self.reached([folder], follow);
        reached.any(|loaded| loaded.folder.path == other)
    }

    fn reached<'m>(
        &'m self,
        folders: impl IntoIterator<Item = &'m Path>,
        follow: impl Fn(&Module, &Declaration) -> Option<&'m Path>,
    ) -> impl Iterator<Item = &'m Loaded> {
        let mut pending: Vec<_> = folders.into_iter().collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        std::iter::from_fn(move || {
            let loaded = self.load(pending.pop()?);
            let calls = loaded.module.calls().iter();
            let called = calls.filter_map(|call| follow(&loaded.module, call));
            pending.extend(called.filter(|folder| seen.insert(folder)));
            Some(loaded)
        })
    }

    /// Whether the module in `folder`, or one below it, may hold something that akslint reads.
    pub(crate) fn matters(&self, folder: &Path) -> bool {
        let matters_itself = |loaded: &Loaded| {
            let module = &loaded.module;
            let is_unseen = |call| {
                let called = self.called_folder(module, call);
                called.is_none_or(|folder| !self.load(folder).folder.has(Role::Configuration))
            };
            module.resources().iter().any(dialects::reads) || module.calls().iter().any(is_unseen)
        };
        let compute = || self.closure([folder]).any(matters_itself);
        *self.load(folder).matters.get_or_init(compute)
    }

    /// The resources of `module` that a dialect reads, and the calls that may lead to more.
    pub(crate) fn relevant<'m>(&self, module: &'m Module) -> Vec<&'m Declaration> {
        let calls = module.calls().iter();
        let judge = || {
            calls
                .clone()
                .map(|it| self.may_matter(module, it))
                .collect()
        };
        // A Terragrunt unit or a plan makes up a module of its own.
        let loaded = self.loaded.peek(module.directory());
        let is_live: &Vec<_> = match loaded.filter(|it| std::ptr::eq(&raw const it.module, module))
        {
            Some(loaded) => loaded.live_calls.get_or_init(judge),
            None => &judge(),
        };
        let calls = calls.zip(is_live).filter(|it| *it.1).map(|it| it.0);
        let resources = module.resources().iter().filter(|it| dialects::reads(it));
        resources.chain(calls).collect()
    }

    fn may_matter(&self, caller: &Module, call: &Declaration) -> bool {
        let folder = self.called_folder(caller, call);
        folder.is_none_or(|it| self.matters(it) || !self.load(it).folder.has(Role::Configuration))
    }

    /// Whether a resource is a cluster or a pool, or a module call seems to lead to one.
    pub(crate) fn may_hold_aks(&self, caller: &Module, declaration: &Declaration) -> bool {
        if declaration.keyword() != "module" {
            return dialects::is_aks(declaration);
        }
        match self.called_folder(caller, declaration) {
            Some(folder) => self.holds_aks(folder),
            None => crate::unseen::looks_like_aks(declaration),
        }
    }

    /// Whether the module in `folder`, or one below it, declares a cluster or a pool.
    pub(crate) fn holds_aks(&self, folder: &Path) -> bool {
        let mut resources = self.closure([folder]).flat_map(|it| it.module.resources());
        resources.any(dialects::is_aks)
    }
}

impl<'a> Request<'a> {
    /// For a source that stands by itself, in the folder `from`.
    pub(crate) fn new(from: &'a Path, source: &'a str) -> Self {
        Self {
            from,
            source,
            version: None,
            declaration: None,
            call: None,
        }
    }

    /// For a `module` block, as far as it is plain without evaluating anything.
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

impl Unfound {
    pub(crate) fn new(predicate: impl Into<String>) -> Self {
        let (predicate, help) = (predicate.into(), None);
        Self { predicate, help }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// As the cause of what is unknown of `subject`, such as "this unit", at `location`.
    pub(crate) fn of(self, subject: &str, location: Location) -> Unknown {
        let reason = format!("the source of {subject} {}", self.predicate);
        let mut cause = Unknown::new(reason, location);
        cause.help = self.help;
        cause
    }

    pub(crate) fn of_call(self, call: &Declaration) -> Unknown {
        self.of(&format!("module `{}`", call.label()), call.header())
    }
}

/// Whether Terraform takes `source` for a path.
pub(crate) fn is_local(source: &str) -> bool {
    matches!(source.split(['/', '\\']).next(), Some("." | "..")) || Path::new(source).has_root()
}

//! Loads modules, and finds the module that a call names.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use akslint_eval::{Declaration, Module, ModuleCall, paths};
use akslint_model::Unknown;
use rustc_hash::FxHashSet;

use crate::cache::Cache;
use crate::dialects;
use crate::file_names::Role;
use crate::folder::Folder;
use crate::repository::{Repository, Unreachable};
use crate::sources::EntryKind;

pub(crate) struct Modules<'r> {
    repository: &'r Repository<'r>,
    loaded: Cache<Loaded>,
}

/// A folder's module.
pub(crate) struct Loaded {
    pub(crate) folder: Folder,
    pub(crate) module: Module,
    matters: OnceLock<bool>,
}

impl<'r> Modules<'r> {
    pub(crate) fn new(repository: &'r Repository<'r>) -> Self {
        let loaded = Cache::default();
        Self { repository, loaded }
    }

    /// The module in `folder`, without the files that cannot be read.
    pub(crate) fn load(&self, folder: &Path) -> &Loaded {
        self.loaded.get(folder, || {
            let listing = self.repository.listing(folder);
            let folder = Folder::new(self.repository, folder, listing.unwrap_or_default());
            let files: Vec<_> = folder
                .with_role(Role::Configuration)
                .map(|file| self.repository.parsed(file.target().ok()?).ok())
                .collect();
            let is_complete = listing.is_ok() && files.iter().all(Option::is_some);
            let files = files.into_iter().flatten().map(Arc::clone).collect();
            Loaded {
                module: Module::new(folder.path.clone(), files, is_complete),
                folder,
                matters: OnceLock::new(),
            }
        })
    }

    /// The module that `call` names, or why it cannot be read.
    pub(crate) fn resolve(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        let name = call.key.rsplit('.').next().unwrap_or_default();
        let because = |why: &dyn std::fmt::Display| {
            let reason = format!("the source of module `{name}` {why}");
            Unknown::new(reason, call.location.clone())
        };
        if !is_local(call.source) {
            return Err(because(&"is remote").with_help("Run `terraform init`, or check a plan."));
        }
        let folder = self.local_folder(call.caller.directory(), call.source);
        let loaded = self.load(folder.map_err(|why| because(&why))?);
        if !loaded.folder.has(Role::Configuration) {
            return Err(because(&"holds no Terraform"));
        }
        Ok(&loaded.module)
    }

    /// The folder that a local `source` names.
    pub(crate) fn local_folder(
        &self,
        caller: &Path,
        source: &str,
    ) -> Result<&'r Path, Unreachable> {
        let path = paths::resolve(caller, source.replace('\\', "/"));
        match self.repository.target(&path)? {
            (folder, EntryKind::Folder) => Ok(folder),
            _ => Err(Unreachable::Missing),
        }
    }

    /// The folder that `call` names, if that is plain without evaluating anything.
    pub(crate) fn called_folder(&self, caller: &Module, call: &Declaration) -> Option<&'r Path> {
        let source = call.literal("source").filter(|source| is_local(source))?;
        self.local_folder(caller.directory(), source).ok()
    }

    /// The modules in `folders` and those that they call at any depth, each once.
    pub(crate) fn closure<'m>(
        &'m self,
        folders: impl IntoIterator<Item = &'m Path>,
    ) -> impl Iterator<Item = &'m Loaded> {
        let mut pending: Vec<_> = folders.into_iter().collect();
        let mut seen: FxHashSet<_> = pending.iter().copied().collect();
        std::iter::from_fn(move || {
            let loaded = self.load(pending.pop()?);
            let calls = loaded.module.calls().iter();
            let called = calls.filter_map(|call| self.called_folder(&loaded.module, call));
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

    /// Whether `call` may lead to something that akslint reads.
    pub(crate) fn may_matter(&self, caller: &Module, call: &Declaration) -> bool {
        let folder = self.called_folder(caller, call);
        folder.is_none_or(|it| self.matters(it) || !self.load(it).folder.has(Role::Configuration))
    }

    /// Whether a resource is a cluster or a pool, or a local module call leads to one.
    pub(crate) fn may_hold_aks(&self, caller: &Module, declaration: &Declaration) -> bool {
        let below = self.closure(self.called_folder(caller, declaration));
        let resources = below.flat_map(|loaded| loaded.module.resources());
        resources.chain([declaration]).any(dialects::is_aks)
    }
}

/// Whether Terraform takes `source` for a path.
pub(crate) fn is_local(source: &str) -> bool {
    matches!(source.split(['/', '\\']).next(), Some("." | ".."))
}

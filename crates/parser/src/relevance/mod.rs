//! Decides which modules and resources need to be evaluated, from their syntax alone.
//!
//! A module is *relevant* if it declares a resource that akslint reads, or calls a module that is
//! relevant or cannot be read. Any other module is evaluated only when an output of it is used.

mod heuristics;
pub(crate) mod resource_types;

use std::path::Path;

use akslint_eval::{Declaration, Module};

pub(crate) use self::heuristics::{
    is_passive_input, looks_like_aks, looks_like_network, may_add_nodes, resembles_aks,
    resembles_network,
};
use crate::cache::Cache;
use crate::fs::FileRole;
use crate::modules::{LoadedModule, Modules};

pub(crate) struct Relevance<'m> {
    pub(crate) modules: &'m Modules<'m>,
    is_relevant: Cache<bool>,
    /// For each call of a module, in order, whether it may lead to a relevant module.
    relevant_calls: Cache<Vec<bool>>,
    /// If the modules have edits, their relevance without them. No edit makes a module relevant.
    /// It works out its own answers, since an edit may break a file.
    unedited: Option<&'m Relevance<'m>>,
}

impl<'m> Relevance<'m> {
    pub(crate) fn new(modules: &'m Modules<'m>) -> Self {
        Self {
            modules,
            is_relevant: Cache::default(),
            relevant_calls: Cache::default(),
            unedited: None,
        }
    }

    /// The relevance of `modules`, which are this one's with some files edited.
    pub(crate) fn with_edits<'e>(&'e self, modules: &'e Modules<'e>) -> Relevance<'e> {
        Relevance {
            unedited: Some(self),
            ..Relevance::new(modules)
        }
    }

    /// Whether the module in `folder` is relevant.
    pub(crate) fn is_relevant(&self, folder: &Path) -> bool {
        if let Some(unedited) = self.unedited {
            return unedited.is_relevant(folder);
        }
        let is_relevant_itself = |loaded: &LoadedModule| {
            let is_unreadable = |(caller, call)| self.readable_folder(caller, call).is_none();
            loaded
                .module
                .resources()
                .iter()
                .any(resource_types::is_read)
                || loaded.calls().any(is_unreadable)
        };
        let compute = || self.modules.closure([folder]).any(is_relevant_itself);
        *self.is_relevant.get(folder, compute)
    }

    /// The resources of `module` that are read, and its calls that may lead to more of them.
    pub(crate) fn relevant_blocks<'a>(&self, module: &'a Module) -> Vec<&'a Declaration> {
        if let Some(unedited) = self.unedited.filter(|it| it.modules.is_loaded(module)) {
            return unedited.relevant_blocks(module);
        }
        let may_be_relevant = |call| {
            let folder = self.readable_folder(module, call);
            folder.is_none_or(|folder| self.is_relevant(folder))
        };
        let compute = || module.calls().iter().map(may_be_relevant).collect();
        // A unit's module has the folder of its source, but may have more calls than that.
        let is_relevant: &Vec<_> = if self.modules.is_loaded(module) {
            self.relevant_calls.get(module.directory(), compute)
        } else {
            &compute()
        };
        let calls = module.calls().iter().zip(is_relevant);
        let calls = calls.filter_map(|(call, is_relevant)| is_relevant.then_some(call));
        let resources = module.resources().iter();
        resources
            .filter(|block| resource_types::is_read(block))
            .chain(calls)
            .collect()
    }

    /// Whether `block`, of `caller`, is a cluster or a pool, or a call that seems to lead to one.
    pub(crate) fn may_hold_aks(&self, caller: &Module, block: &Declaration) -> bool {
        if !block.is_call() {
            return resource_types::is_aks(block);
        }
        match self.modules.called_folder(caller, block) {
            Some(folder) => self.holds_aks(folder),
            None => looks_like_aks(block),
        }
    }

    /// Whether `block`, of `caller`, is a resource that is read, or a call that seems to lead to one.
    pub(crate) fn may_hold_figures(&self, caller: &Module, block: &Declaration) -> bool {
        let Some(folder) = self.modules.called_folder(caller, block) else {
            return !block.is_call() || looks_like_aks(block);
        };
        let modules = self.modules.closure([folder]);
        modules
            .flat_map(|loaded| loaded.module.resources())
            .any(resource_types::is_read)
    }

    /// Whether the module in `folder`, or one that it calls, declares a cluster or a pool.
    pub(crate) fn holds_aks(&self, folder: &Path) -> bool {
        let modules = self.modules.closure([folder]);
        modules
            .flat_map(|loaded| loaded.module.resources())
            .any(resource_types::is_aks)
    }

    /// The folder that `call` names, if that is in the repository and holds Terraform.
    fn readable_folder(&self, caller: &Module, call: &Declaration) -> Option<&Path> {
        let folder = self.modules.called_folder(caller, call)?;
        let role = match call.keyword() {
            "stack" => FileRole::Components,
            _ => FileRole::Configuration,
        };
        self.modules.load(folder).folder.has(role).then_some(folder)
    }
}

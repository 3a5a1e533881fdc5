//! Which folders are roots, and which roots use a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::Module;
use akslint_eval::syntax::{Block, File};
use akslint_model::sort::StableSort;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::naming::{is_example_or_test, is_template};
use super::project::Project;
use crate::cache::Cache;
use crate::fs::{FileRole, Folder};
use crate::modules::is_local;
use crate::parallel;

/// An index of which folders may call which as modules. It is built by searching the text for
/// `source`, so that checking one changed file does not parse a whole monorepo.
pub(crate) struct Roots<'r> {
    project: &'r Project<'r>,
    pub(super) mentions: Arc<Mentions>,
    kinds: Cache<Option<RootKind>>,
}

/// Which folders name which in a `source`.
pub(super) struct Mentions {
    /// Sources that name a folder, such as `../modules/aks`.
    by_path: CallerIndex,
    /// Sources that name this repository by its remote address, such as
    /// `git::https://example.com/this-repo//aks?ref=v1`.
    by_address: CallerIndex,
}

/// Why a folder is a root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RootKind {
    /// Nothing calls it as a module, or it shows that it is also applied directly.
    Applied,
    /// Only examples and tests call it. It may be a root with examples, or a module for others to
    /// call. It is the former if it has environments.
    OnlyCalledByExamples,
}

/// For each folder, the indexes in `FolderTree::folders` of the folders that name it in a `source`.
type CallerIndex = FxHashMap<PathBuf, Vec<usize>>;

/// Builds the index from `mentioned`, which has for each folder the folders that its sources name.
fn caller_index(mentioned: Vec<Vec<PathBuf>>) -> CallerIndex {
    let mut index = CallerIndex::default();
    for (caller, called) in mentioned.into_iter().enumerate() {
        for folder in called {
            index.entry(folder).or_default().push(caller);
        }
    }
    index
}

/// Every string in `text` that is written as a `source`, in comments too.
pub(super) fn sources_in(text: &str) -> impl Iterator<Item = &str> {
    memmem::find_iter(text.as_bytes(), "source").filter_map(|at| {
        let rest = text[at + "source".len()..]
            .trim_start_matches('"')
            .trim_start();
        let quoted = rest
            .strip_prefix(['=', ':'])?
            .trim_start()
            .strip_prefix('"')?;
        quoted.split(['"', '\n']).next()
    })
}

impl<'r> Roots<'r> {
    pub(crate) fn scan(project: &'r Project<'r>) -> Self {
        let modules = project.modules;
        let mentioned_by = |folder: &Folder| -> (Vec<_>, Vec<_>) {
            let files = folder.terraform_files();
            let texts = files.filter_map(|file| project.text(file));
            let sources: FxHashSet<_> = texts.flat_map(sources_in).collect();
            let by_path = sources
                .iter()
                .filter_map(|source| modules.named_folder(&folder.path, source));
            let remote = sources.iter().filter(|source| !is_local(source));
            let by_address =
                remote.filter_map(|source| modules.remotes.own_path(source, &folder.path));
            (by_path.map(Path::to_owned).collect(), by_address.collect())
        };
        let (by_path, by_address) = parallel::map(project.tree.folders(), mentioned_by).unzip();
        let mentions = Mentions {
            by_path: caller_index(by_path),
            by_address: caller_index(by_address),
        };
        Self::with_mentions(project, mentions.into())
    }

    pub(super) fn with_mentions(project: &'r Project<'r>, mentions: Arc<Mentions>) -> Self {
        Self {
            project,
            mentions,
            kinds: Cache::default(),
        }
    }

    /// The other folders that call `folder` as a module, or run it as a unit's source.
    fn callers<'p>(&'p self, folder: &'p Path) -> impl Iterator<Item = &'p Folder> {
        let units = self
            .project
            .units
            .using(folder)
            .filter(move |&unit| unit != folder);
        self.callers_among(&self.mentions.by_path, folder)
            .chain(self.callers_among(&self.mentions.by_address, folder))
            .chain(units.filter_map(|unit| self.project.tree.folder(unit)))
    }

    /// The folders that `caller_index` lists for `folder` and that, once parsed, do call it. A
    /// folder with a file that does not parse is assumed to.
    fn callers_among<'p>(
        &'p self,
        caller_index: &'p CallerIndex,
        folder: &'p Path,
    ) -> impl Iterator<Item = &'p Folder> {
        let mentions = caller_index.get(folder).into_iter().flatten();
        let calls_it = move |caller: &&Folder| {
            let modules = self.project.modules;
            let loaded = modules.load(&caller.path);
            let mut called = loaded
                .calls()
                .map(|(caller, call)| modules.called_folder(caller, call));
            !loaded.parts().all(Module::is_complete) || called.any(|called| called == Some(folder))
        };
        mentions
            .map(|&index| &self.project.tree.folders()[index])
            // A stack's component may have the stack's own folder as its source.
            .filter(move |caller| caller.path != folder || caller.has(FileRole::Components))
            .filter(calls_it)
    }

    /// Whether Terraform may be run in `folder`.
    pub(crate) fn is_root(&self, folder: &Folder) -> bool {
        self.kind(folder).is_some()
    }

    /// Whether `folder` has a Terraform Stack that is deployed, or that no other stack embeds.
    pub(super) fn is_stack(&self, folder: &Folder) -> bool {
        let modules = self.project.modules;
        let embeds_it = |caller: &Folder| {
            let mut calls = modules.load(&caller.path).calls();
            calls.any(|(caller, call)| {
                call.keyword() == "stack"
                    && modules.called_folder(caller, call) == Some(&folder.path)
            })
        };
        folder.has(FileRole::Components)
            && (folder.has(FileRole::Deployments) || !self.callers(&folder.path).any(embeds_it))
    }

    pub(super) fn kind(&self, folder: &Folder) -> Option<RootKind> {
        *self.kinds.get(&folder.path, || {
            if self.project.units.get(&folder.path).is_some() {
                return Some(RootKind::Applied);
            }
            if !folder.has(FileRole::Configuration) || self.project.units.is_catalog(&folder.path) {
                return None;
            }
            let mut callers = self.callers(&folder.path).peekable();
            if callers.peek().is_none() || self.is_also_applied(folder) {
                return Some(RootKind::Applied);
            }
            let is_example = |caller: &Folder| is_example_or_test(&caller.path, &folder.path);
            callers
                .all(is_example)
                .then_some(RootKind::OnlyCalledByExamples)
        })
    }

    /// Whether a `folder` that others call shows that it is also applied directly.
    fn is_also_applied(&self, folder: &Folder) -> bool {
        let Project {
            modules,
            options,
            units,
            ..
        } = self.project;
        let backends = || {
            modules
                .load(&folder.path)
                .module
                .files()
                .iter()
                .flat_map(|file| backend_blocks(file))
        };
        if options.has_explicit_environments(&folder.path) {
            return true;
        }
        // A unit loads the var files of its source and fills in its empty `backend` block, so
        // neither is a sign.
        if units.using(&folder.path).next().is_some() {
            return backends().any(|backend| backend.body.attribute("key").is_some());
        }
        folder.auto_var_files().next().is_some()
            || backends().next().is_some()
            || self.is_run_with_var_files(folder)
    }

    /// Whether `folder` is run with var files of its own, although others call it as a module.
    /// That is so if `--var-file` names one of them, or if `folder` has both var files
    /// and a `provider` block, which only roots should have.
    fn is_run_with_var_files(&self, folder: &Folder) -> bool {
        let has_code = |path: &&Path| {
            self.project
                .tree
                .folder(path)
                .is_some_and(Folder::has_configuration)
        };
        let is_own = |file: &Path| file.ancestors().find(has_code) == Some(&folder.path);
        let has_provider = || {
            let mut files = self
                .project
                .modules
                .load(&folder.path)
                .module
                .files()
                .iter();
            files.any(|file| file.body.blocks_of("provider").next().is_some())
        };
        let mut beside = (self.project.tree.below(&folder.path).iter())
            .flat_map(|below| below.with_role(FileRole::VarFile))
            .filter(|file| !is_template(&file.path, &folder.path));
        self.project
            .named
            .var_files
            .values()
            .any(|file| is_own(file))
            || beside.any(|file| is_own(&file.path)) && has_provider()
    }

    /// The roots that use any of `folders`, in path order. A folder that only a cycle of module
    /// calls reaches counts as a root, so that it is still checked.
    pub(crate) fn using<'p>(
        &'p self,
        folders: impl IntoIterator<Item = &'p Folder>,
    ) -> Vec<&'p Folder> {
        let start: Vec<_> = folders
            .into_iter()
            .filter(|folder| folder.has_configuration() || folder.has(FileRole::Components))
            .collect();
        let mut seen: FxHashSet<_> = start.iter().map(|folder| &*folder.path).collect();
        let (mut pending, mut roots) = (start.clone(), Vec::new());
        while let Some(folder) = pending.pop() {
            if self.is_root(folder) || self.is_stack(folder) {
                roots.push(folder);
            }
            let callers = self.callers(&folder.path);
            pending.extend(callers.filter(|caller| seen.insert(&caller.path)));
        }
        let called: Vec<_> = start
            .into_iter()
            .filter(|folder| !self.is_root(folder))
            .collect();
        if !called.is_empty() {
            let used = self.project.modules.closure(
                roots
                    .iter()
                    .flat_map(|root| self.project.module_folders(&root.path)),
            );
            let used: FxHashSet<_> = used.map(|loaded| &*loaded.folder.path).collect();
            let is_unreached = |folder: &&Folder| {
                folder.has(FileRole::Configuration)
                    && !used.contains(&*folder.path)
                    && !self.project.units.is_catalog(&folder.path)
            };
            roots.extend(called.into_iter().filter(is_unreached));
        }
        roots.stable_sort_by_key(|root| &root.path);
        roots.dedup_by_key(|root| &root.path);
        roots
    }
}

/// The `backend` and `cloud` blocks of `file`.
pub(crate) fn backend_blocks(file: &File) -> impl Iterator<Item = &Block> {
    let blocks = file
        .body
        .blocks_of("terraform")
        .flat_map(|block| &block.body.blocks);
    blocks.filter(|block| matches!(&*block.kind, "backend" | "cloud"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_found_in_both_syntaxes() {
        let text =
            r#"resource "a" "b" {} source="../a" "source" : "./b" source = "Azure/aks/azurerm""#;
        assert_eq!(
            sources_in(text).collect::<Vec<_>>(),
            ["../a", "./b", "Azure/aks/azurerm"]
        );
    }
}

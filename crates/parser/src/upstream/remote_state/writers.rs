//! Which root writes which state.

use std::path::PathBuf;
use std::sync::OnceLock;

use akslint_eval::syntax::{Block, Body, ExprKind, File};
use akslint_eval::{Module, Value};
use rustc_hash::FxHashMap;

use super::address::{BackendSetting, StateAddress, StateName, Store};
use super::backend_files::{BackendConfigIndex, pair};
use crate::discovery::{Project, Roots, Runs, backend_blocks};
use crate::fs::{FileRole, Folder};
use crate::terragrunt::Unit;

/// The states that the repository's roots write. The index is built on first use.
pub(crate) struct StateIndex<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    runs: &'p Runs<'p>,
    backend_configs: BackendConfigIndex<'p>,
    index: OnceLock<FxHashMap<StateName, WritersByStore>>,
}

/// The writers of the states of one name, by store: a thousand roots may use the same key.
#[derive(Default)]
struct WritersByStore {
    known: FxHashMap<Store, Vec<StateWriter>>,
    partial: Vec<(Store, StateWriter)>,
}

pub(super) struct StateWriter {
    pub(super) root: PathBuf,
    /// The indexes of the root's runs that write this state; `None` if any may.
    pub(super) runs: Option<Vec<usize>>,
}

/// A root's backend, before a backend config file is applied.
struct Backend<'b> {
    kind: &'b str,
    block: Option<&'b Block>,
    /// The `config` of Terragrunt's `remote_state`, which overrides the block.
    config: Option<&'b Value>,
}

impl<'p> StateIndex<'p> {
    pub(crate) fn new(project: &'p Project<'p>, roots: &'p Roots<'p>, runs: &'p Runs<'p>) -> Self {
        Self {
            project,
            roots,
            runs,
            backend_configs: BackendConfigIndex::new(project),
            index: OnceLock::new(),
        }
    }

    /// The roots that write the state called `name` in the store of `address`. A root whose store
    /// is only partly known counts only if no root matches exactly.
    pub(super) fn writers(&self, name: &StateName, address: &StateAddress) -> Vec<&StateWriter> {
        let index = self.index.get_or_init(|| self.index_states());
        let (Some(writers), store) = (index.get(name), &address.store) else {
            return Vec::new();
        };
        let known = writers.known.iter();
        let known =
            known.flat_map(|(store, writers)| writers.iter().map(move |writer| (store, writer)));
        let partial = writers
            .partial
            .iter()
            .map(|(store, writer)| (store, writer));
        let candidates: Vec<_> = match writers.known.get(store) {
            Some(certain) => return certain.iter().collect(),
            None if address.is_generic() => Vec::new(),
            None if store.is_known() => partial.collect(),
            None => partial.chain(known).collect(),
        };
        let possible = candidates
            .into_iter()
            .filter(|(other, _)| other.may_be(store));
        possible.map(|(_, writer)| writer).collect()
    }

    /// Other threads wait for this, so it must not use the thread pool.
    fn index_states(&self) -> FxHashMap<StateName, WritersByStore> {
        let mut index = FxHashMap::<_, WritersByStore>::default();
        for folder in self
            .project
            .tree
            .folders()
            .iter()
            .filter(|folder| self.roots.is_root(folder))
        {
            for (StateAddress { name, store }, runs) in self.states_of(folder) {
                let writers = index.entry(name).or_default();
                let root = folder.path.clone();
                let writer = StateWriter { root, runs };
                if store.is_known() {
                    writers.known.entry(store).or_default().push(writer);
                } else {
                    writers.partial.push((store, writer));
                }
            }
        }
        index
    }

    fn states_of(&self, root: &Folder) -> Vec<(StateAddress, Option<Vec<usize>>)> {
        let (backend, root) = (self.backend_of(root), &*root.path);
        let address = |file: Option<&File>| {
            let setting = |name: &str| match file.map(|file| literal(&file.body, name)) {
                None | Some(BackendSetting::Unset) => backend.setting(name),
                Some(given) => given,
            };
            StateAddress::new(backend.kind, root, &setting)
        };
        let own = address(None);
        if own.as_ref().is_some_and(|address| address.store.is_known()) {
            return own.into_iter().map(|address| (address, None)).collect();
        }
        let runs = self.runs.of(root);
        let files = self.backend_configs.files_of(root, runs);
        let completed = files.iter().zip(pair(root, &files, runs));
        let completed: Vec<_> = completed
            .filter_map(|(file, runs)| Some((address(self.project.var_file(file))?, Some(runs))))
            .collect();
        if completed.is_empty() {
            return own.into_iter().map(|address| (address, None)).collect();
        }
        completed
    }

    fn backend_of<'b>(&'b self, root: &'b Folder) -> Backend<'b> {
        let unit = self.project.units.get(&root.path);
        let mentions_one = |text: &str| text.contains("backend") || text.contains("cloud");
        let mut texts = root
            .with_role(FileRole::Configuration)
            .filter_map(|file| self.project.text(file));
        let is_worth_parsing = unit.is_some() || texts.any(mentions_one);
        let module = is_worth_parsing.then(|| self.project.root_module(&root.path));
        let files = module
            .into_iter()
            .flat_map(Module::files)
            .map(|file| &**file);
        let generated = unit.into_iter().flat_map(Unit::generated_files);
        let files = files
            .chain(generated)
            .filter(|file| backend_blocks(file).next().is_some());
        let winner = files.max_by_key(|file| file.source.path().contains("override."));
        let block = winner.and_then(|file| backend_blocks(file).next());
        let state = unit.and_then(|unit| unit.remote_state.as_ref()?.as_mapping());
        let written = block.map(|block| &**block.labels.first().unwrap_or(&block.kind));
        let kind = state
            .and_then(|state| state.get("backend")?.as_str())
            .or(written);
        Backend {
            kind: kind.unwrap_or("local"),
            block: block.filter(|_| kind == written),
            config: state.and_then(|state| state.get("config")),
        }
    }
}

impl Backend<'_> {
    fn setting(&self, name: &str) -> BackendSetting {
        match self.config.map(|config| super::setting(config, name)) {
            None | Some(BackendSetting::Unset) => self
                .block
                .map_or(BackendSetting::Unset, |block| literal(&block.body, name)),
            Some(given) => given,
        }
    }
}

/// The setting `name` of a backend or of its `workspaces`. Terraform allows only constants there.
fn literal(body: &Body, name: &str) -> BackendSetting {
    let nested = body.blocks_of("workspaces").map(|block| &block.body);
    let attribute = nested.chain([body]).find_map(|body| body.attribute(name));
    match attribute.map(|attribute| &attribute.value.kind) {
        Some(ExprKind::String(text)) if !text.is_empty() => BackendSetting::Text(text.to_string()),
        None | Some(ExprKind::String(_) | ExprKind::Null) => BackendSetting::Unset,
        Some(_) => BackendSetting::Unknown,
    }
}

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

/// The states of a repository, listed when the first is asked for.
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
    known: FxHashMap<Store, Vec<Writer>>,
    partial: Vec<(Store, Writer)>,
}

pub(super) struct Writer {
    pub(super) root: PathBuf,
    /// The positions of the root's runs that write this state; `None` if any may.
    pub(super) runs: Option<Vec<usize>>,
}

/// A root's backend, before any file completes it.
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

    /// The roots that write the state called `name` in the store of `address`. Those that may do so,
    /// for all that is known of the stores, count only if none is certain.
    pub(super) fn writers(&self, name: &StateName, address: &StateAddress) -> Vec<&Writer> {
        let index = self.index.get_or_init(|| self.index_states());
        let (Some(writers), store) = (index.get(name), &address.store) else {
            return Vec::new();
        };
        let known = writers.known.iter();
        let known = known.flat_map(|(store, all)| all.iter().map(move |it| (store, it)));
        let partial = writers.partial.iter().map(|(store, it)| (store, it));
        let candidates: Vec<_> = match writers.known.get(store) {
            Some(certain) => return certain.iter().collect(),
            None if address.is_generic() => Vec::new(),
            None if store.is_known() => partial.collect(),
            None => partial.chain(known).collect(),
        };
        let possible = candidates.into_iter().filter(|it| it.0.may_be(store));
        possible.map(|it| it.1).collect()
    }

    /// Other threads wait for this, so it must not use the thread pool.
    fn index_states(&self) -> FxHashMap<StateName, WritersByStore> {
        let mut index = FxHashMap::<_, WritersByStore>::default();
        for folder in self
            .project
            .tree
            .folders()
            .iter()
            .filter(|it| self.roots.is_root(it))
        {
            for (StateAddress { name, store }, runs) in self.states_of(folder) {
                let writers = index.entry(name).or_default();
                let root = folder.path.clone();
                let writer = Writer { root, runs };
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
            let setting = |name: &str| match file.map(|it| literal(&it.body, name)) {
                None | Some(BackendSetting::Unset) => backend.setting(name),
                Some(given) => given,
            };
            StateAddress::new(backend.kind, root, &setting)
        };
        let own = address(None);
        if own.as_ref().is_some_and(|it| it.store.is_known()) {
            return own.into_iter().map(|it| (it, None)).collect();
        }
        let runs = self.runs.of(root);
        let files = self.backend_configs.files_of(root, &runs);
        let completed = files.iter().zip(pair(root, &files, &runs));
        let completed: Vec<_> = completed
            .filter_map(|(file, runs)| Some((address(self.project.var_file(file))?, Some(runs))))
            .collect();
        if completed.is_empty() {
            return own.into_iter().map(|it| (it, None)).collect();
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
        let files = module.into_iter().flat_map(Module::files).map(|it| &**it);
        let generated = unit.into_iter().flat_map(Unit::generated_files);
        let files = files
            .chain(generated)
            .filter(|it| backend_blocks(it).next().is_some());
        let strongest = files.max_by_key(|it| it.source.path().contains("override."));
        let block = strongest.and_then(|it| backend_blocks(it).next());
        let state = unit.and_then(|it| it.remote_state.as_ref()?.as_mapping());
        let written = block.map(|it| &**it.labels.first().unwrap_or(&it.kind));
        let kind = state.and_then(|it| it.get("backend")?.as_str()).or(written);
        Backend {
            kind: kind.unwrap_or("local"),
            block: block.filter(|_| kind == written),
            config: state.and_then(|it| it.get("config")),
        }
    }
}

impl Backend<'_> {
    fn setting(&self, name: &str) -> BackendSetting {
        match self.config.map(|it| super::setting(it, name)) {
            None | Some(BackendSetting::Unset) => self
                .block
                .map_or(BackendSetting::Unset, |it| literal(&it.body, name)),
            Some(given) => given,
        }
    }
}

/// The setting `name` of a backend or of its `workspaces`. Terraform allows only constants there.
fn literal(body: &Body, name: &str) -> BackendSetting {
    let nested = body.blocks_of("workspaces").map(|it| &it.body);
    let attribute = nested.chain([body]).find_map(|it| it.attribute(name));
    match attribute.map(|it| &it.value.kind) {
        Some(ExprKind::String(text)) if !text.is_empty() => BackendSetting::Text(text.to_string()),
        None | Some(ExprKind::String(_) | ExprKind::Null) => BackendSetting::Unset,
        Some(_) => BackendSetting::Unknown,
    }
}

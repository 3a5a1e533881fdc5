//! Which root writes which state.

use std::path::PathBuf;
use std::sync::OnceLock;

use akslint_eval::syntax::{Block, Body, ExprKind, File};
use akslint_eval::{Module, Value};
use rustc_hash::FxHashMap;

use super::address::{Address, Given, Name, Store};
use super::backend_files::{Shelf, pair};
use crate::cache::Cache;
use crate::discovery::Project;
use crate::file_names::Role;
use crate::folder::Folder;
use crate::terragrunt::Unit;

/// The states of a repository, listed when the first is asked for.
#[derive(Default)]
pub(crate) struct States {
    index: OnceLock<FxHashMap<Name, Namesakes>>,
    pub(super) shelves: Cache<Shelf>,
    pub(super) backend_folders: Cache<Vec<PathBuf>>,
}

/// The writers of the states of one name, by store: a thousand roots may use the same key.
#[derive(Default)]
struct Namesakes {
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

impl Project<'_> {
    /// The roots that write the state called `name` in the store of `address`. Those that may do so,
    /// for all that is known of the stores, count only if none is certain.
    pub(super) fn writers(&self, name: &Name, address: &Address) -> Vec<&Writer> {
        let index = self.states.index.get_or_init(|| self.index_states());
        let (Some(namesakes), store) = (index.get(name), &address.store) else {
            return Vec::new();
        };
        let known = namesakes.known.iter();
        let known = known.flat_map(|(store, all)| all.iter().map(move |it| (store, it)));
        let partial = namesakes.partial.iter().map(|(store, it)| (store, it));
        let candidates: Vec<_> = match namesakes.known.get(store) {
            Some(certain) => return certain.iter().collect(),
            None if address.is_generic() => Vec::new(),
            None if store.is_known() => partial.collect(),
            None => partial.chain(known).collect(),
        };
        let possible = candidates.into_iter().filter(|it| it.0.may_be(store));
        possible.map(|it| it.1).collect()
    }

    /// Other threads wait for this, so it must not use the thread pool.
    fn index_states(&self) -> FxHashMap<Name, Namesakes> {
        let mut index = FxHashMap::<_, Namesakes>::default();
        for folder in self.all_folders().iter().filter(|it| self.is_root(it)) {
            for (Address { name, store }, runs) in self.states_of(folder) {
                let namesakes = index.entry(name).or_default();
                let root = folder.path.clone();
                let writer = Writer { root, runs };
                if store.is_known() {
                    namesakes.known.entry(store).or_default().push(writer);
                } else {
                    namesakes.partial.push((store, writer));
                }
            }
        }
        index
    }

    fn states_of(&self, root: &Folder) -> Vec<(Address, Option<Vec<usize>>)> {
        let (backend, root) = (self.backend_of(root), &*root.path);
        let address = |file: Option<&File>| {
            let setting = |name: &str| match file.map(|it| literal(&it.body, name)) {
                None | Some(Given::Unset) => backend.setting(name),
                Some(given) => given,
            };
            Address::new(backend.kind, root, &setting)
        };
        let own = address(None);
        if own.as_ref().is_some_and(|it| it.store.is_known()) {
            return own.into_iter().map(|it| (it, None)).collect();
        }
        let runs = self.current_runs_of(root);
        let files = self.backend_files(root, &runs);
        let completed = files.iter().zip(pair(root, &files, &runs));
        let completed: Vec<_> = completed
            .filter_map(|(file, runs)| Some((address(self.var_file(file))?, Some(runs))))
            .collect();
        if completed.is_empty() {
            return own.into_iter().map(|it| (it, None)).collect();
        }
        completed
    }

    fn backend_of<'b>(&'b self, root: &'b Folder) -> Backend<'b> {
        let unit = self.units.get(&root.path);
        let mentions_one = |text: &str| text.contains("backend") || text.contains("cloud");
        let mut texts = root
            .with_role(Role::Configuration)
            .filter_map(|file| self.repository.text(file.target().ok()?).ok());
        let is_worth_parsing = unit.is_some() || texts.any(|it| mentions_one(it.text()));
        let module = is_worth_parsing.then(|| self.root_module(&root.path));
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
    fn setting(&self, name: &str) -> Given {
        match self.config.map(|it| super::setting(it, name)) {
            None | Some(Given::Unset) => self
                .block
                .map_or(Given::Unset, |it| literal(&it.body, name)),
            Some(given) => given,
        }
    }
}

/// The `backend` and `cloud` blocks of `file`.
pub(crate) fn backend_blocks(file: &File) -> impl Iterator<Item = &Block> {
    let blocks = file
        .body
        .blocks_of("terraform")
        .flat_map(|it| &it.body.blocks);
    blocks.filter(|block| matches!(&*block.kind, "backend" | "cloud"))
}

/// The setting `name` of a backend or of its `workspaces`. Terraform allows only constants there.
fn literal(body: &Body, name: &str) -> Given {
    let nested = body.blocks_of("workspaces").map(|it| &it.body);
    let attribute = nested.chain([body]).find_map(|it| it.attribute(name));
    match attribute.map(|it| &it.value.kind) {
        Some(ExprKind::String(text)) if !text.is_empty() => Given::Text(text.to_string()),
        None | Some(ExprKind::String(_) | ExprKind::Null) => Given::Unset,
        Some(_) => Given::Unknown,
    }
}

//! Finds the files for `terraform init -backend-config`, and pairs each with the runs that use it.

use std::path::{Path, PathBuf};

use akslint_eval::syntax::File;
use akslint_model::paths::{self, words};
use akslint_model::sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cache::Cache;
use crate::discovery::{Project, RunSpec, is_backend_config};
use crate::fs::{EntryKind, Folder};

/// How many folders deep to search for them, below a root or a shared folder.
const MAX_DEPTH: usize = 4;

const EXTENSIONS: [&str; 7] = [
    "backend",
    "cfg",
    "conf",
    "config",
    "hcl",
    "tfbackend",
    "tfvars",
];

/// Words in a path that say nothing of its environment.
const NEUTRAL_WORDS: [&str; 6] = [
    "backend",
    "config",
    "hcl",
    "terraform",
    "tfbackend",
    "tfvars",
];

/// A backend config file has at least one of these settings.
const IDENTIFYING_SETTINGS: [&str; 7] = [
    "bucket",
    "container_name",
    "key",
    "organization",
    "path",
    "prefix",
    "storage_account_name",
];

/// The backend config files in a folder that many roots may share.
#[derive(Default)]
struct SharedBackendConfigs {
    /// The files with no `key`. Any root may use them.
    keyless: Vec<PathBuf>,
    /// The others, under each word of their path.
    by_word: FxHashMap<String, Vec<PathBuf>>,
}

pub(super) struct BackendConfigIndex<'p> {
    project: &'p Project<'p>,
    shared: Cache<SharedBackendConfigs>,
    /// For each folder, the `backend*` folders in it.
    backend_folders: Cache<Vec<PathBuf>>,
}

impl<'p> BackendConfigIndex<'p> {
    pub(super) fn new(project: &'p Project<'p>) -> Self {
        Self {
            project,
            shared: Cache::default(),
            backend_folders: Cache::default(),
        }
    }

    /// The backend config files of `root`, which has `runs`, in path order.
    ///
    /// Every such file below `root` counts. A file beside its var files, or in a `backend*` folder
    /// of one of its ancestors, counts if its path names the root or it has no `key`.
    pub(super) fn files_of(&self, root: &Path, runs: &[RunSpec]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.gather(root, MAX_DEPTH, &mut files);
        let name: Vec<_> = words(&root.file_name().unwrap_or_default().to_string_lossy()).collect();
        let names_root = |file: &&PathBuf| {
            let path_words: FxHashSet<_> = words(&paths::relative(root, file)).collect();
            name.iter().all(|word| path_words.contains(word))
        };
        let with_values = runs
            .iter()
            .flat_map(RunSpec::var_files)
            .filter_map(Path::parent);
        let above = root
            .ancestors()
            .skip(1)
            .flat_map(|ancestor| self.backend_folders(ancestor));
        let folders = with_values.chain(above.map(PathBuf::as_path));
        for shared in folders
            .filter(|folder| !folder.starts_with(root))
            .map(|folder| self.shared_in(folder))
        {
            let with_word = |word| shared.by_word.get(word).map_or(&[][..], Vec::as_slice);
            let fewest = name.iter().map(with_word).min_by_key(|files| files.len());
            let named = fewest.into_iter().flatten().filter(names_root);
            files.extend(named.chain(&shared.keyless).cloned());
        }
        files.stable_sort();
        files.dedup();
        files
    }

    fn shared_in(&self, folder: &Path) -> &SharedBackendConfigs {
        self.shared.get(folder, || {
            let (mut files, mut sorted) = (Vec::new(), SharedBackendConfigs::default());
            self.gather(folder, MAX_DEPTH, &mut files);
            let is_keyless = |file: &File| {
                file.body.blocks.is_empty()
                    && ["key", "path", "prefix"]
                        .iter()
                        .all(|name| file.body.attribute(name).is_none())
            };
            for file in files {
                if self.project.var_file(&file).is_some_and(is_keyless) {
                    sorted.keyless.push(file);
                    continue;
                }
                for word in words(&file.to_string_lossy()) {
                    sorted.by_word.entry(word).or_default().push(file.clone());
                }
            }
            sorted
        })
    }

    /// The `backend*` folders in `folder`.
    fn backend_folders(&self, folder: &Path) -> &[PathBuf] {
        self.backend_folders.get(folder, || {
            let listing = self
                .project
                .repository
                .target(folder)
                .ok()
                .and_then(|_| self.project.repository.listing(folder).ok());
            let entries = listing.into_iter().flatten();
            let named = entries.filter(|entry| {
                entry
                    .name
                    .to_string_lossy()
                    .to_lowercase()
                    .starts_with("backend")
            });
            let folders = named.filter(|entry| entry.kind == EntryKind::Folder);
            folders.map(|entry| folder.join(&entry.name)).collect()
        })
    }

    fn gather(&self, folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
        for entry in self.project.repository.listing(folder).unwrap_or_default() {
            let path = folder.join(&entry.name);
            if entry.kind == EntryKind::Folder {
                let is_hidden = entry.name.as_encoded_bytes().starts_with(b".");
                let is_module = self
                    .project
                    .tree
                    .folder(&path)
                    .is_some_and(Folder::has_configuration);
                if depth > 0 && !is_hidden && !is_module {
                    self.gather(&path, depth - 1, files);
                }
            } else if self.holds_backend_settings(&path) {
                files.push(path);
            }
        }
    }

    fn holds_backend_settings(&self, path: &Path) -> bool {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let extension = name.rsplit('.').next().unwrap_or_default();
        let is_candidate =
            EXTENSIONS.contains(&extension) && self.project.repository.target(path).is_ok();
        let Some(file) = is_candidate.then(|| self.project.var_file(path)).flatten() else {
            return false;
        };
        if extension == "tfvars" && !name.contains("backend") {
            return is_backend_config(file);
        }
        IDENTIFYING_SETTINGS
            .iter()
            .any(|name| file.body.attribute(name).is_some())
            || file.body.blocks_of("workspaces").next().is_some()
    }
}

/// For each of `files`, the indexes of the `runs` that use it. A file and a run are paired if each
/// is the other's best match by the words in their paths, as `backend/prod.hcl` and
/// `env/prod.tfvars` are.
pub(super) fn pair(root: &Path, files: &[PathBuf], runs: &[RunSpec]) -> Vec<Vec<usize>> {
    let significant_words = |path: &str| -> FxHashSet<_> {
        words(path)
            .filter(|word| !NEUTRAL_WORDS.contains(&&**word))
            .collect()
    };
    let of_run = |run: &RunSpec| {
        let environment = run.environment.as_deref();
        significant_words(environment.unwrap_or_default())
    };
    let runs: Vec<_> = runs.iter().map(of_run).collect();
    let in_common = |file: &PathBuf| -> Vec<_> {
        let file = significant_words(&paths::relative(root, file));
        runs.iter()
            .map(|run| run.intersection(&file).count())
            .collect()
    };
    let scores: Vec<_> = files.iter().map(in_common).collect();
    let best_for_run = |run: usize| scores.iter().map(|row| row[run]).max();
    let best_for_runs: Vec<_> = (0..runs.len()).map(best_for_run).collect();
    let partners = |row: &Vec<usize>| {
        let best = row.iter().copied().max();
        let is_mutual = |&run: &usize| Some(row[run]) == best && best == best_for_runs[run];
        (0..runs.len()).filter(is_mutual).collect()
    };
    scores.iter().map(partners).collect()
}

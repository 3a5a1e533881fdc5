//! The files that `terraform init -backend-config` would be given, and the runs that they go with.

use std::path::{Path, PathBuf};

use akslint_eval::syntax::File;
use akslint_model::paths::{self, words};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cache::Cache;
use crate::discovery::{Project, RunSpec, is_backend_config};
use crate::fs::{EntryKind, Folder};

/// How many folders deep below a root, or a folder of backend settings, they are looked for.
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

/// Settings of which a file of backend settings has at least one.
const TELLING_SETTINGS: [&str; 7] = [
    "bucket",
    "container_name",
    "key",
    "organization",
    "path",
    "prefix",
    "storage_account_name",
];

/// The files of backend settings in a folder that many roots may share.
#[derive(Default)]
struct SharedBackendConfigs {
    /// Those that leave the key to the root.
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

    /// The files of backend settings that belong to `root`, which has `runs`, in path order.
    ///
    /// Those below it do. So do those with its var files, or in a `backend*` folder on the way up,
    /// if their path names the root or they leave the key to it.
    pub(super) fn files_of(&self, root: &Path, runs: &[RunSpec]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.gather(root, MAX_DEPTH, &mut files);
        let name: Vec<_> = words(&root.file_name().unwrap_or_default().to_string_lossy()).collect();
        let names_root = |file: &&PathBuf| {
            let said: FxHashSet<_> = words(&paths::relative(root, file)).collect();
            name.iter().all(|word| said.contains(word))
        };
        let with_values = runs
            .iter()
            .flat_map(RunSpec::var_files)
            .filter_map(Path::parent);
        let above = root
            .ancestors()
            .skip(1)
            .flat_map(|it| self.backend_folders(it));
        let folders = with_values.chain(above.map(PathBuf::as_path));
        for shared in folders
            .filter(|it| !it.starts_with(root))
            .map(|it| self.shared_in(it))
        {
            let with_word = |word| shared.by_word.get(word).map_or(&[][..], Vec::as_slice);
            let fewest = name.iter().map(with_word).min_by_key(|it| it.len());
            let named = fewest.into_iter().flatten().filter(names_root);
            files.extend(named.chain(&shared.keyless).cloned());
        }
        files.sort_unstable();
        files.dedup();
        files
    }

    fn shared_in(&self, folder: &Path) -> &SharedBackendConfigs {
        self.shared.get(folder, || {
            let (mut files, mut sorted) = (Vec::new(), SharedBackendConfigs::default());
            self.gather(folder, MAX_DEPTH, &mut files);
            let is_keyless = |it: &File| {
                it.body.blocks.is_empty()
                    && ["key", "path", "prefix"]
                        .iter()
                        .all(|name| it.body.attribute(name).is_none())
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
            let named = entries.filter(|it| {
                it.name
                    .to_string_lossy()
                    .to_lowercase()
                    .starts_with("backend")
            });
            let folders = named.filter(|it| it.kind == EntryKind::Folder);
            folders.map(|it| folder.join(&it.name)).collect()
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
        TELLING_SETTINGS
            .iter()
            .any(|it| file.body.attribute(it).is_some())
            || file.body.blocks_of("workspaces").next().is_some()
    }
}

/// For each of `files`, the positions of the `runs` that go with it. A file and a run go together
/// if neither has more words of its path in common with another.
pub(super) fn pair(root: &Path, files: &[PathBuf], runs: &[RunSpec]) -> Vec<Vec<usize>> {
    let telling = |path: &str| -> FxHashSet<_> {
        words(path)
            .filter(|it| !NEUTRAL_WORDS.contains(&&**it))
            .collect()
    };
    let of_run = |run: &RunSpec| {
        let environment = run.environment.as_deref();
        telling(environment.unwrap_or_default())
    };
    let runs: Vec<_> = runs.iter().map(of_run).collect();
    let in_common = |file: &PathBuf| -> Vec<_> {
        let file = telling(&paths::relative(root, file));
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

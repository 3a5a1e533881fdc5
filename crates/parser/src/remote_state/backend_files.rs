//! The files that `terraform init -backend-config` would be given, and the runs that they go with.

use std::path::{Path, PathBuf};

use akslint_eval::paths;
use rustc_hash::FxHashSet;

use crate::discovery::{Project, RunSpec, is_backend};
use crate::file_names::words;
use crate::sources::EntryKind;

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

impl Project<'_> {
    /// The files of backend settings that belong to `root`, which has `runs`, in path order.
    ///
    /// Those below it do. So do those beside its var files, or in a `backend*` folder on the way up,
    /// if their path names the root or they leave the key to it.
    pub(super) fn backend_files(&self, root: &Path, runs: &[RunSpec]) -> Vec<PathBuf> {
        let mut files = Vec::new();
        self.gather(root, MAX_DEPTH, &mut files);
        let own = files.len();
        let var_files = runs.iter().flat_map(RunSpec::var_files);
        for folder in var_files
            .filter_map(Path::parent)
            .filter(|it| !it.starts_with(root))
        {
            self.gather(folder, 0, &mut files);
        }
        for above in root.ancestors().skip(1) {
            for folder in self.backend_folders(above) {
                self.gather(folder, MAX_DEPTH, &mut files);
            }
        }
        let name: Vec<_> = words(&root.file_name().unwrap_or_default().to_string_lossy()).collect();
        let is_for_root = |file: &PathBuf| {
            let said: FxHashSet<_> = words(&paths::relative(root, file)).collect();
            let has_key = || {
                self.var_file(file)
                    .is_some_and(|it| it.body.attribute("key").is_some())
            };
            name.iter().all(|word| said.contains(word)) || !has_key()
        };
        let others: Vec<_> = files.drain(own..).filter(is_for_root).collect();
        files.extend(others);
        files.sort_unstable();
        files.dedup();
        files
    }

    /// The `backend*` folders in `folder`.
    fn backend_folders(&self, folder: &Path) -> &[PathBuf] {
        self.states.backend_folders.get(folder, || {
            let listing = self
                .repository
                .target(folder)
                .ok()
                .and_then(|_| self.repository.listing(folder).ok());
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
        for entry in self.repository.listing(folder).unwrap_or_default() {
            let path = folder.join(&entry.name);
            if entry.kind == EntryKind::Folder {
                let is_hidden = entry.name.as_encoded_bytes().starts_with(b".");
                let is_module = self.folder(&path).is_some_and(|it| it.has_configuration());
                if depth > 0 && !is_hidden && !is_module {
                    self.gather(&path, depth - 1, files);
                }
            } else if path
                .extension()
                .is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
                && self.repository.target(&path).is_ok()
                && self.var_file(&path).is_some_and(is_backend)
            {
                files.push(path);
            }
        }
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

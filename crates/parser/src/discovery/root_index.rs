//! Finds roots by their folder's name, or by a variable that they declare.

use std::path::Path;
use std::sync::OnceLock;

use akslint_model::paths;
use rustc_hash::FxHashMap;

use super::project::Project;
use super::roots::Roots;
use crate::fs::Folder;

/// What stands between the words of a name.
const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// The most words of a root's name that are looked for among other words.
const MAX_WORDS: usize = 8;

/// Lists of folders in path order, by their positions in the `FolderTree`.
type Index = FxHashMap<String, Vec<usize>>;

/// Each index is built when it is first needed.
pub(super) struct RootIndex<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    /// The folders with configuration, by their lowercase name. `prod/aks` is under `aks`,
    /// `prod/aks` and `prod/`.
    by_name: OnceLock<Index>,
    /// The relevant roots. Building this parses them all.
    by_variable: OnceLock<Index>,
}

impl<'p> RootIndex<'p> {
    pub(super) fn new(project: &'p Project<'p>, roots: &'p Roots<'p>) -> Self {
        Self {
            project,
            roots,
            by_name: OnceLock::new(),
            by_variable: OnceLock::new(),
        }
    }

    /// The nearest roots in `scope` that the path of `file` names. Each of these is tried in turn:
    ///
    /// | The path has | `file` | The root |
    /// |---|---|---|
    /// | the names of the root and of its parent | `vars/prod/aks.tfvars` | `prod/aks` |
    /// | the name of the root | `vars/aks/prod.tfvars` | `aks` |
    /// | that name among other words, the more the better | `vars/aks-prod.tfvars` | `aks` |
    /// | the name of the root's parent | `vars/shop.tfvars` | `shop/infra` |
    pub(super) fn named_by(&self, file: &Path, scope: &Path) -> Vec<&'p Folder> {
        let relative = paths::relative(scope, file).to_ascii_lowercase();
        let relative = relative
            .trim_end_matches(".json")
            .trim_end_matches(".tfvars");
        let names: Vec<_> = relative
            .split('/')
            .map(|name| name.trim_start_matches('.'))
            .collect();
        let most_words = names
            .iter()
            .map(|name| name.split(SEPARATORS).count())
            .max();
        let with_words = |count| -> Vec<_> {
            let phrases = names.iter().flat_map(|name| phrases(name, count));
            phrases.map(str::to_owned).collect()
        };
        let pairs = |parts: &[String]| {
            let with_parent = |parent| parts.iter().map(move |name| format!("{parent}/{name}"));
            parts.iter().flat_map(with_parent).collect()
        };
        let whole: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
        // Every `terraform.tfvars` would name the roots in a folder called `terraform`.
        let parents = names.iter().filter(|&&name| name != "terraform");
        let parents: Vec<_> = parents.map(|name| format!("{name}/")).collect();
        let in_words = (1..most_words.unwrap_or(0).min(MAX_WORDS))
            .rev()
            .map(with_words);
        let in_words = in_words.flat_map(|words| [pairs(&words), words]);
        let attempts = [pairs(&whole), whole].into_iter().chain(in_words);
        let mut found = attempts.map(|keys| self.nearest_named(&keys, file, scope));
        found.find(|roots| !roots.is_empty()).unwrap_or_else(|| {
            let mut roots = self.nearest_named(&parents, file, scope);
            // `infra/vars/prod.tfvars` says nothing of the roots in `infra`.
            roots.retain(|root| {
                root.path
                    .parent()
                    .is_some_and(|parent| !file.starts_with(parent))
            });
            roots
        })
    }

    /// The relevant roots nearest to `file` that declare `variable`.
    pub(super) fn nearest_declaring(
        &self,
        variable: &str,
        file: &Path,
    ) -> impl Iterator<Item = &'p Path> {
        let all = self
            .by_variable
            .get_or_init(|| self.index_variables())
            .get(variable);
        // Only the root of the file system lies above both a linked repository and the user's own.
        let repository = self.project.repository;
        let levels = file
            .ancestors()
            .filter(|level| level.parent().is_some() || repository.is_top(level))
            .filter_map(|level| Some(self.below(all?, level)));
        let mut levels = levels.map(Iterator::peekable);
        let nearest = levels.find_map(|mut roots| roots.peek().is_some().then_some(roots));
        nearest.into_iter().flatten().map(|root| &*root.path)
    }

    fn nearest_named(&self, keys: &[String], file: &Path, scope: &Path) -> Vec<&'p Folder> {
        let by_name = self.by_name.get_or_init(|| self.index_names());
        let lists: Vec<_> = keys.iter().filter_map(|key| by_name.get(key)).collect();
        for level in file
            .ancestors()
            .take_while(|level| level.starts_with(scope))
        {
            let folders = lists.iter().flat_map(|list| self.below(list, level));
            let is_named_root = |folder: &&Folder| {
                folder.path != scope
                    && self.project.takes_variables(folder)
                    && self.roots.is_root(folder)
            };
            let found: Vec<_> = folders.filter(is_named_root).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// The folders of `list` that lie at or below `level`.
    fn below(&self, list: &[usize], level: &Path) -> impl Iterator<Item = &'p Folder> {
        let folders = self.project.tree.folders();
        let rest = &list[list.partition_point(|&index| folders[index].path.as_path() < level)..];
        let rest = rest.iter().map(|&index| &folders[index]);
        rest.take_while(move |folder| folder.path.starts_with(level))
    }

    fn index_names(&self) -> Index {
        let name = |path: &Path| Some(path.file_name()?.to_string_lossy().to_ascii_lowercase());
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.project.tree.folders().iter().enumerate() {
            let Some(own) = name(&folder.path).filter(|_| folder.has_configuration()) else {
                continue;
            };
            let parent = folder.path.parent().and_then(name);
            let with_parent =
                parent.map(|parent| [format!("{parent}/{own}"), format!("{parent}/")]);
            for key in with_parent.into_iter().flatten().chain([own]) {
                by_name.entry(key).or_default().push(index);
            }
        }
        by_name
    }

    fn index_variables(&self) -> Index {
        let mut by_variable = FxHashMap::<_, Vec<_>>::default();
        for (index, folder) in self.project.tree.folders().iter().enumerate() {
            if self.roots.is_root(folder) && self.project.is_relevant(&folder.path) {
                for variable in self.project.root_module(&folder.path).variables() {
                    by_variable
                        .entry(variable.key().to_owned())
                        .or_default()
                        .push(index);
                }
            }
        }
        by_variable
    }
}

/// Each run of `count` words in `name`: `eu-aks` and `aks-prod`, for two in `eu-aks-prod`.
fn phrases(name: &str, count: usize) -> impl Iterator<Item = &str> {
    let gaps = || name.match_indices(SEPARATORS).map(|(at, _)| at);
    let starts = std::iter::once(0).chain(gaps().map(|at| at + 1));
    let ends = gaps().chain([name.len()]).skip(count - 1);
    starts.zip(ends).map(|(start, end)| &name[start..end])
}

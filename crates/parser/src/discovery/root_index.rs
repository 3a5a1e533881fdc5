//! Finds roots by their folder's name, or by a variable that they declare.

use std::path::Path;
use std::sync::OnceLock;

use akslint_model::paths;
use rustc_hash::FxHashMap;

use super::project::Project;
use super::roots::Roots;
use crate::fs::Folder;

/// Lists of folders in path order, by their positions in the `FolderTree`.
type Index = FxHashMap<String, Vec<usize>>;

/// Each index is built when it is first needed.
pub(super) struct RootIndex<'p> {
    project: &'p Project<'p>,
    roots: &'p Roots<'p>,
    /// The folders with configuration, by their lowercase name. Each is also under the name of its
    /// parent with its own: `prod/aks`.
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

    /// The nearest roots in `scope` that the path of `file` names. `vars/prod/aks.tfvars` names
    /// `prod/aks` or `aks/prod` if there is one, and otherwise any root called `vars`, `prod` or `aks`.
    pub(super) fn named_by(&self, file: &Path, scope: &Path) -> Vec<&'p Folder> {
        let relative = paths::relative(scope, file).to_ascii_lowercase();
        let stems = relative
            .split('/')
            .filter_map(|name| name.split('.').find(|stem| !stem.is_empty()));
        let stems: Vec<_> = stems.collect();
        let pairs = stems
            .iter()
            .flat_map(|parent| stems.iter().map(move |name| format!("{parent}/{name}")));
        let by_pair = self.nearest_named(pairs, file, scope);
        if !by_pair.is_empty() {
            return by_pair;
        }
        self.nearest_named(stems.iter().map(|&stem| stem.to_owned()), file, scope)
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
        let levels = file
            .ancestors()
            .filter_map(|level| Some(self.below(all?, level)));
        let mut levels = levels.map(Iterator::peekable);
        let nearest = levels.find_map(|mut roots| roots.peek().is_some().then_some(roots));
        nearest.into_iter().flatten().map(|root| &*root.path)
    }

    fn nearest_named(
        &self,
        names: impl Iterator<Item = String>,
        file: &Path,
        scope: &Path,
    ) -> Vec<&'p Folder> {
        let by_name = self.by_name.get_or_init(|| self.index_names());
        let lists: Vec<_> = names.filter_map(|name| by_name.get(&name)).collect();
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
            let pair = folder
                .path
                .parent()
                .and_then(name)
                .map(|parent| format!("{parent}/{own}"));
            for key in pair.into_iter().chain([own]) {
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

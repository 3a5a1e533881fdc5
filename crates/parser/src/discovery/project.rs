//! The folders, modules and Terragrunt units of a repository: the first step of discovery.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::Module;
use akslint_eval::syntax::File;
use memchr::memmem;

use super::named_paths::NamedPaths;
use super::tree::FolderTree;
use super::walk;
use crate::error::Error;
use crate::fs::{FileRole, Folder, FolderFile, Repository};
use crate::modules::{Link, Modules};
use crate::options::Options;
use crate::relevance::Relevance;
use crate::terragrunt::{Unit, Units};

/// A repository's folders, modules and units. Its methods hide whether a root is a Terragrunt unit.
pub(crate) struct Project<'p> {
    pub(crate) options: &'p Options,
    pub(crate) named: &'p NamedPaths,
    pub(crate) repository: &'p Repository<'p>,
    pub(crate) modules: &'p Modules<'p>,
    pub(crate) relevance: Relevance<'p>,
    pub(crate) units: Units<'p>,
    pub(crate) tree: FolderTree,
    /// The folders as the walk found them, without the units that stacks generate.
    pub(crate) walked: Arc<[Folder]>,
    pub(crate) links: Vec<Link<'p>>,
}

impl<'p> Project<'p> {
    /// Walks the repository, unless an earlier walk has `found` its folders, and reads its
    /// Terragrunt units.
    pub(crate) fn discover(
        options: &'p Options,
        named: &'p NamedPaths,
        repository: &'p Repository<'p>,
        modules: &'p Modules<'p>,
        found: Option<Arc<[Folder]>>,
    ) -> Result<Self, Error> {
        let links = Link::all(repository, &options.repositories);
        let walked = match found {
            Some(folders) => folders,
            None => walk::folders(repository, options, named, &links)?.into(),
        };
        let mut folders = walked.to_vec();
        Ok(Self {
            options,
            named,
            repository,
            modules,
            relevance: Relevance::new(modules),
            units: Units::discover(repository, options, modules, &mut folders),
            tree: FolderTree(folders),
            walked,
            links,
        })
    }

    /// The part of this project that `roots` and their `var_files` need, read again from
    /// `repository`.
    pub(crate) fn part<'e>(
        &'e self,
        roots: &[PathBuf],
        var_files: impl Iterator<Item = PathBuf>,
        modules: &'e Modules<'e>,
        repository: &'e Repository<'e>,
    ) -> Project<'e> {
        let mut paths: BTreeSet<_> = self.units.folders_needed_by(roots);
        paths.extend(var_files.filter_map(|file| Some(file.parent()?.to_owned())));
        let folders = paths.iter().filter_map(|path| self.tree.folder(path));
        let mut folders = folders.cloned().collect();
        Project {
            options: self.options,
            named: self.named,
            repository,
            modules,
            relevance: self.relevance.with_edits(modules),
            units: Units::discover(repository, self.options, modules, &mut folders),
            tree: FolderTree(folders),
            walked: Arc::clone(&self.walked),
            links: Link::all(repository, &self.options.repositories),
        }
    }

    /// The module that Terraform runs for `root`.
    pub(crate) fn root_module(&self, root: &Path) -> &Module {
        match self.units.get(root) {
            Some(unit) => unit.module(self.modules),
            None => &self.modules.load(root).module,
        }
    }

    /// The Terraform Stack in `folder`, if there is one.
    pub(crate) fn stack(&self, folder: &Path) -> Option<&Module> {
        self.tree
            .folder(folder)
            .filter(|folder| folder.has(FileRole::Components))?;
        self.modules.load(folder).stack.as_ref()
    }

    /// The folders whose files make up [`Self::root_module`]: a unit's source, then `root` itself.
    pub(crate) fn module_folders<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Path> {
        let source = self
            .units
            .get(root)
            .and_then(|unit| unit.source_folder(self.modules));
        source
            .filter(|&source| source != root)
            .into_iter()
            .chain([root])
    }

    /// Whether `root` is a unit whose `exclude` block keeps it from being applied.
    pub(crate) fn is_never_applied(&self, root: &Path) -> bool {
        self.units.get(root).is_some_and(Unit::is_excluded)
    }

    /// Whether `root` may declare a resource that akslint reads.
    pub(crate) fn is_relevant(&self, root: &Path) -> bool {
        match self.units.get(root) {
            Some(unit) => unit.is_relevant(&self.relevance),
            None => self.relevance.is_relevant(root),
        }
    }

    /// Whether the text of `root` or of its modules mentions `terraform.workspace`.
    pub(crate) fn uses_workspace(&self, root: &Path) -> bool {
        let modules = self.modules.closure(self.module_folders(root));
        let files = modules.flat_map(|loaded| loaded.folder.with_role(FileRole::Configuration));
        let mut texts = files.filter_map(|file| self.text(file));
        let finder = memmem::Finder::new(".workspace");
        texts.any(|text| {
            let mut before = finder.find_iter(text.as_bytes()).map(|at| &text[..at]);
            before.any(|before| before.ends_with("terraform") || before.ends_with("tofu"))
        })
    }

    /// `path`, from the top level of its repository. It is empty for a path outside.
    pub(super) fn within_repository<'a>(&self, path: &'a Path) -> &'a Path {
        let mut top_levels = self.repository.top_levels().iter();
        let below = top_levels.find_map(|top| path.strip_prefix(top).ok());
        below.unwrap_or(Path::new(""))
    }

    /// Whether `folder` is a unit, or its code may declare variables. A folder with only a
    /// `backend.tf` does not, so the var files in it belong to some other root.
    ///
    /// It searches the text for `variable`, to avoid parsing every folder that has a var file.
    pub(super) fn takes_variables(&self, folder: &Folder) -> bool {
        let may_declare = |file| self.text(file).is_none_or(|text| text.contains("variable"));
        self.units.get(&folder.path).is_some()
            || folder.with_role(FileRole::Configuration).any(may_declare)
    }

    /// Whether the `exclude` patterns match `path`.
    pub(crate) fn is_excluded(&self, path: &Path, is_folder: bool) -> bool {
        let excludes = self.options.excludes.as_ref();
        excludes.is_some_and(|excludes| excludes.matches(path, is_folder))
    }

    /// Whether the user named the file at `path`, or the file that it links to.
    pub(crate) fn is_named(&self, path: &Path) -> bool {
        let target = || self.repository.target(path);
        self.named.covers(path) || target().is_ok_and(|(file, _)| self.named.covers(file))
    }

    /// The text of `file`, if it can be read.
    pub(crate) fn text(&self, file: &FolderFile) -> Option<&str> {
        Some(self.repository.text(file.target().ok()?).ok()?.text())
    }

    /// The syntax tree of the var file at `path`, if it can be read.
    pub(crate) fn var_file(&self, path: &Path) -> Option<&File> {
        Some(self.repository.parsed(self.var_file_target(path)?).ok()?)
    }

    /// The resolved path of the var file at `path`. `None` if it is a symlink that is broken or
    /// leads out of the repository.
    pub(crate) fn var_file_target<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        self.tree
            .file(path)
            .map_or(Some(path), |(_, file)| file.target().ok())
    }
}

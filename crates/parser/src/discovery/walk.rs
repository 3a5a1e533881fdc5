//! Walks the repository for folders with Terraform or var files.

use std::path::Path;

use akslint_model::sort::StableSort;

use super::NamedPaths;
use super::gitignores::Gitignores;
use crate::error::Error;
use crate::fs::{DirEntry, EntryKind, FileRole, Folder, Repository, TERRAGRUNT_CACHE};
use crate::modules::Link;
use crate::options::Options;
use crate::parallel;
use crate::terragrunt::GENERATED_FOLDER;

/// The folders that hold Terraform, Terragrunt or var files, in path order.
///
/// Some folders are skipped:
///
/// - a hidden or git-ignored one, unless a named path or a tracked file lies in it;
/// - one that Terraform or Terragrunt downloads into, unless a named path lies in it;
/// - an excluded one, unless it was named.
///
/// A symlink to a folder is followed for its var files only.
pub(super) fn folders(
    repository: &Repository<'_>,
    options: &Options,
    named: &NamedPaths,
    links: &[Link<'_>],
) -> Result<Vec<Folder>, Error> {
    let is_excluded = |folder: &&Path| {
        options
            .excludes
            .as_ref()
            .is_some_and(|excludes| excludes.matches_all_in(folder))
    };
    let walk = Walk {
        repository,
        options,
        exempt: named
            .folders
            .iter()
            .map(|folder| &**folder)
            .filter(is_excluded)
            .collect(),
        named,
    };
    let mut folders = Vec::new();
    let linked = links.iter().filter_map(|link| link.folder.as_ref());
    let tops = repository.top_levels().iter().chain(linked);
    for top in tops {
        folders.extend(walk.visit(top, None, false)?);
    }
    if !links.is_empty() {
        folders.stable_sort_by(|one, other| one.path.cmp(&other.path));
    }
    Ok(folders)
}

/// The hidden folders that hold copies of modules, which some repositories commit by mistake, and
/// the one that holds the Go templates of `terragrunt scaffold`.
const TOOL_FOLDERS: [&str; 5] = [
    ".boilerplate",
    ".external_modules",
    ".terraform",
    TERRAGRUNT_CACHE,
    GENERATED_FOLDER,
];

/// How many levels of folders are searched for var files behind a symlink.
const MAX_LINKED_DEPTH: usize = 3;

struct Walk<'w> {
    repository: &'w Repository<'w>,
    options: &'w Options,
    named: &'w NamedPaths,
    /// The named folders that the `exclude` patterns match. They are walked anyway.
    exempt: Vec<&'w Path>,
}

impl Walk<'_> {
    /// The folders at and below `path`. `tracked_only` means that `path` is hidden or git-ignored, so only
    /// the subfolders with tracked files are entered.
    fn visit(
        &self,
        path: &Path,
        outer: Option<&Gitignores<'_>>,
        tracked_only: bool,
    ) -> Result<Vec<Folder>, Error> {
        let entries = match self.repository.listing(path) {
            Ok(entries) => entries,
            Err(error) if self.named.covers(path) => return Err(error.clone()),
            Err(_) => return Ok(Vec::new()),
        };
        let subfolders: Vec<_> = entries
            .iter()
            .filter(|entry| entry.kind != EntryKind::File)
            .collect();
        let patterns = subfolders
            .iter()
            .any(|entry| !is_hidden(entry))
            .then(|| self.gitignore(path, entries));
        let own = patterns
            .flatten()
            .map(|text| Gitignores::new(path, text, outer));
        let ignores = own.as_ref().or(outer);
        let below = parallel::map(&subfolders, |entry| {
            let path = path.join(&entry.name);
            if entry.kind == EntryKind::Link {
                return Ok(self.linked_var_files(&path, entry));
            }
            let is_ignored =
                tracked_only || is_hidden(entry) || ignores.is_some_and(|it| it.ignores(&path));
            let is_tools = TOOL_FOLDERS.iter().any(|name| entry.name == *name)
                || self.repository.is_downloads(&path);
            let is_skipped = is_tools || is_ignored && !self.repository.is_tracked(&path);
            if is_skipped && !self.leads_to_named(&path) {
                return Ok(Vec::new());
            }
            if self.excludes(&path, true)
                && !self.exempt.iter().any(|exempt| exempt.starts_with(&path))
            {
                return Ok(Vec::new());
            }
            self.visit(
                &path,
                ignores,
                is_ignored && !self.named.folders.contains(&path),
            )
        });
        let mut folders = vec![self.without_excluded(Folder::new(self.repository, path, entries))];
        folders.retain(|folder| !folder.files().is_empty());
        for found in below {
            folders.extend(found?);
        }
        Ok(folders)
    }

    /// The folders of var files behind the symlink `link`, such as `aks/envs -> ../config/aks`.
    fn linked_var_files(&self, link: &Path, entry: &DirEntry) -> Vec<Folder> {
        let mut found = Vec::new();
        // `Folder::new` resolves the links that are named like Terraform files.
        if FileRole::of(&entry.name).is_none()
            && let Ok((target, EntryKind::Folder)) = self.repository.target(link)
            && !link.starts_with(target)
        {
            self.visit_linked(link, target, MAX_LINKED_DEPTH, &mut found);
        }
        found
    }

    /// Adds the folder `target` under its other name, `path`. A module, and all below it, is left
    /// out: the walk finds it at its real path.
    fn visit_linked(&self, path: &Path, target: &Path, depth: usize, found: &mut Vec<Folder>) {
        let entries = self.repository.listing(target).unwrap_or_default();
        let folder = Folder::new(self.repository, target, entries);
        if folder.has_configuration() || self.excludes(path, true) || self.excludes(target, true) {
            return;
        }
        let folder = self.without_excluded(self.without_excluded(folder).seen_at(path));
        found.extend(Some(folder).filter(|folder| !folder.files().is_empty()));
        let is_searched =
            |entry: &&DirEntry| depth > 1 && entry.kind == EntryKind::Folder && !is_hidden(entry);
        for entry in entries.iter().filter(is_searched) {
            self.visit_linked(
                &path.join(&entry.name),
                &target.join(&entry.name),
                depth - 1,
                found,
            );
        }
    }

    fn leads_to_named(&self, path: &Path) -> bool {
        let named = self.named.folders.iter().chain(&self.named.files);
        let roots = self
            .options
            .environments
            .iter()
            .map(|environment| &environment.root);
        named.chain(roots).any(|target| target.starts_with(path))
    }

    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let excludes = self.options.excludes.as_ref();
        excludes.is_some_and(|excludes| excludes.matches(path, is_folder))
            && !self.exempt.iter().any(|folder| path.starts_with(folder))
    }

    /// Drops the excluded files of `folder`. Terraform reads a module as a whole, so if any
    /// configuration file is left, all of them stay, and so do the var files that load
    /// automatically.
    fn without_excluded(&self, mut folder: Folder) -> Folder {
        if self.options.excludes.is_none() {
            return folder;
        }
        let is_code = |role: FileRole| role.is_terraform() || role == FileRole::Unit;
        let mut files = folder.files().iter();
        let stays = files.any(|file| is_code(file.role) && !self.excludes(&file.path, false));
        folder.retain(|file| {
            stays && (is_code(file.role) || matches!(file.role, FileRole::AutoVarFile(_)))
                || !self.excludes(&file.path, false)
        });
        folder
    }

    /// The text of the `.gitignore` among the `entries` of `folder`.
    fn gitignore(&self, folder: &Path, entries: &[DirEntry]) -> Option<&str> {
        let is_gitignore =
            |entry: &&DirEntry| entry.name == ".gitignore" && entry.kind == EntryKind::File;
        let file = folder.join(&entries.iter().find(is_gitignore)?.name);
        Some(self.repository.text(&file).ok()?.text())
    }
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.name.as_encoded_bytes().starts_with(b".")
}

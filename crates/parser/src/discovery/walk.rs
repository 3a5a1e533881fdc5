//! Walks the repository for folders with Terraform or var files.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::NamedPaths;
use crate::error::Error;
use crate::fs::{Entry, EntryKind, FileRole, Folder, Repository};
use crate::options::Options;

/// The folders with files that matter, in path order. Hidden and git-ignored folders are entered
/// only on the way to a path that was named, or for the latter to a file that git tracks all the
/// same. Excluded ones are entered only if they were named.
pub(super) fn folders(
    repository: &Repository<'_>,
    options: &Options,
    named: &NamedPaths,
) -> Result<Vec<Folder>, Error> {
    let is_excluded = |it: &&Path| options.excludes.as_ref().is_some_and(|all| all.empty(it));
    let walk = Walk {
        repository,
        options,
        exempt: named
            .folders
            .iter()
            .map(|it| &**it)
            .filter(is_excluded)
            .collect(),
        named,
    };
    let mut folders = Vec::new();
    for top in repository.tops() {
        folders.extend(walk.visit(top, None, false)?);
    }
    Ok(folders)
}

/// Patterns are compiled. Leaving out the rest of an absurd file only means that more is checked.
const MOST_PATTERNS: usize = 2_000;

struct Walk<'w> {
    repository: &'w Repository<'w>,
    options: &'w Options,
    named: &'w NamedPaths,
    /// The named folders that would be excluded.
    exempt: Vec<&'w Path>,
}

/// The `.gitignore` files from a folder upward. They apply to folders alone, because var files
/// are often ignored and still read.
struct Ignores<'i> {
    patterns: Gitignore,
    outer: Option<&'i Ignores<'i>>,
}

impl Walk<'_> {
    /// With `tracked_only`, `path` is git-ignored, and so is all below it that git does not track.
    fn visit(
        &self,
        path: &Path,
        outer: Option<&Ignores<'_>>,
        tracked_only: bool,
    ) -> Result<Vec<Folder>, Error> {
        let entries = match self.repository.listing(path) {
            Ok(entries) => entries,
            Err(error) if self.named.cover(path) => return Err(error.clone()),
            Err(_) => return Ok(Vec::new()),
        };
        let subfolders: Vec<_> = entries
            .iter()
            .filter(|it| it.kind == EntryKind::Folder)
            .collect();
        let patterns = subfolders
            .iter()
            .any(|it| !is_hidden(it))
            .then(|| self.gitignore(path, entries));
        let own = patterns
            .flatten()
            .map(|patterns| Ignores { patterns, outer });
        let ignores = own.as_ref().or(outer);
        let below: Vec<_> = subfolders
            .into_par_iter()
            .map(|entry| {
                let path = path.join(&entry.name);
                let is_ignored = tracked_only || is_ignored(ignores, &path);
                let is_untracked = || is_ignored && !self.repository.is_tracked(&path);
                if (is_hidden(entry) || is_untracked()) && !self.leads_to_named(&path) {
                    return Ok(Vec::new());
                }
                if self.excludes(&path, true) && !self.exempt.iter().any(|it| it.starts_with(&path))
                {
                    return Ok(Vec::new());
                }
                self.visit(
                    &path,
                    ignores,
                    is_ignored && !self.named.folders.contains(&path),
                )
            })
            .collect();
        let mut folders = vec![self.without_excluded(Folder::new(self.repository, path, entries))];
        folders.retain(|folder| !folder.files.is_empty());
        for found in below {
            folders.extend(found?);
        }
        Ok(folders)
    }

    fn leads_to_named(&self, path: &Path) -> bool {
        let named = self.named.folders.iter().chain(&self.named.files);
        let roots = self.options.environments.iter().map(|it| &it.root);
        named.chain(roots).any(|target| target.starts_with(path))
    }

    fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        let excludes = self.options.excludes.as_ref();
        excludes.is_some_and(|it| it.cover(path, is_folder))
            && !self.exempt.iter().any(|folder| path.starts_with(folder))
    }

    /// Terraform reads a module whole, so while any of it is left, what it loads by itself stays.
    fn without_excluded(&self, mut folder: Folder) -> Folder {
        let is_code = |role| matches!(role, FileRole::Configuration | FileRole::Unit);
        let mut files = folder.files.iter();
        let stays = files.any(|file| is_code(file.role) && !self.excludes(&file.path, false));
        folder.files.retain(|file| {
            stays && (is_code(file.role) || matches!(file.role, FileRole::AutoVarFile(_)))
                || !self.excludes(&file.path, false)
        });
        folder
    }

    fn gitignore(&self, folder: &Path, entries: &[Entry]) -> Option<Gitignore> {
        let is_it = |entry: &&Entry| entry.name == ".gitignore" && entry.kind == EntryKind::File;
        let file = folder.join(&entries.iter().find(is_it)?.name);
        let mut builder = GitignoreBuilder::new(folder);
        for line in self
            .repository
            .text(&file)
            .ok()?
            .text()
            .lines()
            .take(MOST_PATTERNS)
        {
            // Like git, pass over a malformed pattern.
            builder.add_line(None, line).ok();
        }
        builder.build().ok()
    }
}

fn is_hidden(entry: &Entry) -> bool {
    entry.name.as_encoded_bytes().starts_with(b".")
}

fn is_ignored(ignores: Option<&Ignores<'_>>, folder: &Path) -> bool {
    std::iter::successors(ignores, |ignores| ignores.outer)
        .map(|ignores| ignores.patterns.matched(folder, true))
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

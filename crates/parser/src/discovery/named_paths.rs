//! The paths on the command line, and the repositories to search around them.

use std::path::{Path, PathBuf};

use akslint_model::paths;
use akslint_model::sort::StableSort;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::fs::{EntryKind, Sources, below, top_level_of};
use crate::options::{Options, Override, PathsMode};

/// The paths that the options name, absolute and with their symlinks followed.
#[derive(Debug, Default)]
pub(crate) struct NamedPaths {
    pub(crate) folders: Vec<PathBuf>,
    /// Sorted for binary search, since a git hook may name thousands.
    pub(crate) files: Vec<PathBuf>,
    /// Those of `files` that no longer exist.
    pub(crate) deleted: Vec<PathBuf>,
    /// The resolved path of each [`Override::File`], by the path as given.
    pub(crate) var_files: FxHashMap<PathBuf, PathBuf>,
    /// The folders to search for module callers, var files and linked roots: usually the git top
    /// levels of the named paths. None lies within another.
    pub(crate) top_levels: Vec<PathBuf>,
}

impl NamedPaths {
    pub(crate) fn resolve(sources: &dyn Sources, options: &Options) -> Result<Self, Error> {
        let resolve = |path: &Path| {
            let found = sources.resolve(&sources.directory().join(path));
            found.map_err(|cause| Error::unreadable(paths::with_slashes(path), cause))
        };
        let mut named = Self::default();
        if options.paths.is_empty() && options.paths_mode != PathsMode::Changed {
            named.folders.push(sources.directory().to_owned());
        }
        for path in &options.paths {
            if options.paths_mode == PathsMode::Changed {
                named.add_change(sources, &paths::resolve(sources.directory(), path));
                continue;
            }
            match resolve(path)? {
                (folder, EntryKind::Folder) => named.folders.push(folder),
                (file, _) => named.files.push(file),
            }
        }
        named.files.stable_sort();
        for flag in &options.overrides {
            if let Override::File(path) = flag {
                named.var_files.insert(path.clone(), resolve(path)?.0);
            }
        }
        let parents = named.files.iter().filter_map(|file| file.parent());
        let mut starts: Vec<_> = parents
            .chain(named.folders.iter().map(|folder| &**folder))
            .collect();
        if starts.is_empty() {
            starts.push(sources.directory());
        }
        starts.stable_sort();
        starts.dedup();
        let mut top_levels: Vec<_> = starts
            .iter()
            .map(|start| top_level_of(sources, start))
            .collect();
        top_levels.stable_sort();
        top_levels.dedup_by(|inner, outer| inner.starts_with(outer));
        named.top_levels = top_levels;
        Ok(named)
    }

    /// Adds a path that a commit changes. If `path` itself is a symlink it is not followed, because
    /// the link changed and not its target.
    fn add_change(&mut self, sources: &dyn Sources, path: &Path) {
        let parent = path
            .parent()
            .and_then(|parent| sources.resolve(parent).ok());
        let path = match (parent, path.file_name()) {
            (Some((parent, _)), Some(name)) => parent.join(name),
            _ => path.to_owned(),
        };
        match sources.resolve(&path) {
            Ok((folder, EntryKind::Folder)) if folder == path => return self.folders.push(folder),
            Ok(_) => {}
            Err(_) => self.deleted.push(path.clone()),
        }
        self.files.push(path);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.files.is_empty()
    }

    /// Whether a file that was named lies below `folder`.
    pub(crate) fn has_file_below(&self, folder: &Path) -> bool {
        !below(&self.files, folder, |file| file).is_empty()
    }

    /// Whether `path` was named, or lies in a folder that was.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
            || self
                .files
                .binary_search_by(|file| (**file).cmp(path))
                .is_ok()
    }
}

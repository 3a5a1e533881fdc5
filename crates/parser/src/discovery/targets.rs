//! The paths that the options name, and how far around them to look.

use std::path::{Path, PathBuf};

use akslint_model::paths;
use rustc_hash::FxHashMap;

use super::below;
use crate::sources::{EntryKind, Sources};
use crate::{Error, Options, Override};

/// The paths that the options name, absolute and with their symlinks followed.
#[derive(Debug, Default)]
pub(crate) struct Targets {
    pub(crate) folders: Vec<PathBuf>,
    /// In path order, since a hook may name thousands.
    pub(crate) files: Vec<PathBuf>,
    /// Those of `files` that no longer exist.
    pub(crate) gone: Vec<PathBuf>,
    /// Where each [`Override::File`] leads.
    pub(crate) var_files: FxHashMap<PathBuf, PathBuf>,
    /// Where callers, var files and linked roots are looked for. None lies within another.
    pub(crate) tops: Vec<PathBuf>,
}

impl Targets {
    pub(crate) fn resolve(sources: &dyn Sources, options: &Options) -> Result<Self, Error> {
        let resolve = |path: &Path| {
            let found = sources.resolve(&sources.directory().join(path));
            found.map_err(|cause| Error::unreadable(paths::with_slashes(path), cause))
        };
        let mut targets = Self::default();
        if options.paths.is_empty() && !options.paths_are_changes {
            targets.folders.push(sources.directory().to_owned());
        }
        for path in &options.paths {
            if options.paths_are_changes {
                targets.add_change(sources, &paths::resolve(sources.directory(), path));
                continue;
            }
            match resolve(path)? {
                (folder, EntryKind::Folder) => targets.folders.push(folder),
                (file, _) => targets.files.push(file),
            }
        }
        targets.files.sort_unstable();
        for given in &options.overrides {
            if let Override::File(path) = given {
                targets.var_files.insert(path.clone(), resolve(path)?.0);
            }
        }
        let parents = targets.files.iter().filter_map(|file| file.parent());
        let mut starts: Vec<_> = parents
            .chain(targets.folders.iter().map(|it| &**it))
            .collect();
        if starts.is_empty() {
            starts.push(sources.directory());
        }
        starts.sort_unstable();
        starts.dedup();
        let mut tops: Vec<_> = starts.iter().map(|start| top_of(sources, start)).collect();
        tops.sort_unstable();
        tops.dedup_by(|inner, outer| inner.starts_with(outer));
        targets.tops = tops;
        Ok(targets)
    }

    /// A changed symlink is not followed: it is what changed, and not the file that it leads to.
    fn add_change(&mut self, sources: &dyn Sources, path: &Path) {
        let parent = path.parent().and_then(|it| sources.resolve(it).ok());
        let path = match (parent, path.file_name()) {
            (Some((parent, _)), Some(name)) => parent.join(name),
            _ => path.to_owned(),
        };
        match sources.resolve(&path) {
            Ok((folder, EntryKind::Folder)) if folder == path => return self.folders.push(folder),
            Ok(_) => {}
            Err(_) => self.gone.push(path.clone()),
        }
        self.files.push(path);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.files.is_empty()
    }

    /// Whether a file that was named lies below `folder`.
    pub(crate) fn name_file_below(&self, folder: &Path) -> bool {
        !below(&self.files, folder, |file| file).is_empty()
    }

    /// Whether `path` was named, or lies in a folder that was.
    pub(crate) fn cover(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
            || self.files.binary_search_by(|it| (**it).cmp(path)).is_ok()
    }
}

/// The git top level above `folder`, else the current directory if that is, else `folder` itself.
pub fn top_of(sources: &dyn Sources, folder: &Path) -> PathBuf {
    let current = Some(sources.directory()).filter(|current| folder.starts_with(current));
    let top = crate::git_top_level(sources, folder).or(current);
    top.unwrap_or(folder).to_owned()
}

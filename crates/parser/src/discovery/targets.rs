//! The paths that the options name, and how far around them to look.

use std::path::{Path, PathBuf};

use akslint_eval::paths;
use rustc_hash::FxHashMap;

use crate::sources::{EntryKind, Sources};
use crate::{Error, Options, Override};

/// The paths that the options name, absolute and with their symlinks followed.
#[derive(Debug, Default)]
pub(crate) struct Targets {
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) files: Vec<PathBuf>,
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
        if options.paths.is_empty() {
            targets.folders.push(sources.directory().to_owned());
        }
        for path in &options.paths {
            match resolve(path)? {
                (folder, EntryKind::Folder) => targets.folders.push(folder),
                (file, _) => targets.files.push(file),
            }
        }
        for given in &options.overrides {
            if let Override::File(path) = given {
                targets.var_files.insert(path.clone(), resolve(path)?.0);
            }
        }
        let parents = targets.files.iter().filter_map(|file| file.parent());
        let mut starts: Vec<_> = parents
            .chain(targets.folders.iter().map(|it| &**it))
            .collect();
        starts.sort_unstable();
        starts.dedup();
        let mut tops: Vec<_> = starts.iter().map(|start| top_of(sources, start)).collect();
        tops.sort_unstable();
        tops.dedup_by(|inner, outer| inner.starts_with(outer));
        targets.tops = tops;
        Ok(targets)
    }

    /// Whether `path` was named, or lies in a folder that was.
    pub(crate) fn cover(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
            || self.files.iter().any(|file| file == path)
    }
}

/// The git top level above `folder`, else the current directory if that is, else `folder` itself.
fn top_of(sources: &dyn Sources, folder: &Path) -> PathBuf {
    let current = Some(sources.directory()).filter(|current| folder.starts_with(current));
    let top = crate::git_top_level(sources, folder).or(current);
    top.unwrap_or(folder).to_owned()
}

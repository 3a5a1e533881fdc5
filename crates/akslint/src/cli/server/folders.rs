//! The folders that are checked, each with its session.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use akslint::session::Session;
use akslint_model::paths;
use akslint_model::sort::StableSort;
use akslint_parser::is_terraform_file;

use super::documents::Documents;
use super::uri;
use crate::inputs;

/// A folder that is checked as `akslint check` would check it there.
pub(super) struct Folder {
    /// As the editor names it, which may be through a symlink.
    pub(super) path: PathBuf,
    pub(super) session: Session,
}

impl Folder {
    /// The file at `path` as this folder's reports name it.
    pub(super) fn name_of(&self, path: &Path) -> String {
        paths::relative(self.session.directory(), path)
    }

    /// The resolved path of the file that its reports call `name`.
    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        paths::resolve(self.session.directory(), name)
    }
}

pub(super) struct Folders {
    /// The editor's workspace folders.
    pub(super) named: Vec<PathBuf>,
    pub(super) checked: Vec<Folder>,
    cancelled: Arc<AtomicBool>,
}

impl Folders {
    pub(super) fn new(cancelled: Arc<AtomicBool>) -> Self {
        Self {
            named: Vec::new(),
            checked: Vec::new(),
            cancelled,
        }
    }

    pub(super) fn sessions(&mut self) -> impl Iterator<Item = &mut Session> {
        self.checked.iter_mut().map(|folder| &mut folder.session)
    }

    /// Starts and ends sessions, so that each named folder is checked, and the folder around each
    /// open Terraform file that lies in none. It returns whether a session has ended.
    pub(super) fn arrange(&mut self, documents: &Documents) -> bool {
        let named = self
            .named
            .iter()
            .map(|path| (uri::resolved(path), path.clone()));
        let mut wanted: Vec<_> = named.collect();
        let strays = documents.0.keys().filter(|path| {
            path.file_name().is_some_and(is_terraform_file)
                && !wanted.iter().any(|(folder, _)| path.starts_with(folder))
        });
        let around: Vec<_> = strays.filter_map(|path| folder_around(path)).collect();
        wanted.extend(around.into_iter().map(|it| (it.to_owned(), it.to_owned())));
        // A folder's check covers those within it.
        wanted.stable_sort();
        wanted.dedup_by(|(inner, _), (outer, _)| inner.starts_with(outer));

        let mut old = std::mem::take(&mut self.checked);
        for (directory, path) in wanted {
            let kept = old
                .iter()
                .position(|it| it.session.directory() == directory);
            let folder = kept.map(|at| old.swap_remove(at));
            self.checked
                .extend(folder.or_else(|| self.start(path, documents)));
        }
        !old.is_empty()
    }

    /// `None` if there is no such folder.
    fn start(&self, path: PathBuf, documents: &Documents) -> Option<Folder> {
        let cancelled = Arc::clone(&self.cancelled);
        let mut session = Session::new(inputs::ambient(), &path, cancelled).ok()?;
        for (path, document) in &documents.0 {
            session.edit(path, &document.text);
        }
        Some(Folder { path, session })
    }
}

/// The git top level of `file`, or else the nearest folder at or above it that has a module.
fn folder_around(file: &Path) -> Option<&Path> {
    let has_module = |folder: &&Path| {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.path().extension().is_some_and(|it| it == "tf"))
    };
    let folders = || file.ancestors().skip(1);
    let top = folders().find(|folder| folder.join(".git").exists());
    (top.or_else(|| folders().take(3).find(has_module))).or(file.parent())
}

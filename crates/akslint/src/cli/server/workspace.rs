//! The editor's folders and buffers, and the answers about them. It knows nothing of messages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use akslint::session::{Cancelled, Session};
use akslint::{Finding, Location};
use akslint_model::sort::StableSort;
use akslint_reporter::editor;

use super::diagnostics::{self, ByFile};
use super::documents::{Document, Documents};
use super::folders::{Folder, Folders};
use super::places::{Places, uri_of};
use super::types::{
    CodeAction, ContentChange, Diagnostic, FileDiagnostics, Hover, InlayHint, Markup, Position,
    Range, Uri,
};
use super::{actions, hints, uri};

/// The most findings whose remedies are proven for one request. A module's line may have one from
/// each of a thousand roots.
const MAX_PROVEN: usize = 10;

pub(super) struct Workspace {
    documents: Documents,
    folders: Folders,
    /// What the editor has been told of each file that has any diagnostic.
    published: BTreeMap<PathBuf, (Uri, Vec<Diagnostic>)>,
    /// The files whose diagnostics may no longer be those.
    touched: BTreeSet<PathBuf>,
    /// The documents that have been opened, changed or closed since.
    edited: BTreeSet<PathBuf>,
}

impl Workspace {
    pub(super) fn new(cancelled: Arc<AtomicBool>) -> Self {
        Self {
            documents: Documents::default(),
            folders: Folders::new(cancelled),
            published: BTreeMap::new(),
            touched: BTreeSet::new(),
            edited: BTreeSet::new(),
        }
    }

    pub(super) fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        let removed: Vec<_> = removed.iter().filter_map(uri::to_path).collect();
        self.folders.named.retain(|path| !removed.contains(path));
        (self.folders.named).extend(added.iter().filter_map(uri::to_path));
        self.arrange();
    }

    pub(super) fn open(&mut self, document: Document) {
        if let Some(path) = self.documents.path_of(&document.uri) {
            self.documents.0.insert(path.clone(), document);
            self.tell_sessions(path);
            self.arrange();
        }
    }

    pub(super) fn change(&mut self, uri: &Uri, version: i32, changes: Vec<ContentChange>) {
        if let Some(path) = self.documents.path_of(uri)
            && let Some(document) = self.documents.0.get_mut(&path)
        {
            for change in changes {
                document.apply(change);
            }
            document.version = version;
            self.tell_sessions(path);
        }
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        if let Some(path) = self.documents.path_of(uri) {
            self.documents.0.remove(&path);
            self.tell_sessions(path);
            self.arrange();
        }
    }

    /// Looks for a change on disk at `uri`, which may be a symlink that has itself changed.
    pub(super) fn look_at(&mut self, uri: &Uri) {
        let Some(path) = uri::to_path(uri) else {
            return;
        };
        let folder = path.parent().map(uri::resolved);
        let link = folder.zip(path.file_name()).map(|(it, name)| it.join(name));
        for path in link.into_iter().chain([uri::resolved(&path)]) {
            self.folders.sessions().for_each(|it| it.look_at(&path));
        }
    }

    pub(super) fn look_at_disk(&mut self) {
        self.folders.sessions().for_each(Session::look_at_disk);
    }

    /// Drops all that the checks have kept.
    pub(super) fn restart(&mut self) {
        self.folders.checked.clear();
        self.touched.extend(self.published.keys().cloned());
        self.arrange();
    }

    /// Whether a check is due.
    pub(super) fn needs_check(&self) -> bool {
        self.folders.checked.iter().any(|it| it.session.is_stale())
    }

    /// Whether [`Self::update`] has anything to do.
    pub(super) fn is_stale(&self) -> bool {
        self.needs_check() || !self.edited.is_empty() || !self.touched.is_empty()
    }

    /// Checks what has changed, and returns what to tell the editor. Each document that was edited is
    /// among that, and comes last, so that a client can wait for its version.
    pub(super) fn update(&mut self) -> Result<Vec<FileDiagnostics>, Cancelled> {
        for folder in &mut self.folders.checked {
            let touched = folder.session.update()?;
            (self.touched).extend(touched.iter().map(|name| folder.path_of(name)));
        }
        let edited = std::mem::take(&mut self.edited);
        for folder in &self.folders.checked {
            // Even with no check, the places in an edited document may have moved.
            let names: BTreeSet<_> = edited.iter().map(|path| folder.name_of(path)).collect();
            let findings = folder.session.findings();
            let moved = findings.filter(|it| it.places().any(|place| names.contains(place.path())));
            let files: BTreeSet<_> = moved
                .flat_map(Finding::places)
                .map(Location::path)
                .collect();
            (self.touched).extend(files.iter().map(|name| folder.path_of(name)));
        }
        let paths = std::mem::take(&mut self.touched).into_iter();
        let paths = paths.chain(edited.iter().cloned());
        let mut files: ByFile = paths.map(|path| (path, Vec::new())).collect();
        for folder in &self.folders.checked {
            diagnostics::add(Places::new(folder, &self.documents), &mut files);
        }
        let mut files = Vec::from_iter(files);
        files.stable_sort_by_key(|(path, _)| edited.contains(path));
        let mut news = Vec::new();
        for (path, diagnostics) in files {
            let is_edited = edited.contains(&path);
            self.publish(path, diagnostics, is_edited, &mut news);
        }
        Ok(news)
    }

    /// Why a folder cannot be checked, where no diagnostic says so.
    pub(super) fn failures(&self) -> BTreeSet<String> {
        let failure = |folder: &Folder| {
            let failure = folder
                .session
                .failure()
                .filter(|it| it.location.is_none())?;
            Some(format!(
                "akslint cannot check {}: {}",
                folder.path.display(),
                failure.message
            ))
        };
        self.folders.checked.iter().filter_map(failure).collect()
    }

    pub(super) fn code_actions(
        &mut self,
        uri: &Uri,
        range: Range,
        versions: bool,
    ) -> Result<Vec<CodeAction>, Cancelled> {
        let (mut all, path) = (Vec::<CodeAction>::new(), self.documents.path_of(uri));
        for folder in &mut self.folders.checked {
            let Some(path) = &path else { break };
            let shares_line =
                |it: Range| it.start.line <= range.end.line && range.start.line <= it.end.line;
            for finding in &proven_at(folder, &self.documents, path, shares_line)? {
                let mut places = Places::new(folder, &self.documents);
                let fixes = actions::quick_fixes(finding, &places);
                for fix in &fixes {
                    let action = actions::code_action(fix, finding, &mut places, versions);
                    all.extend(action.filter(|new| all.iter().all(|old| old.edit != new.edit)));
                }
            }
        }
        Ok(all)
    }

    pub(super) fn inlay_hints(
        &mut self,
        uri: &Uri,
        range: Range,
    ) -> Result<Vec<InlayHint>, Cancelled> {
        let (mut all, path) = (Vec::new(), self.documents.path_of(uri));
        for folder in &mut self.folders.checked {
            let Some(path) = &path else { break };
            let figures = folder.session.figures(path)?;
            let mut places = Places::new(folder, &self.documents);
            all.extend(hints::inlay_hints(&figures, range, &mut places));
        }
        Ok(all)
    }

    /// The figures at `position`, and the help of the findings there.
    pub(super) fn hover(
        &mut self,
        uri: &Uri,
        position: Position,
    ) -> Result<Option<Hover>, Cancelled> {
        let (mut parts, mut range, path) = (Vec::new(), None, self.documents.path_of(uri));
        for folder in &mut self.folders.checked {
            let Some(path) = &path else { break };
            let figures = folder.session.figures(path)?;
            let mut places = Places::new(folder, &self.documents);
            if let Some((site, own)) = hints::site_at(&figures, position, &mut places) {
                parts.push(figures.hover(site));
                range = own;
            }
            let is_around = |it: Range| (it.start..=it.end).contains(&position);
            for finding in &proven_at(folder, &self.documents, path, is_around)? {
                parts.extend(editor::help_markdown(finding).filter(|it| !parts.contains(it)));
            }
        }
        let contents = Markup::markdown(parts.join("\n\n---\n\n"));
        Ok((!parts.is_empty()).then_some(Hover { contents, range }))
    }

    fn tell_sessions(&mut self, path: PathBuf) {
        for session in self.folders.sessions() {
            match self.documents.get(&path) {
                Some(document) => session.edit(&path, &document.text),
                None => session.close(&path),
            }
        }
        self.edited.insert(path);
    }

    fn arrange(&mut self) {
        if self.folders.arrange(&self.documents) {
            self.touched.extend(self.published.keys().cloned());
        }
    }

    fn publish(
        &mut self,
        path: PathBuf,
        diagnostics: Vec<Diagnostic>,
        is_edited: bool,
        news: &mut Vec<FileDiagnostics>,
    ) {
        let uri = uri_of(&path, &self.folders.checked, &self.documents);
        let version = self.documents.get(&path).map(|document| document.version);
        let old = match self.published.remove(&path) {
            Some((old_uri, _)) if old_uri != uri => {
                news.push(FileDiagnostics {
                    uri: old_uri,
                    version: None,
                    diagnostics: Vec::new(),
                });
                Vec::new()
            }
            old => old.map(|(_, diagnostics)| diagnostics).unwrap_or_default(),
        };
        if is_edited || old != diagnostics {
            news.push(FileDiagnostics {
                uri: uri.clone(),
                version,
                diagnostics: diagnostics.clone(),
            });
        }
        if !diagnostics.is_empty() {
            self.published.insert(path, (uri, diagnostics));
        }
    }
}

/// The findings of `folder` that point at a range of the file at `path` which `is_wanted`, with their
/// remedies. Those whose line to edit is there come first.
fn proven_at(
    folder: &mut Folder,
    documents: &Documents,
    path: &Path,
    is_wanted: impl Fn(Range) -> bool,
) -> Result<Vec<Finding>, Cancelled> {
    let (name, mut converter) = (folder.name_of(path), Places::new(folder, documents));
    let rank = |finding| {
        let rank = Finding::places(finding).position(|place| {
            place.path() == name && converter.range(place).is_some_and(&is_wanted)
        });
        Some((rank? > 0, finding))
    };
    let mut found: Vec<_> = folder.session.findings().filter_map(rank).collect();
    found.stable_sort_by_key(|(is_related, _)| *is_related);
    let found = found.iter().take(MAX_PROVEN).map(|&(_, it)| it.clone());
    let found: Vec<_> = found.collect();
    found
        .iter()
        .map(|it| folder.session.with_remedies(it))
        .collect()
}

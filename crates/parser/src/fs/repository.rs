//! Lists, reads and parses files, each at most once, and keeps paths inside the repository.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::FileRead;
use akslint_eval::syntax::{self, File, ParseError};
use akslint_model::sort::StableSort;
use akslint_model::{FileKind, Location, SourceFile, paths};
use rustc_hash::FxHashMap;

use super::MAX_FILE_MIB;
use super::copies::{Copies, FolderCopy};
use super::data_dir::DataDir;
use super::fetched::{Fetched, Packs};
use super::file_role::{FileRole, is_json, is_terragrunt_json};
use super::sources::{DirEntry, EntryKind, Sources, git_config, git_top_level};
use super::tracked::TrackedFiles;
use crate::cache::Cache;
use crate::error::Error;

const MAX_SEARCHED_MIB: u64 = 256;

/// The files that have been read from one [`Sources`]. It does not depend on the options, so
/// several [`Repository`]s can share it.
#[derive(Default)]
pub(crate) struct FileCache {
    listings: Cache<Result<Vec<DirEntry>, Error>>,
    texts: Cache<Result<Arc<SourceFile>, FileError>>,
    files: Cache<Result<Arc<File>, FileError>>,
    data: Cache<FileRead>,
    /// The git top level around each folder.
    git_tops: Cache<Option<PathBuf>>,
    /// By git top level.
    tracked: Cache<TrackedFiles>,
    packs: Packs,
}

impl FileCache {
    /// `sources`, with the packages that `akslint fetch` has put in `cache_dir`.
    pub(crate) fn with_fetched<'s>(
        &'s self,
        sources: &'s dyn Sources,
        cache_dir: Option<&Path>,
    ) -> Fetched<'s> {
        Fetched::new(sources, cache_dir, &self.packs)
    }
}

impl FileCache {
    /// The text of each file that has been read.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        let data = self.data.values().filter_map(|read| match read {
            FileRead::Text(source) => Some(source),
            _ => None,
        });
        data.chain(self.texts.values().flatten())
    }

    /// The outcome of parsing the file at `path`, if that has been tried.
    pub(crate) fn parsed(&self, path: &Path) -> Option<&Result<Arc<File>, FileError>> {
        self.files.peek(path)
    }

    /// Drops what is known of the file at `path`.
    pub(crate) fn forget_file(&mut self, path: &Path) {
        self.texts.forget(path);
        self.files.forget(path);
        self.data.forget(path);
    }

    /// Drops what is known of which files there are.
    pub(crate) fn forget_folders(&mut self) {
        (self.listings, self.git_tops, self.tracked, self.packs) = Default::default();
    }
}

/// Parses `source` in the syntax that the name of `path` calls for.
pub(crate) fn parse(path: &Path, source: Arc<SourceFile>) -> Result<File, ParseError> {
    let role = FileRole::of_path(path);
    match (is_json(path), role.is_some_and(FileRole::is_terraform)) {
        (false, _) => syntax::parse_file(source),
        _ if is_terragrunt_json(path) => syntax::parse_json_terragrunt(source),
        (true, false) => syntax::parse_json_values(source),
        (true, true) => syntax::parse_json_configuration(source),
    }
}

/// Texts that stand in for those of some files.
pub(crate) struct EditedFiles {
    /// By resolved path.
    pub(crate) texts: FxHashMap<PathBuf, String>,
    cache: FileCache,
}

impl EditedFiles {
    pub(crate) fn new(texts: impl Iterator<Item = (PathBuf, String)>) -> Self {
        Self {
            texts: texts.collect(),
            cache: FileCache::default(),
        }
    }
}

/// The files that a configuration is allowed to name.
pub(crate) struct Repository<'s> {
    sources: &'s dyn Sources,
    /// The same as `sources`. Every package in it may be read.
    pub(crate) fetched: &'s Fetched<'s>,
    cache: &'s FileCache,
    /// The git top levels of the checked paths. Everything below them may be read.
    top_levels: Vec<PathBuf>,
    /// The checkouts of remote modules, which may lie outside [`Self::top_levels`].
    checkouts: Vec<PathBuf>,
    pub(crate) data_dir: DataDir,
    targets: &'s Targets,
    copies: Copies,
    edited: Option<&'s EditedFiles>,
}

/// What each path leads to, once its symlinks are resolved.
pub(crate) type Targets = Cache<Result<(PathBuf, EntryKind), Unreachable>>;

/// Why a path that a configuration names cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unreachable {
    #[error("does not exist")]
    Missing,
    #[error("lies outside the repository")]
    Outside,
}

/// Why a file cannot be parsed.
#[derive(Clone, Debug)]
pub(crate) enum FileError {
    /// Terraform would refuse it too, or it passes one of akslint's limits.
    Syntax(ParseError),
    /// The system cannot read it, which stops the check.
    Failed(Error),
}

impl<'s> Repository<'s> {
    pub(crate) fn new(
        fetched: &'s Fetched<'s>,
        cache: &'s FileCache,
        targets: &'s Targets,
        top_levels: Vec<PathBuf>,
        mut checkouts: Vec<PathBuf>,
        data_dir: DataDir,
    ) -> Self {
        checkouts.extend(data_dir.shared_downloads());
        Self {
            sources: fetched,
            fetched,
            cache,
            top_levels,
            checkouts,
            data_dir,
            targets,
            copies: Copies::default(),
            edited: None,
        }
    }

    /// The same repository, in which the `edited` files have their new texts.
    pub(crate) fn with_edits<'e>(&'e self, edited: &'e EditedFiles) -> Repository<'e> {
        Repository {
            top_levels: self.top_levels.clone(),
            checkouts: self.checkouts.clone(),
            data_dir: self.data_dir.clone(),
            copies: Copies::default(),
            edited: Some(edited),
            ..*self
        }
    }

    /// The new text of the file at `path`, if it is edited.
    pub(crate) fn edited(&self, path: &Path) -> Option<&str> {
        self.edited?.texts.get(path).map(String::as_str)
    }

    fn cache_of(&self, path: &Path) -> &FileCache {
        let edited = self.edited.filter(|edited| edited.texts.contains_key(path));
        edited.map_or(self.cache, |edited| &edited.cache)
    }

    /// Whether `path` is a file of the repository itself, and not of a checkout or a download.
    pub(crate) fn is_own(&self, path: &Path) -> bool {
        self.top_levels.iter().any(|top| path.starts_with(top))
            && !self.checkouts.iter().any(|folder| path.starts_with(folder))
            && !self.is_remote(path)
            && self.real_target(path).is_ok()
    }

    /// The folder that reports' paths start from.
    pub(crate) fn directory(&self) -> &Path {
        self.sources.directory()
    }

    pub(crate) fn top_levels(&self) -> &[PathBuf] {
        &self.top_levels
    }

    /// Whether `folder` is the top of a checked repository or of a fetched package.
    pub(crate) fn is_top(&self, folder: &Path) -> bool {
        let is_package = || {
            self.fetched.holds(folder) && !folder.parent().is_some_and(|it| self.fetched.holds(it))
        };
        self.top_levels.iter().any(|top| top == folder) || is_package()
    }

    /// Whether `path` lies in a checked repository or in a fetched package.
    fn is_inside(&self, path: &Path) -> bool {
        self.top_levels.iter().any(|top| path.starts_with(top)) || self.fetched.holds(path)
    }

    /// Whether the file at `path` was downloaded, by akslint or by another tool.
    pub(crate) fn is_remote(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().skip(2);
        self.fetched.holds(path) || folders.any(|folder| self.is_downloads(folder))
    }

    /// Whether git tracks a Terraform file or a var file below `folder`.
    pub(crate) fn is_tracked(&self, folder: &Path) -> bool {
        let tracked = folder
            .parent()
            .and_then(|parent| self.tracked_around(parent));
        tracked.is_some_and(|tracked| tracked.folders.contains(folder))
            || self.fetched.holds(folder)
    }

    /// What git tracks in the repository that holds `folder`.
    pub(crate) fn tracked_around(&self, folder: &Path) -> Option<&TrackedFiles> {
        let find = || git_top_level(self.sources, folder).map(Path::to_owned);
        let top = self.cache.git_tops.get(folder, find).as_ref()?;
        Some(
            self.cache
                .tracked
                .get(top, || TrackedFiles::read(self.sources, top)),
        )
    }

    /// The text of git's `config` for the work tree at `top`.
    pub(crate) fn git_config(&self, top: &Path) -> String {
        git_config(self.sources, top)
    }

    /// The bytes of a file that may be too large to parse, for a search of its text.
    pub(crate) fn raw(&self, path: &Path) -> Option<Vec<u8>> {
        self.sources.read(path, MAX_SEARCHED_MIB << 20).ok()
    }

    /// Whether `folder` is where Terraform or Terragrunt has put the modules of some root.
    pub(crate) fn is_downloads(&self, folder: &Path) -> bool {
        self.data_dir.is_downloads(self.sources, folder)
    }

    /// The text of the file `name` in the data directory of `root`, if there is one.
    pub(crate) fn data_file(
        &self,
        root: &Path,
        name: &str,
    ) -> Option<Result<&Arc<SourceFile>, &FileError>> {
        let (folder, path) = (self.data_dir.of(root), self.data_dir.of(root).join(name));
        if let Ok((file, _)) = self.target(&path) {
            return Some(self.text(file));
        }
        // Only a shared data directory may lie outside the repository.
        self.data_dir.shared_downloads()?;
        let (file, _) = self.sources.resolve(&path).ok()?;
        file.starts_with(folder).then(|| self.text(&file))
    }

    /// `path` as reports name it.
    pub(crate) fn display_path(&self, path: &Path) -> String {
        let fetched = self.fetched.display_path(path);
        fetched.unwrap_or_else(|| paths::relative(self.sources.directory(), path))
    }

    /// The file at `path` as a whole, which reports name but do not quote.
    pub(crate) fn whole_file(&self, path: &Path) -> Location {
        Location::new(
            &self.source_file(path, FileKind::Opaque, String::new()),
            0..0,
        )
    }

    /// From now on, reads `folder` as a [copy](super::copies) of the `originals`, which hides what
    /// is really there. An entry comes from the first of them that has it.
    pub(crate) fn copy(&self, originals: Vec<PathBuf>, folder: &Path) {
        let listings = originals.iter().map(|original| self.real_listing(original));
        let link = |entry: &DirEntry| DirEntry {
            name: entry.name.clone(),
            kind: match entry.kind {
                EntryKind::Folder => EntryKind::Folder,
                EntryKind::File | EntryKind::Link => EntryKind::Link,
            },
        };
        let mut entries: Vec<_> = listings.flatten().flatten().map(link).collect();
        entries.stable_sort_by(|one, other| one.name.cmp(&other.name));
        entries.dedup_by(|one, other| one.name == other.name);
        self.copies.add(FolderCopy {
            folder: folder.to_owned(),
            originals,
            entries,
        });
    }

    /// The entries of `folder`, in name order.
    pub(crate) fn listing(&self, folder: &Path) -> Result<&[DirEntry], &Error> {
        match self.copies.holding(folder) {
            Some((copy, _)) if copy.folder == folder => Ok(&copy.entries),
            Some(_) => self.real_listing(self.target(folder).map_or(folder, |(real, _)| real)),
            None => self.real_listing(folder),
        }
    }

    /// As [`Self::listing`], but without regard to [copies](Self::copy).
    pub(crate) fn real_listing(&self, folder: &Path) -> Result<&[DirEntry], &Error> {
        let listing = self.cache.listings.get(folder, || {
            let entries = self.sources.entries(folder);
            let mut entries =
                entries.map_err(|cause| Error::unreadable(self.display_path(folder), cause))?;
            entries.stable_sort_by(|one, other| one.name.cmp(&other.name));
            Ok(entries)
        });
        listing.as_deref()
    }

    /// Resolves the symlinks in `path`, and checks that the result may be read.
    pub(crate) fn target(&self, path: &Path) -> Result<(&Path, EntryKind), Unreachable> {
        match self.copies.holding(path) {
            Some((copy, _)) if copy.folder == path => Ok((&copy.folder, EntryKind::Folder)),
            Some((copy, rest)) => {
                let mut originals = copy.originals.iter();
                let found = originals.find_map(|top| self.real_target(&top.join(rest)).ok());
                found.ok_or(Unreachable::Missing)
            }
            None => self.real_target(path),
        }
    }

    /// As [`Self::target`], but without regard to [copies](Self::copy).
    pub(crate) fn real_target(&self, path: &Path) -> Result<(&Path, EntryKind), Unreachable> {
        let target = self.targets.get(path, || match self.sources.resolve(path) {
            Ok(found)
                if self.is_inside(&found.0) || self.is_module_in_checkout(&found.0, found.1) =>
            {
                Ok(found)
            }
            // A path outside the repository gets the same error whether or not it exists, so a pull
            // request cannot use `fileexists` to probe the runner's files.
            Err(_) if self.is_inside(path) && !self.is_behind_link(path) => {
                Err(Unreachable::Missing)
            }
            _ => Err(Unreachable::Outside),
        });
        let (path, kind) = target.as_ref().map_err(|why| *why)?;
        Ok((path, *kind))
    }

    /// In a checkout only folders and the files of Terraform and Terragrunt may be read, so that `file()` in a pull
    /// request reaches no further than the repository.
    fn is_module_in_checkout(&self, path: &Path, kind: EntryKind) -> bool {
        let role = FileRole::of_path(path);
        (kind == EntryKind::Folder || role.is_some_and(|role| !role.is_var_file()))
            && self.checkouts.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether an ancestor of the path `missing` is a symlink that leads out of the repository.
    fn is_behind_link(&self, missing: &Path) -> bool {
        let parent = missing.parent();
        parent.is_some_and(|parent| {
            !self.is_top(missing) && self.real_target(parent) == Err(Unreachable::Outside)
        })
    }

    /// The decoded text of a file.
    pub(crate) fn text(&self, path: &Path) -> Result<&Arc<SourceFile>, &FileError> {
        let text = self.cache_of(path).texts.get(path, || {
            let bytes = self.bytes(path).map_err(|error| match error {
                Error::Limit { message, .. } => FileError::Syntax(ParseError {
                    message,
                    location: self.whole_file(path),
                    is_limit: true,
                }),
                error => FileError::Failed(error),
            })?;
            let kind = match FileRole::of_path(path) {
                Some(role) if role.has_calls() => FileKind::Configuration,
                // Terragrunt's `inputs` may hold secrets, as a var file may.
                _ => FileKind::Values,
            };
            match syntax::decode(bytes) {
                Ok(text) => Ok(self.source_file(path, kind, text)),
                Err(cause) => Err(FileError::Syntax(ParseError {
                    message: cause.to_string(),
                    location: self.whole_file(path),
                    is_limit: false,
                })),
            }
        });
        text.as_ref()
    }

    /// The syntax tree of a Terraform, Terragrunt or var file.
    pub(crate) fn parsed(&self, path: &Path) -> Result<&Arc<File>, &FileError> {
        let file = self.cache_of(path).files.get(path, || {
            let source = Arc::clone(self.text(path).map_err(FileError::clone)?);
            parse(path, source).map(Arc::new).map_err(FileError::Syntax)
        });
        file.as_ref()
    }

    /// The contents of a file for `file()`, without decoding a byte order mark or UTF-16.
    pub(crate) fn data(&self, path: &Path) -> FileRead {
        let path = match self.target(path) {
            Ok((_, EntryKind::Folder)) => return FileRead::OutOfReach("it is a folder".into()),
            Ok((path, _)) => path,
            Err(Unreachable::Missing) => return FileRead::Missing,
            Err(why) => return FileRead::OutOfReach(format!("it {why}")),
        };
        let read =
            self.cache_of(path)
                .data
                .get(path, || match self.bytes(path).map(String::from_utf8) {
                    Ok(Ok(text)) => FileRead::Text(self.source_file(path, FileKind::Values, text)),
                    Ok(Err(other)) => FileRead::Binary(other.into_bytes().into()),
                    Err(error) => FileRead::OutOfReach(error.to_string()),
                });
        read.clone()
    }

    /// Every file below `folder`, relative to it and sorted. Symlinks to folders are not followed.
    pub(crate) fn files_below(&self, folder: &Path) -> Option<Vec<String>> {
        let top = match self.target(folder) {
            Ok((top, EntryKind::Folder)) if self.is_inside(top) => top,
            Ok((_, EntryKind::Folder)) | Err(Unreachable::Outside) => return None,
            _ => return Some(Vec::new()),
        };
        let (mut files, mut pending) = (Vec::new(), vec![top.to_owned()]);
        while let Some(folder) = pending.pop() {
            for entry in self.listing(&folder).ok()? {
                let path = folder.join(&entry.name);
                match entry.kind {
                    EntryKind::Folder if entry.name == ".git" => {}
                    EntryKind::Folder => pending.push(path),
                    EntryKind::Link if !matches!(self.target(&path), Ok((_, EntryKind::File))) => {}
                    _ => files.push(paths::relative(top, &path)),
                }
            }
        }
        files.stable_sort();
        Some(files)
    }

    fn source_file(&self, path: &Path, kind: FileKind, text: String) -> Arc<SourceFile> {
        if self.is_remote(path) {
            SourceFile::downloaded(self.display_path(path), kind, text)
        } else {
            SourceFile::new(self.display_path(path), kind, text)
        }
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        if let Some(text) = self.edited(path) {
            return Ok(text.into());
        }
        let bytes = self.sources.read(path, MAX_FILE_MIB << 20);
        bytes.map_err(|cause| match cause.kind() {
            io::ErrorKind::FileTooLarge => Error::limit(
                &self.display_path(path),
                format!("this passes the limit of {MAX_FILE_MIB} MiB for a file"),
            ),
            _ => Error::unreadable(self.display_path(path), cause),
        })
    }
}

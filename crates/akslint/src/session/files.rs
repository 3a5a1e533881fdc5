//! The disk under an editor's unsaved buffers, and what has changed since it was read.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{BuildHasher, Hash, RandomState};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use akslint_model::paths;
use akslint_model::sort::StableSort;
use akslint_parser::{DirEntry, Disk, EntryKind, Sources};

/// The coarsest step in which a file system counts time. A file that was written more recently than
/// this may be written again and keep its time.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// The disk, with some files replaced or added. It remembers a hash of each answer that it has given.
pub(super) struct LiveFiles {
    disk: Disk,
    /// By resolved path.
    buffers: BTreeMap<PathBuf, Vec<u8>>,
    answers: Mutex<Answers>,
    hasher: RandomState,
}

type Answers = HashMap<PathBuf, Vec<Answer>>;

/// The methods of [`Sources`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Contents { limit: u64 },
    Entries,
    Target,
}

struct Answer {
    question: Question,
    hash: u64,
    /// While the path has this stamp, the answer holds. It is `None` if the path was written so
    /// recently that its time proves nothing.
    stamp: Option<Stamp>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    Missing,
    Written { time: SystemTime, size: u64 },
}

/// What is no longer as it was read.
#[derive(Default)]
pub(super) struct Changes {
    /// The files that have other contents, or none.
    pub(super) files: Vec<PathBuf>,
    /// Whether a file or a folder has come or gone, or a symlink leads elsewhere.
    pub(super) folders: bool,
}

impl LiveFiles {
    pub(super) fn new(disk: Disk) -> Self {
        Self {
            disk,
            buffers: BTreeMap::new(),
            answers: Mutex::default(),
            hasher: RandomState::new(),
        }
    }

    /// Lets `bytes` stand for the file at `path`, or with `None` goes back to the disk.
    pub(super) fn set_buffer(&mut self, path: &Path, bytes: Option<Vec<u8>>) -> Changes {
        let was_and_is_open = if let Some(bytes) = bytes {
            self.buffers.insert(path.to_owned(), bytes).is_some()
        } else {
            self.buffers.remove(path);
            false
        };
        if was_and_is_open {
            self.changes_at([path])
        } else {
            self.changes_at(path.ancestors())
        }
    }

    /// The contents of the file at `path`, which do not count as read.
    pub(super) fn contents(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.buffers.get(path) {
            Some(bytes) if bytes.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some(bytes) => Ok(bytes.clone()),
            None => self.disk.read(path, limit),
        }
    }

    /// Whether a check has read the file at `path`.
    pub(super) fn is_read(&self, path: &Path) -> bool {
        let answers = self.answers();
        let mut own = answers.get(path).into_iter().flatten();
        own.any(|answer| matches!(answer.question, Question::Contents { .. }))
    }

    /// Forgets the paths that were only resolved. Each check of the whole resolves its own again.
    pub(super) fn forget_targets(&self) {
        self.answers().retain(|_, answers| {
            answers.retain(|answer| answer.question != Question::Target);
            !answers.is_empty()
        });
    }

    /// What has changed at `paths`, whatever their stamps say. Each change is told once.
    pub(super) fn changes_at<'p>(&self, paths: impl IntoIterator<Item = &'p Path>) -> Changes {
        let (mut all, mut changes) = (self.answers(), Changes::default());
        for path in paths {
            for answer in all.get_mut(path).into_iter().flatten() {
                self.ask_again(path, answer, &mut changes);
            }
        }
        changes
    }

    /// What has changed anywhere. Each change is told once.
    pub(super) fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        for (path, answers) in &mut *self.answers() {
            let stamp = Stamp::of(path);
            for answer in answers {
                if stamp.is_none() || answer.stamp != stamp {
                    self.ask_again(path, answer, &mut changes);
                }
            }
        }
        changes
    }

    fn ask_again(&self, path: &Path, answer: &mut Answer, changes: &mut Changes) {
        answer.stamp = Stamp::of(path);
        let hash = match answer.question {
            Question::Contents { limit } => self.hash(self.contents(path, limit).as_ref()),
            Question::Entries => self.hash(self.listing(path).as_ref()),
            Question::Target => self.hash(self.target(path).as_ref()),
        };
        if std::mem::replace(&mut answer.hash, hash) != hash {
            match answer.question {
                Question::Contents { .. } => changes.files.push(path.to_owned()),
                Question::Entries | Question::Target => changes.folders = true,
            }
        }
    }

    /// The result of `ask`, which is remembered. An earlier answer stays until its change is told,
    /// since a cache may still hold it.
    fn answer<T: Hash>(
        &self,
        path: &Path,
        question: Question,
        ask: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let stamp = Stamp::of(path);
        let result = ask();
        let hash = self.hash(result.as_ref());
        let mut all = self.answers();
        let answers = all.entry(path.to_owned()).or_default();
        if answers.iter().all(|answer| answer.question != question) {
            answers.push(Answer {
                question,
                hash,
                stamp,
            });
        }
        result
    }

    fn hash(&self, result: Result<impl Hash, &io::Error>) -> u64 {
        self.hasher.hash_one(result.map_err(io::Error::kind))
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The entries of `folder` in name order, with those that only buffers make.
    fn listing(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        let unsaved = self.buffers_below(folder).filter_map(|rest| {
            let mut names = rest.iter();
            Some(DirEntry {
                name: names.next()?.to_owned(),
                kind: names.next().map_or(EntryKind::File, |_| EntryKind::Folder),
            })
        });
        let mut unsaved = unsaved.peekable();
        let mut entries = match self.disk.entries(folder) {
            Err(error) if unsaved.peek().is_none() => return Err(error),
            saved => saved.unwrap_or_default(),
        };
        entries.extend(unsaved);
        entries.stable_sort_by(|one, other| one.name.cmp(&other.name));
        entries.dedup_by(|one, other| one.name == other.name);
        Ok(entries)
    }

    fn target(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        self.disk.resolve(path).or_else(|error| {
            let path = paths::resolve(self.directory(), path);
            let kind = match self.buffers_below(&path).next().ok_or(error)? {
                rest if rest.as_os_str().is_empty() => EntryKind::File,
                _ => EntryKind::Folder,
            };
            Ok((path, kind))
        })
    }

    /// The paths of the buffers at or below `top`, relative to it.
    fn buffers_below<'s>(&'s self, top: &'s Path) -> impl Iterator<Item = &'s Path> {
        let from = (Bound::Included(top), Bound::Unbounded);
        let buffers = self.buffers.range::<Path, _>(from);
        buffers.map_while(move |(path, _)| path.strip_prefix(top).ok())
    }
}

impl Sources for LiveFiles {
    fn directory(&self) -> &Path {
        self.disk.directory()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<DirEntry>> {
        self.answer(folder, Question::Entries, || self.listing(folder))
    }

    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.answer(file, Question::Contents { limit }, || {
            self.contents(file, limit)
        })
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, EntryKind)> {
        self.answer(path, Question::Target, || self.target(path))
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let Ok(metadata) = fs::metadata(path) else {
            return Some(Self::Missing);
        };
        let (time, size) = (metadata.modified().ok()?, metadata.len());
        let distance = time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        (distance > CLOCK_STEP).then_some(Self::Written { time, size })
    }
}

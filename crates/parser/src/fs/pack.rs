//! The cache that `akslint fetch` fills, and the format of its files.
//!
//! Each package is one file, a *pack*: a line of JSON, then the contents of the package's files, one
//! after the other. So one rename adds or replaces a package, and no name or symlink that a package
//! holds ever reaches the file system.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::file_role::is_terraform_file;
use super::sources::{DirEntry, EntryKind, Sources};

/// The folder of the cache that has this layout. Users keep their caches, so a change to the format
/// or to the names of packs needs another folder.
const LAYOUT: &str = "v1";

/// The most symlinks that are followed for one path, as on Linux.
const MAX_LINKS: usize = 40;

/// The files of one package at one revision.
#[derive(Debug, Default)]
pub struct Pack {
    /// What it is a copy of.
    pub label: Label,
    /// By relative path, with `/` separators.
    files: BTreeMap<String, Stored>,
    contents: Vec<u8>,
}

/// What a [`Pack`] is a copy of.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Label {
    /// The package and its revision, without credentials: `github.com/acme/modules@v1.2.0`.
    pub name: String,
    /// The commit or the version that the revision stood for.
    pub resolved: Option<String>,
    /// Whether the revision may stand for other files tomorrow, as a branch may.
    pub is_moving: bool,
    /// When it was fetched, in seconds since 1970.
    pub fetched: u64,
    /// The folder of the module, if a registry has put it below the top.
    pub folder: String,
    /// The key of the pack that has the files, if this one is only for a range of versions.
    pub same_as: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    /// A file, at these bytes of the contents.
    File(Range<usize>),
    /// A symlink to this path.
    Link(String),
    /// A file that is too large or is not text.
    LeftOut,
}

impl Label {
    /// [`Self::fetched`] as a time.
    pub fn fetched_at(&self) -> SystemTime {
        let time = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(self.fetched));
        time.unwrap_or(SystemTime::UNIX_EPOCH)
    }
}

impl Pack {
    /// The most that the files of one package may weigh.
    pub const MAX_MIB: u64 = 512;
    /// A larger file is left out, since a check would not read it.
    pub const MAX_FILE_MIB: u64 = super::MAX_FILE_MIB;

    /// The folder of `cache` that holds the packs.
    pub fn folder(cache: &Path) -> PathBuf {
        cache.join(LAYOUT)
    }

    /// The file of the pack `key` in `cache`.
    pub fn path(cache: &Path, key: &str) -> PathBuf {
        Self::folder(cache).join(format!("{key}.pack"))
    }

    /// The pack `key` of `cache`. One that is damaged counts as missing, and so is fetched again.
    pub fn read(sources: &dyn Sources, cache: &Path, key: &str) -> Option<Self> {
        let bytes = sources.read(&Self::path(cache, key), (2 * Self::MAX_MIB) << 20);
        let mut contents = bytes.ok()?;
        let end = memchr::memchr(b'\n', &contents)?;
        let (label, files, size): (_, _, usize) = serde_json::from_slice(&contents[..end]).ok()?;
        contents.drain(..=end);
        (contents.len() == size).then_some(Self {
            label,
            files,
            contents,
        })
    }

    /// Writes it as [`Self::read`] expects it.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut header = serde_json::to_vec(&(&self.label, &self.files, self.contents.len()))?;
        header.push(b'\n');
        out.write_all(&header)?;
        out.write_all(&self.contents)
    }

    /// Adds a file. Without `contents`, or if they are not text, only its name is kept.
    pub fn add_file(&mut self, path: &str, contents: Option<&[u8]>) {
        let is_text = |bytes: &&[u8]| {
            let name = Path::new(path).file_name().unwrap_or_default();
            std::str::from_utf8(bytes).is_ok() || is_terraform_file(name)
        };
        let stored = contents.filter(is_text).map_or(Stored::LeftOut, |bytes| {
            let start = self.contents.len();
            self.contents.extend_from_slice(bytes);
            Stored::File(start..self.contents.len())
        });
        self.add(path, stored);
    }

    /// Adds a symlink.
    pub fn add_link(&mut self, path: &str, target: &str) {
        self.add(path, Stored::Link(target.to_owned()));
    }

    /// A path that leads out of the package is dropped.
    fn add(&mut self, path: &str, stored: Stored) {
        let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
        let names: Vec<_> = names.collect();
        if !names.is_empty() && !names.contains(&"..") {
            self.files.insert(names.join("/"), stored);
        }
    }

    /// The entries of `folder`, which is relative and has no symlink in it.
    pub fn entries(&self, folder: &str) -> Vec<DirEntry> {
        let entry = |(path, stored): (&str, &Stored)| {
            let (name, kind) = match (path.split_once('/'), stored) {
                (Some((name, _)), _) => (name, EntryKind::Folder),
                (None, Stored::Link(_)) => (path, EntryKind::Link),
                (None, _) => (path, EntryKind::File),
            };
            let name = name.into();
            DirEntry { name, kind }
        };
        let mut entries: Vec<_> = self.below(folder).map(entry).collect();
        entries.dedup_by(|one, other| one.name == other.name);
        entries
    }

    /// The bytes of the file at `path`, which is relative and has no symlink in it.
    pub(super) fn bytes(&self, path: &str) -> io::Result<&[u8]> {
        match self.files.get(path) {
            Some(Stored::File(range)) => self.contents.get(range.clone()),
            Some(_) => return Err(io::Error::other("it is too large or is not text")),
            None => None,
        }
        .ok_or(io::ErrorKind::NotFound.into())
    }

    /// Resolves the symlinks in the relative `path`. One that leaves the package leads to nothing.
    pub(super) fn resolve(&self, path: &Path) -> Option<(String, EntryKind)> {
        let (mut here, mut links) = (Vec::new(), 0);
        let mut pending: Vec<_> = path.components().rev().collect();
        while let Some(step) = pending.pop() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => drop(here.pop()?),
                Component::Prefix(_) | Component::RootDir => return None,
                // An archive's source may have `//*` for its only folder, whose name changes.
                Component::Normal(name) if name == "*" => {
                    let mut below = self.below(&here.join("/"));
                    let (only, _) = below.next()?.0.split_once('/')?;
                    let is_inside = |path: &str| path.split('/').next() == Some(only);
                    here.push(below.all(|(path, _)| is_inside(path)).then_some(only)?);
                }
                Component::Normal(name) => {
                    here.push(name.to_str()?);
                    if let Some(Stored::Link(target)) = self.files.get(&here.join("/")) {
                        links = Some(links + 1).filter(|&links| links <= MAX_LINKS)?;
                        here.pop();
                        pending.extend(Path::new(target).components().rev());
                    }
                }
            }
        }
        let path = here.join("/");
        if self.files.contains_key(&path) {
            return Some((path, EntryKind::File));
        }
        let is_folder = path.is_empty() || self.below(&path).next().is_some();
        is_folder.then_some((path, EntryKind::Folder))
    }

    /// The files at any depth below `folder`, by their paths from there.
    fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &Stored)> + use<'_> {
        let prefix = match folder {
            "" => String::new(),
            _ => format!("{folder}/"),
        };
        let files = self.files.range(prefix.clone()..);
        files.map_while(move |(path, stored)| Some((path.strip_prefix(&prefix)?, stored)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::sources::Memory;
    use super::*;

    fn read(bytes: &[u8]) -> Option<Pack> {
        let mut memory = Memory::default();
        memory.insert("cache/v1/a.pack".as_ref(), bytes.to_vec());
        Pack::read(&memory, "/cache".as_ref(), "a")
    }

    /// Users' caches hold packs like this one. If it stops opening, change [`LAYOUT`].
    #[test]
    fn a_stored_pack_opens_unless_it_is_cut_short() {
        let stored = concat!(
            r#"[{"name":"example.com/a@v1","resolved":"1.0.0","is_moving":false,"fetched":1,"#,
            r#""folder":"","same_as":null},{"a/logo.png":"left_out","#,
            r#""a/main.tf":{"file":{"start":0,"end":3}},"b":{"link":"a"}},3]"#,
            "\n# a"
        );
        let pack = read(stored.as_bytes()).unwrap();
        let (path, _) = pack.resolve("b/main.tf".as_ref()).unwrap();
        assert_eq!(pack.bytes(&path).unwrap(), b"# a");
        let mut written = Vec::new();
        pack.write(&mut written).unwrap();
        assert_eq!(written, stored.as_bytes());
        assert!((0..written.len()).all(|end| read(&written[..end]).is_none()));
    }

    #[test]
    fn no_name_or_symlink_leaves_the_package() {
        let mut pack = Pack::default();
        pack.add_file("../above.tf", Some(b""));
        pack.add_file("/a/./main.tf", Some(b""));
        for (link, target) in [("up", ".."), ("root", "/a"), ("loop", "loop")] {
            pack.add_link(link, target);
            assert_eq!(pack.resolve(link.as_ref()), None);
        }
        let names: Vec<_> = pack.entries("").into_iter().map(|it| it.name).collect();
        assert_eq!(names, ["a", "loop", "root", "up"]);
    }
}

//! `.terragrunt-cache`, where Terragrunt keeps its copy of a unit's source.
//!
//! The copy is at `.terragrunt-cache/UNIT/SOURCE`. `UNIT` is a hash of the unit's absolute path, and
//! `SOURCE` one of the source's URL. A file in the copy has a hash of the URL's query, and so of its
//! `ref`.

use std::path::{Path, PathBuf};

use akslint_model::sort::StableSort;
use akslint_model::{Fetchable, paths};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha1::{Digest, Sha1};

use super::package::{Package, Transport, split_folder};
use crate::fs::{FileRole, MANIFEST, Repository, TERRAGRUNT_CACHE};

const VERSION_FILE: &str = ".terragrunt-source-version";

/// Lists, by their absolute paths, the files that were copied in from the unit's own folder.
const COPIED_FILES: &str = ".terragrunt-module-manifest";

/// The folder of the module at the remote `source`, if Terragrunt has downloaded it for `unit`.
pub(super) fn download(repository: &Repository<'_>, unit: &Path, source: &str) -> Option<PathBuf> {
    let mut caches = caches_of(repository, unit).peekable();
    caches.peek()?;
    let (address, folder) = split_folder(source);
    let (written, query) = address.split_once('?').unwrap_or((&address, ""));
    let (url, folder) = match Package::of(&Fetchable::new(source, None)) {
        Ok(Package {
            transport: Transport::Git { url, .. },
            folder,
            ..
        }) => (format!("git::{}", url.with_secrets()), folder),
        _ => (written.to_owned(), paths::resolve(Path::new(""), folder)),
    };
    let version = hash(&canonical(query));
    let is_current = |copy: &PathBuf| {
        read(repository, &copy.join(VERSION_FILE)).is_some_and(|it| it == version.as_bytes())
    };
    let copy = caches.map(|it| it.join(hash(&url))).find(is_current)?;
    Some(copy.join(folder)).filter(|folder| !has_deleted_file(repository, unit, folder))
}

/// The folders where Terragrunt may have run `terraform init` for `unit`, whose source is the local
/// folder `module`. It copies that folder or one above it, so they end as `module` does.
pub(super) fn working_dirs(
    repository: &Repository<'_>,
    unit: &Path,
    module: &Path,
) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for copy in caches_of(repository, unit).flat_map(|cache| subfolders(repository, &cache)) {
        let endings = module.ancestors().flat_map(|top| module.strip_prefix(top));
        found.extend(endings.map(|ending| paths::resolve(&copy, ending)));
    }
    found.retain(|folder| {
        let manifest = repository.data_dir.of(folder).join(MANIFEST);
        repository.real_target(&manifest).is_ok()
    });
    found
}

/// The `UNIT` folders in the cache of `unit`. There are several if the repository has been moved, or
/// was mounted in a container. The one for its present path comes first.
fn caches_of(repository: &Repository<'_>, unit: &Path) -> impl Iterator<Item = PathBuf> {
    let mut caches = subfolders(repository, &unit.join(TERRAGRUNT_CACHE));
    caches.stable_sort_by_key(|cache| !cache.ends_with(hash(&paths::with_slashes(unit))));
    caches.into_iter()
}

fn subfolders(repository: &Repository<'_>, folder: &Path) -> Vec<PathBuf> {
    let Ok((folder, _)) = repository.real_target(folder) else {
        return Vec::new();
    };
    let entries = repository.real_listing(folder).unwrap_or_default();
    entries.iter().map(|it| folder.join(&it.name)).collect()
}

/// Whether `working_dir` has a Terraform file that was copied from `unit`, and is no longer there.
fn has_deleted_file(repository: &Repository<'_>, unit: &Path, working_dir: &Path) -> bool {
    let copied = read(repository, &working_dir.join(COPIED_FILES)).unwrap_or_default();
    let last = Path::new(working_dir.file_name().unwrap_or_default());
    let entries = repository.real_listing(working_dir).unwrap_or_default();
    entries.iter().any(|entry| {
        let ending = last.join(&entry.name);
        FileRole::of(&entry.name).is_some_and(|role| role != FileRole::Unit)
            && memchr::memmem::find(&copied, ending.as_os_str().as_encoded_bytes()).is_some()
            && repository.target(&unit.join(&entry.name)).is_err()
    })
}

fn read(repository: &Repository<'_>, file: &Path) -> Option<Vec<u8>> {
    repository.raw(repository.real_target(file).ok()?.0)
}

/// `query` as Go writes it: in the order of its names, and with its values escaped.
fn canonical(query: &str) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-_.~%+=".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    let pairs = query.split_terminator('&');
    let mut pairs: Vec<String> = pairs.map(|it| it.bytes().map(escape).collect()).collect();
    pairs.stable_sort();
    pairs.join("&")
}

fn hash(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}

//! Brings one package into the cache, by whichever way its source names.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use akslint_model::paths;
use akslint_parser::{Label, Pack, Package, Transport, Url};

use crate::error::Error;
use crate::git::Remote;
use crate::registry::{self, RegistryModule};
use crate::store::{self, Entry};
use crate::{archive, http};

/// How often a server may send akslint on to another source, as in Terraform.
const MAX_HOPS: usize = 10;

/// Fills one cache.
#[derive(Debug)]
pub struct Fetcher {
    cache: PathBuf,
    may_prompt: bool,
}

/// What [`Fetcher::fetch`] has done.
#[derive(Debug)]
pub enum Fetched {
    /// Nothing: the cache has the package, which cannot change.
    Pinned,
    /// It has downloaded files that the cache lacked.
    New(Label),
    /// It has found that the cached copy of a branch, or of a range of versions, is still right.
    Unchanged(Label),
}

impl Fetcher {
    /// A fetcher for `cache`. Git and ssh may ask for a password only if it `may_prompt`.
    pub fn new(cache: &Path, may_prompt: bool) -> Self {
        let cache = std::path::absolute(cache).unwrap_or_else(|_| cache.to_owned());
        Self { cache, may_prompt }
    }

    /// The label of the copy of `package` that the cache has now.
    pub fn cached(&self, package: &Package) -> Option<Label> {
        store::label(&self.cache, &package.key())
    }

    /// Downloads `package`, unless it is pinned and the cache has it. On failure any earlier copy
    /// stays.
    pub fn fetch(&self, package: &Package) -> Result<Fetched, Error> {
        self.store(package, |scratch| self.download(package, scratch, 0))
    }

    /// Stores the pack that `make` makes for `package`, if one is needed.
    fn store(
        &self,
        package: &Package,
        make: impl FnOnce(&Path) -> Result<Pack, Error>,
    ) -> Result<Fetched, Error> {
        let entry = Entry::lock(&self.cache, package.key())?;
        let before = self.cached(package);
        if before.as_ref().is_some_and(|label| !label.is_moving) {
            return Ok(Fetched::Pinned);
        }
        let mut pack = make(&entry.scratch)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        (pack.label.name, pack.label.fetched) = (package.to_string(), now.as_secs());
        entry.write(&pack)?;
        Ok(match before.and_then(|label| label.resolved) {
            old @ Some(_) if old == pack.label.resolved => Fetched::Unchanged(pack.label),
            _ => Fetched::New(pack.label),
        })
    }

    /// `hops` counts the servers that have led here.
    fn download(&self, package: &Package, scratch: &Path, hops: usize) -> Result<Pack, Error> {
        match &package.transport {
            Transport::Git { url, as_written } => {
                let remote = Remote::open(url, as_written.as_deref(), scratch, self.may_prompt)?;
                remote.pack(package.revision.as_deref())
            }
            Transport::Web { url, is_archive } => self.of_web(url, *is_archive, scratch, hops),
            Transport::Registry { host, module } => {
                let found =
                    RegistryModule::find(host.as_deref().unwrap_or(registry::PUBLIC), module)
                        .and_then(|found| Ok((found.versions()?, found)));
                match found {
                    Ok((versions, found)) => {
                        self.release(package, &versions, scratch, |version, scratch| {
                            self.follow(&found.location(version)?, scratch, hops)
                        })
                    }
                    Err(error @ Error::Unreachable(..)) if host.is_none() => {
                        self.of_github(package, module, scratch).or(Err(error))
                    }
                    Err(error) => Err(error),
                }
            }
        }
    }

    /// The pack for the newest of `versions` that `package` allows, whose files `get` downloads. For
    /// a range of versions it only points at the pack of that release, so each is stored once.
    fn release(
        &self,
        package: &Package,
        versions: &[String],
        scratch: &Path,
        get: impl FnOnce(&str, &Path) -> Result<Pack, Error>,
    ) -> Result<Pack, Error> {
        let version = package.newest(versions.iter().map(String::as_str));
        let version = version.ok_or(Error::NoSuchVersion(versions.len()))?;
        let release = package.at(version);
        let files = |scratch: &Path| {
            let mut pack = get(version, scratch)?;
            (pack.label.is_moving, pack.label.resolved) = (false, release.revision.clone());
            Ok(pack)
        };
        if release.key() == package.key() {
            return files(scratch);
        }
        self.store(&release, files)?;
        let mut pointer = Pack::default();
        pointer.label.same_as = Some(release.key());
        pointer.label.is_moving = !package.is_one_version();
        pointer.label.resolved = release.revision;
        Ok(pointer)
    }

    /// For when the public registry is out of reach. Its releases are the tags of a repository on
    /// GitHub, whose name it prescribes.
    fn of_github(&self, package: &Package, module: &str, scratch: &Path) -> Result<Pack, Error> {
        let (owner, rest) = module.split_once('/').unwrap_or_default();
        let (name, provider) = rest.split_once('/').unwrap_or_default();
        let url = format!("https://github.com/{owner}/terraform-{provider}-{name}");
        let url = Url::parse(&url).map_err(Error::RefusedLocation)?;
        // GitHub asks for a password if the repository does not exist.
        let remote = Remote::open(&url, None, scratch, false)?;
        self.release(package, &remote.tags()?, scratch, |tag, _| {
            remote.pack(Some(&format!("refs/tags/{tag}")))
        })
    }

    fn of_web(
        &self,
        url: &Url,
        is_archive: bool,
        scratch: &Path,
        hops: usize,
    ) -> Result<Pack, Error> {
        let response = if is_archive {
            http::get(url, None)?
        } else {
            http::get(&url.with_parameter("terraform-get=1"), None)?
        };
        let mut pack = match (archive::pack(&response.body), response.terraform_get()) {
            (Some(pack), _) => pack?,
            (None, Some(_)) if hops == MAX_HOPS => {
                return Err(Error::answer(url.host(), "points on without end"));
            }
            (None, Some(location)) => self.follow(&url.join(&location), scratch, hops)?,
            (None, None) => {
                return Err(Error::answer(
                    url.host(),
                    "sends neither a zip file nor a tarball",
                ));
            }
        };
        pack.label.is_moving = !url.has_version();
        Ok(pack)
    }

    /// The pack of the source `location`, which a server has named.
    fn follow(&self, location: &str, scratch: &Path, hops: usize) -> Result<Pack, Error> {
        let package = Package::at_location(location).map_err(Error::RefusedLocation)?;
        let mut pack = self.download(&package, scratch, hops + 1)?;
        let folder = paths::resolve(pack.label.folder.as_ref(), &package.folder);
        pack.label.folder = paths::with_slashes(&folder);
        Ok(pack)
    }
}

//! What to download for a remote source, and the name under which the cache keeps it.
//!
//! [`RemoteSource`](super::remote_source::RemoteSource) takes any text, to tell whether two sources
//! mean the same module. This takes only what is safe to fetch.

use std::fmt;
use std::path::{Path, PathBuf};

use akslint_model::{Fetchable, paths};
use sha2::{Digest, Sha256};

use super::remote_source::{PUBLIC_REGISTRIES, repository};
use super::url::{Unfetchable, Url, is_name};
use crate::version::{Constraint, Version};

/// The hosts whose sources need no `git::`, and no scheme.
const FORGES: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];

const ARCHIVES: [&str; 3] = [".zip", ".tar.gz", ".tgz"];

/// A repository, a release or an archive. It displays as `github.com/acme/modules@v1.2.0`.
#[derive(Clone, Debug)]
pub struct Package {
    /// Where it is fetched from.
    pub transport: Transport,
    /// The `ref` of a repository, or the version constraint of a registry module.
    pub revision: Option<String>,
    /// The folder of the module within it.
    pub folder: PathBuf,
}

/// Where a [`Package`] is fetched from.
#[derive(Clone, Debug)]
pub enum Transport {
    /// A git repository.
    Git {
        /// The URL that Terraform gives git.
        url: Url,
        /// The source's own spelling, if that is `user@host:path`.
        as_written: Option<String>,
    },
    /// A module registry.
    Registry {
        /// `None` for the public one.
        host: Option<String>,
        /// `namespace/name/provider`
        module: String,
    },
    /// An archive on the web, or a page that says where the package is.
    Web {
        /// Its URL.
        url: Url,
        /// Whether the URL says that it is an archive.
        is_archive: bool,
    },
}

impl Package {
    /// The package of a module call, a Terragrunt source or a linked repository.
    pub fn of(wanted: &Fetchable) -> Result<Self, Unfetchable> {
        let (address, mut folder) = split_folder(wanted.source.trim());
        let (transport, revision) = match registry(&address) {
            Some((transport, version)) => {
                let version = version.or(wanted.version.clone());
                (transport, version.as_deref().map(constraint).transpose()?)
            }
            None => download(&address, &mut folder)?,
        };
        Ok(Self {
            transport,
            revision: revision.filter(|revision| !revision.is_empty()),
            folder: paths::resolve(Path::new(""), folder.trim_start_matches('/')),
        })
    }

    /// The package at a `location` that a server has named, which cannot be in a registry again.
    pub fn at_location(location: &str) -> Result<Self, Unfetchable> {
        let package = Self::of(&Fetchable::new(location, None))?;
        match package.transport {
            Transport::Registry { .. } => Err(Unfetchable::Malformed),
            _ => Ok(package),
        }
    }

    /// The name of its pack. Every spelling of one package at one revision has the same.
    pub fn key(&self) -> String {
        let details = match &self.transport {
            // What came unencrypted must not stand in for what did not.
            Transport::Git { url, .. } if matches!(url.scheme, "http" | "git") => {
                "plain git".into()
            }
            Transport::Git { .. } => "git".into(),
            Transport::Registry { .. } => "registry".into(),
            Transport::Web { url, .. } => format!("{} {}", url.scheme, url.query),
        };
        let (address, revision) = (self.address(), self.revision.as_deref());
        let digest = Sha256::digest([&*address, revision.unwrap_or(""), &details].join("\n"));
        let digits = digest[..16].iter().map(|byte| format!("{byte:02x}"));
        let words = paths::words(&address).filter(|word| word.is_ascii());
        let hint = words.collect::<Vec<_>>().join("-");
        let hint = hint[hint.len().saturating_sub(60)..].trim_start_matches('-');
        format!("{hint}-{}", digits.collect::<String>())
    }

    /// Whether its version constraint allows just one version.
    pub fn is_one_version(&self) -> bool {
        self.revision.as_deref().and_then(Version::parse).is_some()
    }

    /// The newest of `versions` that its constraint allows. As in Terraform, a pre-release must be
    /// asked for by name.
    pub fn newest<'v>(&self, versions: impl IntoIterator<Item = &'v str>) -> Option<&'v str> {
        let wanted = self.revision.as_deref().unwrap_or_default();
        let constraint = Constraint::parse(wanted)?;
        let allowed = versions.into_iter().filter_map(|text| {
            let is_allowed = match (pre_release(text), pre_release(wanted)) {
                (None, None) => true,
                (own, wanted) if self.is_one_version() => own == wanted,
                (own, _) => own.is_none(),
            };
            let version = Version::parse(text).filter(|&it| is_allowed && constraint.allows(it));
            Some((version?, text))
        });
        allowed.max().map(|(_, text)| text)
    }

    /// The same package, at exactly `version`.
    pub fn at(&self, version: &str) -> Self {
        Self {
            revision: Some(version.trim_start_matches('v').to_owned()),
            ..self.clone()
        }
    }

    /// The package without its revision.
    pub(super) fn address(&self) -> String {
        match &self.transport {
            Transport::Git { url, .. } => {
                let address = url.to_string().to_ascii_lowercase();
                let address = address.trim_end_matches('/');
                repository(address.strip_suffix(".git").unwrap_or(address), false)
            }
            Transport::Registry { host, module } => {
                let parts = host.iter().chain([module]).map(String::as_str);
                parts.collect::<Vec<_>>().join("/").to_ascii_lowercase()
            }
            Transport::Web { url, .. } => url.to_string(),
        }
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.address())?;
        let revision = self.revision.as_ref();
        revision.map_or(Ok(()), |revision| write!(f, "@{revision}"))
    }
}

/// Splits `address//folder?query` into `address?query` and `folder`.
pub(super) fn split_folder(source: &str) -> (String, String) {
    let (path, query) = source.split_at(source.find('?').unwrap_or(source.len()));
    let start = path.find("://").map_or(0, |scheme| scheme + "://".len());
    let (address, folder) = path[start..]
        .split_once("//")
        .unwrap_or((&path[start..], ""));
    (format!("{}{address}{query}", &path[..start]), folder.into())
}

/// The registry module at `address`, if it is one, and the version in a Terragrunt `tfr://` source.
fn registry(address: &str) -> Option<(Transport, Option<String>)> {
    let (path, version) = match address.strip_prefix("tfr://") {
        Some(rest) => {
            let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
            let mut url = Url::parse(&format!("https://{}?{query}", PUBLIC_REGISTRIES[0])).ok()?;
            (path.trim_matches('/'), url.take("version"))
        }
        None => (address, None),
    };
    let parts: Vec<_> = path.split('/').collect();
    let (host, module) = parts.split_at_checked(parts.len().checked_sub(3)?)?;
    let host = match host {
        [] => None,
        [host] if !host.contains(['@', '?']) => {
            Some(Url::parse(&format!("https://{host}")).ok()?.host)
        }
        _ => return None,
    };
    let is_module = module.iter().all(|it| is_name(it) && !it.contains('.'));
    let is_forge = matches!(host.as_deref(), Some("github.com" | "bitbucket.org"));
    let transport = Transport::Registry {
        host: host.filter(|host| host != PUBLIC_REGISTRIES[0]),
        module: module.join("/"),
    };
    (is_module && !is_forge).then_some((transport, version))
}

/// A version constraint without its spaces, or the bare version if it allows only one.
fn constraint(text: &str) -> Result<String, Unfetchable> {
    Constraint::parse(text).ok_or(Unfetchable::Version)?;
    let text: String = text.split_whitespace().collect();
    let bare = text.trim_start_matches('=').trim_start_matches('v');
    Ok(bare.to_owned())
}

/// The `rc1` of `1.2.0-rc1+build`.
fn pre_release(version: &str) -> Option<&str> {
    Some(version.split('+').next()?.split_once('-')?.1)
}

/// The repository or the archive at `address`, and its `ref`. A shorthand may lengthen `folder`.
fn download(
    address: &str,
    folder: &mut String,
) -> Result<(Transport, Option<String>), Unfetchable> {
    let (getter, address) = match address.split_once("::") {
        Some((getter, rest)) if is_name(getter) => (getter, rest),
        _ => ("", address),
    };
    let (path, _) = address.split_once('?').unwrap_or((address, ""));
    let is_forge = |host: &str| FORGES.contains(&host);
    let (mut url, as_written) = match path.split_once(':') {
        Some((_, rest)) if rest.starts_with("//") => (Url::parse(address)?, None),
        Some((host, rest)) if host.contains('@') && !host.contains('/') => {
            let rest = &address[path.len() - rest.trim_start_matches('/').len()..];
            let url = Url::parse(&format!("ssh://{host}/{rest}"))?;
            (url, Some(path.to_owned()))
        }
        None if path.split('/').next().is_some_and(is_forge) => (shorthand(address, folder)?, None),
        _ => return Err(Unfetchable::Transport),
    };
    let has_extension = ARCHIVES.iter().any(|end| url.path.ends_with(end));
    let is_archive = url.take("archive").is_some() || has_extension;
    let is_git = match getter {
        "git" => true,
        "" => !url.is_web() || is_forge(&url.host) && !is_archive,
        "http" | "https" if url.is_web() => false,
        _ => return Err(Unfetchable::Transport),
    };
    if !is_git {
        url.take("checksum");
        return Ok((Transport::Web { url, is_archive }, None));
    }
    let reference = url.take("ref").filter(|name| !name.is_empty());
    // Any `@` here may end a password that has a `?` in it.
    if url.query.contains('@') {
        return Err(Unfetchable::Malformed);
    }
    url.query.clear();
    if reference.as_deref().is_some_and(|name| !is_ref(name)) {
        return Err(Unfetchable::Ref);
    }
    Ok((Transport::Git { url, as_written }, reference))
}

/// The URL of `github.com/owner/name/more`. The `more` goes in front of `folder`.
fn shorthand(address: &str, folder: &mut String) -> Result<Url, Unfetchable> {
    let mut url = Url::parse(&format!("https://{address}"))?;
    let after_name = url.path.match_indices('/').nth(2).map(|(at, _)| at);
    // A project on GitLab may lie in a subgroup.
    if let Some(end) = after_name.filter(|_| url.host != "gitlab.com") {
        *folder = format!("{}/{folder}", url.path.split_off(end));
    }
    url.path = format!("{}.git", url.path.trim_end_matches(".git"));
    Ok(url)
}

/// Whether git can take `name` only for a branch, a tag or a commit.
fn is_ref(name: &str) -> bool {
    let is_special = |letter: char| letter.is_control() || " :*?[\\~^".contains(letter);
    !name.starts_with(['-', '+']) && !name.contains(is_special) && !name.contains("@{")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(source: &str) -> Result<Package, Unfetchable> {
        Package::of(&Fetchable::new(source, None))
    }

    /// Users' caches hold packs by these keys.
    #[test]
    fn every_spelling_has_one_key() {
        for source in [
            "github.com/Acme/modules//aks?ref=v1",
            "github.com/acme/modules/aks?ref=v1",
            "https://github.com/acme/modules.git//aks?ref=v1",
            "git@github.com:acme/modules.git//aks?ref=v1",
            "git::ssh://git@github.com:22/acme/modules//./aks/?ref=%761",
            "git::https://me@acme.example:secret@github.com/acme/modules//aks?depth=1&ref=v1",
        ] {
            let package = package(source).unwrap();
            assert_eq!(package.to_string(), "github.com/acme/modules@v1");
            assert_eq!(package.folder, Path::new("aks"), "{source}");
            assert_eq!(
                package.key(),
                "github-com-acme-modules-cff41a0a852b2fb305514460be888ee3"
            );
        }
    }

    #[test]
    fn nothing_else_has_that_key() {
        let own = package("github.com/acme/modules?ref=v1").unwrap().key();
        for source in [
            "github.com/acme/modules?ref=V1",
            "git::http://github.com/acme/modules?ref=v1",
            "git::https://github.com:8443/acme/modules?ref=v1",
            "git::https://other.example/x@github.com/acme/modules?ref=v1",
            "git::https://other.example#@github.com/acme/modules?ref=v1",
            "git::ssh://other.example%2F@github.com/acme/modules?ref=v1",
            "https::https://github.com/acme/modules@v1",
        ] {
            assert!(package(source).ok().is_none_or(|it| it.key() != own));
        }
    }

    #[test]
    fn options_local_paths_and_other_transports_are_refused() {
        use Unfetchable::{Malformed, Ref, Transport};
        for (source, why) in [
            ("git::ext::helper", Transport),
            ("git::helper://example.com/a", Transport),
            ("git::file:///srv/a", Transport),
            ("git::/srv/a", Transport),
            ("git::../a", Transport),
            ("git::--upload-pack=x", Transport),
            ("hg::https://example.com/a", Transport),
            ("s3::https://example.com/a.zip", Transport),
            ("git::ssh://-option/a", Malformed),
            ("git::-option@example.com:a", Malformed),
            ("git::https://example.com/a\nb", Malformed),
            ("git::https://me:12/34@example.com/a", Malformed),
            ("git::https://me:12?34@example.com/a", Malformed),
            ("git::https://example.com/a?ref=--option", Ref),
            ("git::https://example.com/a?ref=%2Doption", Ref),
            ("git::https://example.com/a?ref=a:b", Ref),
        ] {
            assert_eq!(package(source).err(), Some(why), "{source}");
        }
    }

    #[test]
    fn registry_modules_are_named_with_their_version() {
        for (source, version, name) in [
            (
                "Acme/aks/azurerm//pool",
                "= v1.0.0",
                "acme/aks/azurerm@1.0.0",
            ),
            ("registry.terraform.io/a/b/c", "~> 1.0", "a/b/c@~>1.0"),
            ("localhost:8443/a/b/c", "", "localhost:8443/a/b/c"),
            ("tfr:///a/b/c//pool?version=1.0.0", "", "a/b/c@1.0.0"),
        ] {
            let package = Package::of(&Fetchable::new(source, Some(version))).unwrap();
            assert_eq!(package.to_string(), name);
        }
    }

    #[test]
    fn a_pre_release_must_be_named() {
        let versions = ["1.9.0", "v1.10.0", "1.11.0-rc1", "2.0.0", "latest"];
        for (constraint, newest) in [
            ("", Some("2.0.0")),
            ("~> 1.0", Some("v1.10.0")),
            ("1.11.0-rc1", Some("1.11.0-rc1")),
            ("1.11.0", None),
        ] {
            let package = Package::of(&Fetchable::new("a/b/c", Some(constraint))).unwrap();
            assert_eq!(package.newest(versions), newest, "{constraint}");
        }
    }
}

//! Parses remote module sources into a canonical form.

use std::fmt;
use std::path::{Path, PathBuf};

pub(super) const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

/// A module source that is not a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RemoteSource {
    /// The repository or archive: `host/path` in lower case, without credentials. A module of the
    /// public registry is mapped to its GitHub repository, whose name the registry prescribes.
    pub(super) package: String,
    /// Its `[host/]namespace/name/provider` in lower case, if it comes from a registry.
    registered: Option<String>,
    /// The module's folder within the package.
    pub(super) folder: PathBuf,
    /// The `?ref=` of git, or the `?version=` of Terragrunt's registry sources.
    pub(super) revision: Option<String>,
}

impl RemoteSource {
    pub(super) fn parse(source: &str) -> Self {
        let source = source.trim();
        let (source, query) = source.split_once('?').unwrap_or((source, ""));
        let url = source.split_once("::").map_or(source, |(_, url)| url);
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (package, folder) = rest.split_once("//").unwrap_or((rest, ""));
        let is_shorthand = scheme.is_empty() && url == source && !package.contains(':');

        let mut segments = segments(package, !scheme.is_empty());
        let mut folder = parts(folder).collect::<Vec<_>>();
        if is_shorthand && segments.len() > 3 && segments[0].eq_ignore_ascii_case("github.com") {
            folder.splice(..0, segments.drain(3..));
        }
        let path = segments.join("/").to_ascii_lowercase();
        let path = path.strip_suffix(".git").unwrap_or(&path);
        let registered = (is_shorthand || scheme == "tfr").then(|| registry_address(path));
        let registered = registered.flatten();
        let revision = query.split('&').find_map(|parameter| {
            let (name, value) = parameter.split_once('=')?;
            matches!(name, "ref" | "version").then(|| value.to_owned())
        });
        Self {
            package: repository(registered.unwrap_or(path), registered.is_some()),
            registered: registered.map(str::to_owned),
            folder: akslint_model::paths::resolve(Path::new(""), folder.join("/")),
            revision,
        }
    }

    /// Whether it names a release or a commit, as opposed to a branch.
    pub(super) fn is_pinned(&self) -> bool {
        let is_commit = |revision: &str| {
            revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let has_dotted_number = |revision: &str| {
            let mut after_dots = revision.split('.').skip(1);
            after_dots.any(|part| part.starts_with(char::is_numeric))
        };
        let revision = self.revision.as_deref();
        revision.is_some_and(|revision| is_commit(revision) || has_dotted_number(revision))
    }

    /// The last part of the package: what `git clone` would call its folder.
    pub(super) fn name(&self) -> &str {
        match self.registered.as_deref() {
            Some(address) if address == self.package => address.rsplit('/').nth(1),
            _ => self.package.rsplit('/').next(),
        }
        .unwrap_or_default()
    }
}

/// The package, in a form that is safe to print and parses to the same package.
impl fmt::Display for RemoteSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.registered.as_deref().unwrap_or(&self.package))
    }
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !part.is_empty())
}

/// The host and the parts of the path. Without a scheme, a colon starts the path, as for `scp`.
fn segments(package: &str, has_scheme: bool) -> Vec<&str> {
    let package = package.rsplit_once('@').map_or(package, |(_, rest)| rest);
    let (authority, path) = package.split_once('/').unwrap_or((package, ""));
    let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
    let is_port = has_scheme && port.bytes().all(|byte| byte.is_ascii_digit());
    let first = if is_port { "" } else { port };
    [host, first, path].into_iter().flat_map(parts).collect()
}

/// `path` without the host of the public registry, if it has the form of a registry address.
fn registry_address(path: &str) -> Option<&str> {
    let (first, rest) = path.split_once('/')?;
    match path.split('/').count() {
        3 if !first.contains('.') => Some(path),
        4 if PUBLIC_REGISTRIES.contains(&first) => Some(rest),
        4 => Some(path),
        _ => None,
    }
}

/// The canonical name of a repository that has several, as those of the registry and of Azure
/// DevOps do.
pub(super) fn repository(path: &str, is_registered: bool) -> String {
    let devops =
        |owner: &str, project, name| format!("dev.azure.com/{owner}/{project}/_git/{name}");
    match *parts(path).collect::<Vec<_>>() {
        [owner, name, provider] if is_registered => {
            format!("github.com/{owner}/terraform-{provider}-{name}")
        }
        [
            "ssh.dev.azure.com" | "vs-ssh.visualstudio.com",
            "v3",
            owner,
            project,
            name,
        ] => devops(owner, project, name),
        [host, .., project, "_git", name] if host.ends_with(".visualstudio.com") => {
            devops(host.trim_end_matches(".visualstudio.com"), project, name)
        }
        _ => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_one_package() {
        for source in [
            "Azure/aks/azurerm//v4",
            "azure/AKS/AzureRM//v4/",
            "registry.terraform.io/Azure/aks/azurerm//v4",
            "registry.opentofu.org/Azure/aks/azurerm//./v4",
            "tfr:///Azure/aks/azurerm//v4?version=9.4.1",
            "tfr://registry.terraform.io/Azure/aks/azurerm//v4",
            "github.com/Azure/terraform-azurerm-aks//v4",
            "github.com/Azure/terraform-azurerm-aks/v4?ref=9.4.1",
            "git@github.com:Azure/terraform-azurerm-aks.git//v4",
            "git::git@github.com:Azure/terraform-azurerm-aks.git//v4",
            "git::ssh://git@github.com:22/Azure/terraform-azurerm-aks.git//v4",
            "git::https://me:secret@github.com/Azure/terraform-azurerm-aks.git//v4?depth=1&ref=main",
        ] {
            let address = RemoteSource::parse(source);
            assert_eq!(address.package, "github.com/azure/terraform-azurerm-aks");
            assert_eq!(address.folder, Path::new("v4"), "{source}");
            assert_eq!(
                RemoteSource::parse(&address.to_string()).package,
                address.package
            );
        }
    }

    #[test]
    fn azure_devops_has_four_spellings() {
        for source in [
            "git::https://acme@dev.azure.com/acme/infra/_git/modules",
            "git::https://acme.visualstudio.com/DefaultCollection/infra/_git/modules",
            "git@ssh.dev.azure.com:v3/acme/infra/modules",
            "git::ssh://acme@vs-ssh.visualstudio.com/v3/acme/infra/modules",
        ] {
            let package = RemoteSource::parse(source).package;
            assert_eq!(package, "dev.azure.com/acme/infra/_git/modules");
        }
    }

    #[test]
    fn a_private_registry_is_another_package() {
        let address = RemoteSource::parse("app.terraform.io/Azure/aks/azurerm");
        assert_eq!(address.package, "app.terraform.io/azure/aks/azurerm");
        assert_eq!(address.name(), "aks");
    }

    #[test]
    fn a_folder_stays_inside_its_package() {
        assert_eq!(RemoteSource::parse("a/b/c//../../d").folder, Path::new("d"));
    }
}

//! The [module registry protocol](https://developer.hashicorp.com/terraform/internals/module-registry-protocol).

use akslint_parser::Url;
use serde::Deserialize;
use serde_json::Value;

use crate::cli_config::CliConfig;
use crate::error::Error;
use crate::http::{self, Response};

pub(crate) const PUBLIC: &str = "registry.terraform.io";

/// One module of a registry.
pub(crate) struct RegistryModule {
    /// The URL of the module, which ends in `/`.
    base: Url,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    modules: Vec<Releases>,
}

#[derive(Deserialize)]
struct Releases {
    versions: Vec<Release>,
}

#[derive(Deserialize)]
struct Release {
    version: String,
}

/// OpenTofu's registry answers with this in place of a header.
#[derive(Deserialize)]
struct Download {
    location: String,
}

impl RegistryModule {
    /// Asks `host` where its modules are. `module` is `namespace/name/provider`.
    pub(crate) fn find(host: &str, module: &str) -> Result<Self, Error> {
        let config = CliConfig::read()?;
        let token = config.token(host);
        let page = parse(&format!("https://{host}/.well-known/terraform.json"))?;
        let services: Value = match config.services(host) {
            Some(services) => services.clone(),
            None => http::get(&page, token.as_deref())?.json()?,
        };
        let service = services["modules.v1"]
            .as_str()
            .ok_or_else(|| Error::answer(host, "has no module registry"))?;
        let service = page.join(service.trim_end_matches('/'));
        let base = parse(&format!("{service}/{module}/"))?;
        Ok(Self { base, token })
    }

    pub(crate) fn versions(&self) -> Result<Vec<String>, Error> {
        let listing: Listing = self.get("versions")?.1.json()?;
        let releases = listing.modules.into_iter().take(1);
        let releases = releases.flat_map(|module| module.versions);
        Ok(releases.map(|release| release.version).collect())
    }

    /// The source that holds the files of `version`.
    pub(crate) fn location(&self, version: &str) -> Result<String, Error> {
        let (url, response) = self.get(&format!("{version}/download"))?;
        let location = match response.terraform_get() {
            Some(location) => location,
            None => response.json::<Download>()?.location,
        };
        Ok(url.join(&location))
    }

    fn get(&self, path: &str) -> Result<(Url, Response), Error> {
        let url = parse(&(self.base.with_secrets() + path))?;
        let response = http::get(&url, self.token.as_deref())?;
        Ok((url, response))
    }
}

fn parse(url: &str) -> Result<Url, Error> {
    Url::parse(url).map_err(Error::RefusedLocation)
}

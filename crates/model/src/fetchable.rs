//! A remote source that `akslint fetch` can be asked for.

use std::fmt;

/// The `source` and `version` of a remote module, as written, or a linked repository.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fetchable {
    /// The source. It may hold credentials, so it is never printed.
    pub source: String,
    /// The version constraint of a registry module.
    pub version: Option<String>,
}

impl Fetchable {
    /// How help starts if fetching may supply a value.
    pub const ADVICE: &str = "Run `akslint fetch`";

    /// The module at `source`, in a release that `version` allows.
    pub fn new(source: &str, version: Option<&str>) -> Self {
        Self {
            source: source.to_owned(),
            version: version.map(str::to_owned),
        }
    }

    /// The part of the source that is safe to print, however malformed it is: what lies between its
    /// credentials and its query.
    pub fn name(&self) -> &str {
        let rest = self.source.rsplit('@').next().unwrap_or_default();
        rest.split(['?', '&']).next().unwrap_or_default()
    }
}

impl fmt::Debug for Fetchable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fetchable").field(&self.name()).finish()
    }
}

//! The address of a state, in a form that can be compared between the `backend` that writes it and
//! the `terraform_remote_state` that reads it.

use std::path::Path;

use akslint_model::paths;

use crate::upstream::choice::DEFAULT_WORKSPACE;

/// A pseudo-backend for the `remote` backend and the `cloud` block when `workspaces` has a
/// `prefix`.
const PREFIXED: &str = "remote prefix";

/// For each backend: the setting that names a state, and those that name its store.
const BACKENDS: [(&str, &str, &[&str]); 8] = [
    (
        "azurerm",
        "key",
        &["storage_account_name", "container_name"],
    ),
    ("consul", "path", &[]),
    ("gcs", "prefix", &["bucket"]),
    ("http", "address", &[]),
    ("local", "path", &[]),
    ("remote", "name", &["hostname", "organization"]),
    (PREFIXED, "prefix", &["hostname", "organization"]),
    ("s3", "key", &["bucket"]),
];

/// The value of one backend setting.
pub(super) enum BackendSetting {
    Text(String),
    Unset,
    Unknown,
}

/// A state within its store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct StateName {
    kind: &'static str,
    pub(super) key: String,
}

/// The account, container, bucket or organization, as far as each is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Store(Vec<Option<String>>);

#[derive(Debug)]
pub(super) struct StateAddress {
    pub(super) name: StateName,
    pub(super) store: Store,
}

impl StateAddress {
    /// The address that a `backend` in `directory` has, if its settings name a state. `setting`
    /// must also look inside the `workspaces` block.
    pub(super) fn new(
        backend: &str,
        directory: &Path,
        setting: &dyn Fn(&str) -> BackendSetting,
    ) -> Option<Self> {
        let backend = match backend {
            "remote" | "cloud" if matches!(setting("name"), BackendSetting::Unset) => PREFIXED,
            "cloud" => "remote",
            other => other,
        };
        let &(kind, key, store) = BACKENDS.iter().find(|(kind, ..)| *kind == backend)?;
        let text = |name| match (setting(name), kind, name) {
            (BackendSetting::Text(text), ..) => Some(text),
            (BackendSetting::Unset, "local", _) => Some("terraform.tfstate".to_owned()),
            (BackendSetting::Unset, _, "hostname") => Some("app.terraform.io".to_owned()),
            _ => None,
        };
        let key = match (kind, text(key)?) {
            ("local", path) => paths::with_slashes(&paths::resolve(directory, path)),
            ("gcs", prefix) => prefix.trim_matches('/').to_owned(),
            (_, key) => key,
        };
        let store = store.iter().map(|name| Some(text(name)?.to_lowercase()));
        Some(Self {
            name: StateName { kind, key },
            store: Store(store.collect()),
        })
    }

    /// Whether the state's name is so common that it identifies nothing unless the store is known
    /// too.
    pub(super) fn is_generic(&self) -> bool {
        self.name.key == "terraform.tfstate"
    }

    /// Each state name and workspace that a writer may have, for a reader of this address in
    /// `workspace`. Backends put the workspace into the name, and readers often write that out: the
    /// azurerm key `net.tfstateenv:prod` is `net.tfstate` in the workspace `prod`.
    pub(super) fn candidate_names(&self, workspace: &str) -> Vec<(StateName, String)> {
        let StateName { kind, key } = &self.name;
        let candidate = |kind, key: &str, workspace: &str| {
            let key = key.to_owned();
            (StateName { kind, key }, workspace.to_owned())
        };
        let prefixed = |whole: &str| {
            let splits = whole
                .char_indices()
                .map(|(at, _)| whole.split_at(at))
                .take(100);
            let splits = splits.map(|(prefix, rest)| candidate(PREFIXED, prefix, rest));
            let named = candidate("remote", whole, DEFAULT_WORKSPACE);
            std::iter::once(named).chain(splits).collect()
        };
        let embedded = match *kind {
            "remote" => return prefixed(key),
            PREFIXED => return prefixed(&format!("{key}{workspace}")),
            "azurerm" => key
                .split_once("env:")
                .map(|(key, workspace)| candidate(kind, key, workspace)),
            "s3" => {
                let rest = key
                    .strip_prefix("env:/")
                    .and_then(|rest| rest.split_once('/'));
                rest.map(|(workspace, key)| candidate(kind, key, workspace))
            }
            "local" => key
                .split_once("/terraform.tfstate.d/")
                .and_then(|(folder, rest)| {
                    let (workspace, file) = rest.split_once('/')?;
                    Some(candidate(kind, &format!("{folder}/{file}"), workspace))
                }),
            _ => None,
        };
        std::iter::once(candidate(kind, key, workspace))
            .chain(embedded)
            .collect()
    }
}

impl Store {
    pub(super) fn is_known(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    pub(super) fn may_be(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&other.0);
        pairs.all(|(one, other)| one.is_none() || other.is_none() || one == other)
    }
}

/// Every setting that helps to name a state.
pub(super) fn setting_names() -> impl Iterator<Item = &'static str> {
    let backends = BACKENDS.iter();
    backends.flat_map(|(_, key, store)| std::iter::once(key).chain(*store).copied())
}

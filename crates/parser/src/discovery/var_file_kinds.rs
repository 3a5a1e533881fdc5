//! Recognises the files that look like var files but are not: examples and backend settings.

use std::path::Path;

use akslint_eval::syntax::File;
use akslint_model::paths::{self, words};

const TEMPLATE_WORDS: &[&str] = &[
    "example",
    "examples",
    "sample",
    "samples",
    "template",
    "templates",
    "tmpl",
    "tpl",
];

/// The settings of the azurerm backend, and the most common ones of other backends.
const BACKEND_SETTINGS: &[&str] = &[
    "access_key",
    "bucket",
    "client_id",
    "client_secret",
    "container_name",
    "dynamodb_table",
    "encrypt",
    "environment",
    "key",
    "prefix",
    "region",
    "resource_group_name",
    "sas_token",
    "snapshot",
    "storage_account_name",
    "subscription_id",
    "tenant_id",
    "use_azuread_auth",
    "use_cli",
    "use_msi",
    "use_oidc",
];

/// Whether the path from `root` to `file` has one of [`TEMPLATE_WORDS`], as `examples/dev.tfvars`
/// does.
pub(super) fn is_template(file: &Path, root: &Path) -> bool {
    let components = file.iter().skip(paths::shared_depth(file, root));
    components
        .flat_map(|component| words(&component.to_string_lossy()).collect::<Vec<_>>())
        .any(|word| TEMPLATE_WORDS.contains(&word.as_str()))
}

/// Whether `values` is a file for `terraform init -backend-config`.
pub(crate) fn is_backend_config(values: &File) -> bool {
    let sets = |name| values.body.attribute(name).is_some();
    let mut settings = values.body.attributes.iter();
    (sets("key") || sets("container_name") && sets("storage_account_name"))
        && settings.all(|setting| BACKEND_SETTINGS.contains(&&*setting.name))
}

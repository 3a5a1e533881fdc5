//! What names and contents say of a path: that it is an example, a test, or backend settings.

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

const EXAMPLE_WORDS: &[&str] = &[
    "e2e", "example", "examples", "fixture", "fixtures", "sample", "samples", "testdata", "tests",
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
    has_word(file, root, TEMPLATE_WORDS)
}

/// Whether, seen from `other`, the root in `folder` is an example or a test fixture that nobody
/// deploys: `examples/basic`, `tests/fixtures/private`.
pub(crate) fn is_example(folder: &Path, other: &Path) -> bool {
    has_word(folder, other, EXAMPLE_WORDS)
}

/// As [`is_example`], but `test` counts too. That may also be a real environment, so it must not
/// keep a root from being checked.
pub(super) fn is_example_or_test(folder: &Path, other: &Path) -> bool {
    is_example(folder, other) || has_word(folder, other, &["test", "testing", "demo"])
}

/// Whether, seen from `other`, `folder` is kept with the modules: `modules/aks`.
pub(super) fn is_module_library(folder: &Path, other: &Path) -> bool {
    has_word(folder, other, &["module", "modules"])
}

/// Whether the part of `path` that it does not share with `other` has one of the `wanted` words.
fn has_word(path: &Path, other: &Path, wanted: &[&str]) -> bool {
    let mut components = path.iter().skip(paths::shared_depth(path, other));
    components.any(|component| {
        words(&component.to_string_lossy()).any(|word| wanted.contains(&word.as_str()))
    })
}

/// Whether `values` is a file for `terraform init -backend-config`.
pub(crate) fn is_backend_config(values: &File) -> bool {
    let sets = |name| values.body.attribute(name).is_some();
    let mut settings = values.body.attributes.iter();
    (sets("key") || sets("container_name") && sets("storage_account_name"))
        && settings.all(|setting| BACKEND_SETTINGS.contains(&&*setting.name))
}

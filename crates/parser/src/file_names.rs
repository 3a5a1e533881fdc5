//! What a file is to Terraform, going by its name. Letter case is forgiven.

use std::ffi::OsStr;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Part of its folder's module.
    Configuration,
    /// A var file that Terraform loads by itself. The lower rank is loaded first.
    AutoValues(u8),
    /// A var file that has to be named.
    Values,
    /// A var file with something after its extension, such as `terraform.tfvars.example`.
    ValuesTemplate,
    /// `terragrunt.hcl`
    Unit,
}

impl Role {
    pub(crate) fn of(name: &OsStr) -> Option<Self> {
        let name = name.to_string_lossy().to_ascii_lowercase();
        if name.starts_with('.') && !name.contains(".tfvars") {
            return None;
        }
        let plain = name.strip_suffix(".json").unwrap_or(&name);
        Some(match plain.rsplit_once('.')? {
            (_, "tf" | "tofu") => Self::Configuration,
            ("terraform", "tfvars") => Self::AutoValues(0),
            (stem, "tfvars") if stem.rsplit_once('.').is_some_and(|it| it.1 == "auto") => {
                Self::AutoValues(1)
            }
            (_, "tfvars") => Self::Values,
            ("terragrunt", "hcl") => Self::Unit,
            _ if name.contains(".tfvars") => Self::ValuesTemplate,
            _ => return None,
        })
    }

    pub(crate) fn holds_values(self) -> bool {
        matches!(
            self,
            Self::AutoValues(_) | Self::Values | Self::ValuesTemplate
        )
    }
}

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Whether it holds a Terragrunt configuration in JSON.
pub(crate) fn is_terragrunt_json(path: &Path) -> bool {
    let stem = path.file_stem().map(Path::new);
    is_json(path)
        && stem
            .and_then(Path::extension)
            .is_some_and(|it| it.eq_ignore_ascii_case("hcl"))
}

/// The `.tofu` file that OpenTofu reads instead of this `.tf` file.
pub(crate) fn tofu_twin(name: &OsStr) -> Option<String> {
    let name = name.to_str()?;
    let twin = |from, to| Some(format!("{}{to}", name.strip_suffix(from)?));
    twin(".tf", ".tofu").or_else(|| twin(".tf.json", ".tofu.json"))
}

/// The lowercase words of a name, split at everything but letters and digits.
pub(crate) fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_follow_terraform() {
        for (name, role) in [
            ("main.tf", Some(Role::Configuration)),
            ("Main.TF", Some(Role::Configuration)),
            ("main.tofu.json", Some(Role::Configuration)),
            ("terraform.tfvars.json", Some(Role::AutoValues(0))),
            ("a.auto.tfvars", Some(Role::AutoValues(1))),
            (".auto.tfvars", Some(Role::AutoValues(1))),
            ("auto.tfvars", Some(Role::Values)),
            ("terraform.tfvars.example", Some(Role::ValuesTemplate)),
            ("terragrunt.hcl", Some(Role::Unit)),
            (".#main.tf", None),
            ("main.tf.bak", None),
            ("package.json", None),
        ] {
            assert_eq!(Role::of(name.as_ref()), role, "{name}");
        }
    }
}

//! The schema that the JSON syntax needs: which keys of each built-in block are nested blocks, and
//! how the strings in its attributes are parsed.

use super::values::StringMode;

/// A kind of body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Schema {
    /// The top level of a `.tf.json` file, or of a Terraform Stack's file.
    Configuration,
    /// The top level of a `terragrunt.hcl.json` file.
    Terragrunt,
    /// The `terraform` block of a Terragrunt file.
    TerragruntTerraform,
    Terraform,
    Cloud,
    Variable,
    Output,
    Module,
    Resource,
    Lifecycle,
    Check,
    /// `moved`, `removed` or `import`.
    Move,
    Dynamic,
    /// A block that a provider defines.
    ProviderDefined,
    /// Only attributes, whose strings are templates, as in `locals`.
    Templates,
    /// Only attributes, whose strings are literal, as in a var file.
    Literals,
}

impl Schema {
    /// If `key` is a block type in this body, returns its number of labels and its schema.
    pub(super) fn block(self, key: &str) -> Option<(usize, Self)> {
        Some(match (self, key) {
            (Self::Configuration, "resource" | "data" | "ephemeral") | (Self::Check, "data") => {
                (2, Self::Resource)
            }
            (Self::Configuration, "module" | "component" | "stack") => (1, Self::Module),
            (Self::Configuration, "variable") => (1, Self::Variable),
            (Self::Configuration, "output") => (1, Self::Output),
            (Self::Configuration, "provider") => (1, Self::ProviderDefined),
            (Self::Configuration, "check") => (1, Self::Check),
            (Self::Configuration, "terraform") => (0, Self::Terraform),
            (Self::Configuration, "moved" | "removed" | "import") => (0, Self::Move),
            (Self::Configuration | Self::Terragrunt, "locals")
            | (Self::Terragrunt, "exclude")
            | (Self::Variable, "validation")
            | (Self::Check, "assert")
            | (Self::Output | Self::Lifecycle, "precondition" | "postcondition") => {
                (0, Self::Templates)
            }
            (Self::Terragrunt, "terraform") => (0, Self::TerragruntTerraform),
            (Self::Configuration, "deployment")
            | (Self::Terragrunt, "dependency" | "feature" | "generate")
            | (Self::TerragruntTerraform, "extra_arguments") => (1, Self::Templates),
            (Self::Terraform, "backend") => (1, Self::Literals),
            (Self::Terraform, "cloud") => (0, Self::Cloud),
            (Self::Terraform, "required_providers") | (Self::Cloud, "workspaces") => {
                (0, Self::Literals)
            }
            (Self::Resource | Self::Module | Self::Move, "lifecycle") => (0, Self::Lifecycle),
            (Self::Resource | Self::ProviderDefined, "dynamic") => (1, Self::Dynamic),
            (Self::Dynamic, "content") => (0, Self::ProviderDefined),
            _ => return None,
        })
    }

    /// Whether a provider may define further blocks here.
    pub(super) fn allows_provider_blocks(self) -> bool {
        matches!(self, Self::Resource | Self::ProviderDefined)
    }

    /// How the strings in the attribute `key` are parsed.
    pub(super) fn string_mode(self, key: &str) -> StringMode {
        match (self, key) {
            (Self::Variable, "type")
            | (Self::Resource | Self::Module | Self::Output, "depends_on")
            | (Self::Resource | Self::Move, "provider")
            | (Self::Module, "providers")
            | (Self::Lifecycle, "ignore_changes" | "replace_triggered_by")
            | (Self::Move, "from" | "to")
            | (Self::Dynamic, "iterator") => StringMode::Expressions,
            (Self::Literals | Self::Terraform | Self::Cloud | Self::Variable, _)
            | (Self::Module, "source" | "version")
            | (Self::Output, "description") => StringMode::Text,
            _ => StringMode::Templates,
        }
    }
}

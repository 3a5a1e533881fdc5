//! What to read, and with which variables.

use std::path::PathBuf;
use std::sync::Arc;

use akslint_model::{FileKind, Location, SourceFile};

use crate::{Descriptions, Environment, Excludes, PlanInput};

/// What to read, and with which variables. Paths are relative to [`crate::Sources::directory`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The files and folders whose roots are checked; the whole directory if there are none.
    pub paths: Vec<PathBuf>,
    /// Whether `paths` are what a commit changed: any may be gone, and none selects nothing.
    pub paths_are_changes: bool,
    /// Whether two revisions will be compared.
    pub has_base: bool,
    /// Whether the files are an earlier revision, which the other options need not suit.
    pub is_earlier: bool,
    /// `TF_VAR_*` variables, which every file overrides.
    pub ambient_variables: Vec<Variable>,
    /// `--var-file` and `--var`, in the order given.
    pub overrides: Vec<Override>,
    /// The only environment to check.
    pub environment: Option<String>,
    /// A plan or a state, which decides the root, the environment and every value.
    pub plan: Option<PlanInput>,
    /// `terraform.workspace`.
    pub workspace: Option<String>,
    /// Local copies of remote modules.
    pub checkouts: Vec<Checkout>,
    /// What discovery passes over.
    pub excludes: Option<Excludes>,
    /// The environments that are spelled out.
    pub environments: Vec<Environment>,
    /// Facts about subnets and clusters that Terraform does not hold.
    pub descriptions: Descriptions,
}

/// A folder that holds a remote module.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// The module's source. A version or `ref` in it is ignored, and a sub-directory is honoured.
    pub source: String,
    /// The folder, which may lie outside the repository.
    pub path: PathBuf,
    /// Where the folder was named, for messages about it.
    pub location: Option<Location>,
}

/// A source of variables that is stronger than any file that Terraform loads by itself.
#[derive(Clone, Debug)]
pub enum Override {
    /// `--var-file`
    File(PathBuf),
    /// `--var`
    Variable(Variable),
}

/// A variable that is given as text.
#[derive(Clone, Debug)]
pub struct Variable {
    pub(crate) name: String,
    pub(crate) text: Arc<SourceFile>,
}

impl Variable {
    /// As given by `--var name=value`.
    pub fn flag(name: &str, value: &str) -> Self {
        Self::new(name, format!("--var {name}"), value)
    }

    /// As given by the environment variable `TF_VAR_name`.
    pub fn ambient(name: &str, value: &str) -> Self {
        Self::new(name, format!("TF_VAR_{name}"), value)
    }

    fn new(name: &str, shown_as: String, value: &str) -> Self {
        Self {
            name: name.to_owned(),
            text: SourceFile::new(shown_as, FileKind::Argument, value),
        }
    }
}

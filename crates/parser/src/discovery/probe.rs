//! The questions that discovery can answer only by having a root evaluated.

use std::path::Path;

use akslint_eval::{Declaration, Inputs, Marks, Members, Value};

use super::project::Project;
use super::runs::RunSpec;
use crate::options::VarSource;

/// The most runs that are made of one run that lacks values.
pub(crate) const MAX_RUNS: usize = 16;

/// Answers by evaluating a root, which discovery itself cannot do.
pub(crate) trait FigureProbe: Sync {
    /// Whether an AKS figure of `root` depends on any of its `variables`.
    fn depends_on(&self, root: &Path, variables: &[&str]) -> bool;

    /// The values that the code lists for the `inputs` which `run` lacks. An input is left out if no
    /// AKS figure depends on it, or if it has more than [`MAX_RUNS`] values.
    fn listings(&self, run: &RunSpec, inputs: &[Input]) -> &[Listing];
}

/// Something that whoever runs Terraform chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Workspace,
    Variable(String),
}

/// The values that the code lists for an input.
#[derive(Debug)]
pub(crate) struct Listing {
    pub(crate) input: Input,
    /// Sorted, and not empty.
    pub(crate) values: Vec<String>,
    /// Whether Terraform fails for every other value. It does not if a `lookup` has a default.
    pub(crate) is_exhaustive: bool,
}

impl Input {
    /// The part of an environment's name that says that this is `value`: `stage=prod`.
    pub(crate) fn label(&self, value: &str) -> String {
        match self {
            Self::Workspace => format!("workspace={value}"),
            Self::Variable(name) => format!("{name}={value}"),
        }
    }

    /// Gives this input a `value` in `run`. If it `is_traced`, that has [`Marks::TRACED`].
    pub(crate) fn set(
        &self,
        project: &Project<'_>,
        run: &mut RunSpec,
        value: &str,
        is_traced: bool,
    ) {
        let Self::Variable(name) = self else {
            (run.workspace, run.is_workspace_traced) = (Some(value.to_owned()), is_traced);
            return;
        };
        let header = run.module(project).variable(name).map(Declaration::header);
        let marks = if is_traced {
            Marks::TRACED
        } else {
            Marks::NONE
        };
        let value = Value::from(value).computed_at(header.unwrap_or_default(), []);
        let values = Members::from([(name.as_str().into(), value.marked(marks))]);
        (run.var_sources).push(VarSource::Values(Inputs::Object(Value::object(values))));
    }
}

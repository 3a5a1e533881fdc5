//! What the evaluator is given: roots with their inputs, and a way to reach other files.

use std::path::Path;
use std::sync::Arc;

use akslint_model::{self as model, Location, SourceFile};

use crate::syntax::File;
use crate::{Argument, Declaration, Eval, Evaluator, FileRead, InstanceId, Module, Value};

/// Everything outside the language: modules, files and providers.
pub trait EvalHost {
    /// The module that a call names, or why it cannot be read.
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, model::Unknown>;

    /// The file at an absolute path.
    fn read_file(&self, path: &Path) -> FileRead;

    /// Every file below `folder`, relative to it and sorted; `None` if it is out of reach.
    fn list_files(&self, folder: &Path) -> Option<Vec<String>>;

    /// What a reference to an attribute of a resource gives, where the provider's part in that is
    /// known. `configured` is what the block itself says.
    fn provide<'w>(
        &'w self,
        _evaluator: &Evaluator<'w>,
        _instance: InstanceId,
        _name: &str,
        _configured: Option<&Value>,
    ) -> Option<Value> {
        None
    }

    /// What [`Evaluator::argument`] gives, where something else knows better than the block.
    fn amend<'w>(
        &'w self,
        _evaluator: &Evaluator<'w>,
        _instance: InstanceId,
        _name: &str,
        written: Option<Argument>,
    ) -> Option<Argument> {
        written
    }
}

/// The host of constant expressions, such as those in a var file. It has no modules and no files.
#[derive(Debug)]
pub struct ConstantsOnly;

impl EvalHost for ConstantsOnly {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, model::Unknown> {
        Err(model::Unknown::new(
            "a constant cannot call a module",
            call.location.clone(),
        ))
    }

    fn read_file(&self, _: &Path) -> FileRead {
        FileRead::OutOfReach("a constant cannot read a file".to_owned())
    }

    fn list_files(&self, _: &Path) -> Option<Vec<String>> {
        None
    }
}

/// A `module` block whose source is to be found.
#[derive(Debug)]
pub struct ModuleCall<'a> {
    /// The module that holds the block.
    pub caller: &'a Module,
    /// The block.
    pub declaration: &'a Declaration,
    /// The folder that Terraform runs in.
    pub root: &'a Path,
    /// The names of the calls from the root to here, joined by dots, as `terraform init` keys them.
    pub key: &'a str,
    /// The `source` argument.
    pub source: &'a str,
    /// The `version` argument.
    pub version: Option<&'a str>,
    /// The block's header.
    pub location: Location,
}

/// A root module with one set of inputs.
#[derive(Clone, Debug)]
pub struct Root<'w> {
    /// The module.
    pub module: &'w Module,
    /// The folder that Terraform runs in.
    pub directory: &'w Path,
    /// A folder whose files are copied over those of `directory` first, as Terragrunt does.
    pub overlay: Option<&'w Path>,
    /// `terraform.workspace`, if one was chosen.
    pub workspace: Option<&'w str>,
    /// The sources of its variables, weakest first.
    pub inputs: Vec<Inputs<'w>>,
}

/// One source of a root's variables.
#[derive(Clone, Debug)]
pub enum Inputs<'w> {
    /// A var file.
    File(&'w File),
    /// A variable's name and text, from a flag or the environment.
    Text(&'w str, &'w Arc<SourceFile>),
    /// The members of an object. An unknown one may set any variable.
    Object(Value),
    /// Like [`Self::Object`], but handed over as `TF_VAR_*` text. A null stays null.
    Exported(Value),
}

/// The names and functions of another language that shares Terraform's expressions.
pub trait Names {
    /// The folder that relative paths start from.
    fn directory(&self) -> &Path;

    /// Resolves the reference at `location` that starts with `root` and goes on with `members`.
    /// Gives a value, and how many of `members` led to it.
    fn reference(&self, root: &str, members: &[&str], location: &Location) -> Eval<(Value, usize)>;

    /// The result of a function of this language; `None` leaves the call to Terraform's own.
    fn call(&self, name: &str, arguments: &[Value], location: &Location) -> Option<Eval>;
}

//! What the caller gives the evaluator: root modules, their variables, and access to files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use akslint_model::{self as model, Location, SourceFile};

use crate::syntax::File;
use crate::{Argument, Declaration, Eval, Evaluator, FileRead, InstanceId, Module, Text, Value};

/// The evaluator's access to everything outside the language: child modules, files, and the
/// behaviour of providers.
pub trait EvalHost {
    /// Loads the module that a `module` block calls, or says why it cannot be read.
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, model::Unknown>;

    /// Lets the host add help to `cause`, which says that an output of `module` is in no file that
    /// could be read. `call` is the block that calls it.
    fn missing_output(
        &self,
        _call: &Declaration,
        _module: &Module,
        cause: model::Unknown,
    ) -> model::Unknown {
        cause
    }

    /// Reads the file at the absolute `path`, for a function such as `file`.
    fn read_file(&self, path: &Path) -> FileRead;

    /// Lists every file below `folder`, sorted and relative to it, for `fileset`. Returns `None` if
    /// the folder may not or cannot be read.
    fn list_files(&self, folder: &Path) -> Option<Vec<String>>;

    /// Supplies the value of a reference to the attribute `name` of a resource, or to an output of
    /// a module that could not be read. For example, a host may know that `terraform_data.x.output`
    /// is that block's `input`, or may take the value from a plan.
    ///
    /// `configured` is the value that the block sets for `name`, if any. Returning `None` leaves
    /// the result as `configured`, or as an unknown if the block does not set it.
    fn provider_attribute<'w>(
        &'w self,
        _evaluator: &Evaluator<'w>,
        _instance: InstanceId,
        _name: &str,
        _configured: Option<&Value>,
    ) -> Option<Value> {
        None
    }

    /// Lets the host override the result of [`Evaluator::argument`], for example with the value
    /// from a plan. `written` is what the block itself sets.
    fn override_argument<'w>(
        &'w self,
        _evaluator: &Evaluator<'w>,
        _instance: InstanceId,
        _name: &str,
        written: Option<Argument>,
    ) -> Option<Argument> {
        written
    }

    /// As [`Self::override_argument`], for [`Evaluator::arguments`].
    fn override_arguments<'w>(
        &'w self,
        _evaluator: &Evaluator<'w>,
        _instance: InstanceId,
        written: BTreeMap<Text, Argument>,
    ) -> BTreeMap<Text, Argument> {
        written
    }

    /// Shows the host an `operation` that is about to be applied. It `is_guarded` if its failure
    /// would not be an error, as inside `try`.
    fn observe(&self, _operation: Operation<'_>, _is_guarded: bool) {}

    /// Whether the evaluator must record how each unknown is computed, which
    /// [`Evaluator::fingerprint`] needs in order to tell them apart.
    fn compares_unknowns(&self) -> bool {
        false
    }

    /// Whether a change of `argument` may change the unknown attributes or outputs of `block`. A
    /// resource's `id` may depend on its `name`, and not on its `tags`.
    fn identifies(&self, _block: &Declaration, _argument: &str) -> bool {
        true
    }
}

/// An operation that may show which values the code expects. See [`EvalHost::observe`].
#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    /// `collection[key]`, in that order.
    Index(&'a Value, &'a Value),
    /// `==` or `!=`.
    Comparison(&'a Value, &'a Value),
    /// A built-in function, with its arguments.
    Call(&'a str, &'a [Value]),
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

/// A `module` block, as passed to [`EvalHost::module`] to have its source resolved.
#[derive(Debug)]
pub struct ModuleCall<'a> {
    /// The module that holds the block.
    pub caller: &'a Module,
    /// The block.
    pub declaration: &'a Declaration,
    /// The folder that Terraform runs in.
    pub root: &'a Path,
    /// The [`Root::overlay`] of that folder.
    pub overlay: Option<&'a Path>,
    /// The labels of the `module` blocks from the root to this one, joined by dots, as in
    /// `platform.aks`. This is the `Key` in `.terraform/modules/modules.json`.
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
    /// `terraform.workspace`.
    pub workspace: Workspace<'w>,
    /// The cause, if it is unknown whether the root is applied at all.
    pub uncertain: Option<Arc<model::Unknown>>,
    /// The sources of its variables. Later ones override earlier ones.
    pub inputs: Vec<Inputs<'w>>,
}

/// The value of `terraform.workspace`.
#[derive(Clone, Copy, Debug)]
pub enum Workspace<'w> {
    /// The user asked for it.
    Chosen(&'w str),
    /// There may be others, so what depends on it gets [`Marks::WORKSPACE`](crate::Marks::WORKSPACE).
    Assumed(&'w str),
    /// What depends on it gets [`Marks::TRACED`](crate::Marks::TRACED).
    Traced(&'w str),
}

impl<'w> Workspace<'w> {
    /// The workspace that Terraform starts in.
    pub const DEFAULT: Self = Self::Assumed("default");

    /// Its name.
    pub fn name(self) -> &'w str {
        let (Self::Chosen(name) | Self::Assumed(name) | Self::Traced(name)) = self;
        name
    }
}

/// One source of a root's variables.
#[derive(Clone, Debug)]
pub enum Inputs<'w> {
    /// A var file.
    File(&'w File),
    /// A variable's name and unparsed value, from `--var name=value` or `TF_VAR_name`.
    Text(&'w str, &'w Arc<SourceFile>),
    /// An object with one attribute for each variable. If the object itself is unknown, so is every
    /// variable that no later source sets.
    Object(Value),
    /// Like [`Self::Object`], but each value is passed as the text of a `TF_VAR_*` variable, as
    /// Terragrunt passes `inputs`. So a map given to a variable with no `type` arrives as a JSON
    /// string. A null stays null.
    Exported(Value),
}

/// Resolves the references and functions of another HCL-based language, such as Terragrunt's. See
/// [`Evaluator::evaluate_with`].
pub trait ExternalScope {
    /// The folder that relative paths start from.
    fn directory(&self) -> &Path;

    /// Resolves the reference at `location`. For `dependency.hub.outputs.id`, `root` is
    /// `dependency` and `members` is `["hub", "outputs", "id"]`.
    ///
    /// Returns a value and the number of `members` that were used to reach it. The evaluator
    /// applies the remaining ones to that value.
    fn reference(&self, root: &str, members: &[&str], location: &Location) -> Eval<(Value, usize)>;

    /// Calls a function of this language. Returning `None` falls back to Terraform's function of
    /// that name.
    fn call(&self, name: &str, arguments: &[Value], location: &Location) -> Option<Eval>;
}

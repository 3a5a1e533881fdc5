//! What functions and conversions may ask of the evaluator.

use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::{Eval, InstanceId, Members, Value};

/// The evaluator, as seen from the call of one function or the conversion of one value.
pub(crate) trait CallContext {
    /// The expression being evaluated: the place of any value or unknown that is made here.
    fn location(&self) -> Location;

    /// Counts work against the run's budget. Call it before work that is not linear in the inputs.
    fn spend(&self, steps: usize) -> Eval<()>;

    /// An attribute of a resource or nested block, or an output of a module.
    fn attribute(&self, instance: InstanceId, name: &str) -> Eval;

    /// The instance as an object; unknown if only its provider knows all its attributes.
    fn instance_to_object(&self, instance: InstanceId) -> Eval;

    /// The file at `path`, which is relative to the root module.
    fn read_file(&self, path: &str) -> FileRead;

    /// Every file below `folder`, relative to it and sorted; `None` if it is out of reach.
    fn list_files(&self, folder: &str) -> Option<Vec<String>>;

    /// The absolute form of `path`, which is relative to the root module.
    fn absolute_path(&self, path: &str) -> String;

    /// Renders the text of `template` with only `variables` in scope.
    fn render_template(&self, template: &Arc<SourceFile>, variables: &Members) -> Eval<Value>;
}

/// The outcome of reading a file for a function.
#[derive(Clone, Debug)]
pub enum FileRead {
    /// Its text.
    Text(Arc<SourceFile>),
    /// It exists, but is not UTF-8.
    Binary(Arc<[u8]>),
    /// There is no such file.
    Missing,
    /// It lies outside the repository or cannot be read, for this reason.
    OutOfReach(String),
}

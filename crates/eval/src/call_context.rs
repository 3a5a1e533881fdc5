//! What functions and conversions may ask of the evaluator.

use std::sync::Arc;

use akslint_model::{Location, SourceFile};

use crate::{Eval, InstanceId, Members, Value};

/// The evaluator, as seen from the call of one function or the conversion of one value.
pub(crate) trait CallContext {
    /// The location of the expression being evaluated. New values and unknowns are located here.
    fn location(&self) -> Location;

    /// Counts `steps` towards [`Limit::Steps`](crate::Limit::Steps). Call it before any work that
    /// is more than linear in the size of the inputs.
    fn spend(&self, steps: usize) -> Eval<()>;

    /// An attribute of a resource or nested block, or an output of a module.
    fn attribute(&self, instance: InstanceId, name: &str) -> Eval;

    /// Evaluates every output of a module instance into an object. For a resource the result is
    /// unknown, because only its provider knows the full list of its attributes.
    fn instance_to_object(&self, instance: InstanceId) -> Eval;

    /// The file at `path`, which is relative to the root module.
    fn read_file(&self, path: &str) -> FileRead;

    /// Every file below `folder`, sorted and relative to it; `None` if the folder may not or cannot
    /// be read.
    fn list_files(&self, folder: &str) -> Option<Vec<String>>;

    /// The absolute form of `path`, which is relative to the root module.
    fn absolute_path(&self, path: &str) -> String;

    /// Renders the text of `template` with only `variables` in scope.
    fn render_template(&self, template: &Arc<SourceFile>, variables: &Members) -> Eval<Value>;
}

/// The outcome of reading a file for a function.
#[derive(Clone, Debug)]
pub enum FileRead {
    /// The file exists and is UTF-8.
    Text(Arc<SourceFile>),
    /// The file exists, but is not UTF-8.
    Binary(Arc<[u8]>),
    /// There is no such file.
    Missing,
    /// The file is outside the repository or cannot be read. The string says why, and becomes the
    /// reason of the unknown that the function returns.
    OutOfReach(String),
}

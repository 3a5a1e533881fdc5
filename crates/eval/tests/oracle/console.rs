//! Evaluates expressions in the module of `fixtures/oracle`, as `terraform console` would.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_eval::{
    Eval, EvalHost, Evaluator, FileRead, Module, ModuleCall, Root, STACK_SIZE, syntax,
};
use akslint_model::{FileKind, SourceFile, Unknown, paths};
use walkdir::WalkDir;

/// Declarations whose values are unknown, for the tests to refer to.
const UNKNOWNS: &str = r#"
    variable "unknown" {}
    variable "text" { type = string }
    resource "subnet" "a" { name = "nodes" }
    resource "subnet" "b" {}
"#;

pub(crate) fn folder() -> PathBuf {
    paths::resolve(
        Path::new(env!("CARGO_MANIFEST_DIR")),
        "../../fixtures/oracle",
    )
}

pub(crate) fn source(text: &str) -> Arc<SourceFile> {
    SourceFile::new("expression", FileKind::Configuration, format!("{text}\n"))
}

pub(crate) struct Console(Module);

impl Console {
    /// Runs `work` with a console, on a stack that is large enough for it.
    pub(crate) fn run(work: impl FnOnce(&Self) + Send) {
        let main = fs::read_to_string(folder().join("main.tf")).unwrap() + UNKNOWNS;
        let main = syntax::parse_file(SourceFile::new("main.tf", FileKind::Configuration, main));
        let console = Self(Module::new(folder(), vec![Arc::new(main.unwrap())], true));
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
            thread.spawn_scoped(scope, || work(&console)).unwrap();
        });
    }

    pub(crate) fn evaluate(&self, expression: &str) -> Eval {
        let evaluator = Evaluator::new(self);
        let root = evaluator.add_root(Root {
            module: &self.0,
            directory: self.0.directory(),
            overlay: None,
            uncertain: None,
            workspace: akslint_eval::Workspace::DEFAULT,
            inputs: Vec::new(),
        });
        let source = source(expression);
        let parsed = syntax::parse_expression(&source);
        let parsed = parsed.unwrap_or_else(|error| panic!("{expression}: {error:?}"));
        evaluator.evaluate_strictly(root, &source, &parsed)
    }
}

impl EvalHost for Console {
    fn module(&self, call: &ModuleCall<'_>) -> Result<&Module, Unknown> {
        Err(Unknown::new("there are no modules", call.location.clone()))
    }

    fn read_file(&self, path: &Path) -> FileRead {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match fs::read(path).map(String::from_utf8) {
            Ok(Ok(text)) => FileRead::Text(SourceFile::new(name, FileKind::Values, text)),
            Ok(Err(binary)) => FileRead::Binary(binary.into_bytes().into()),
            Err(_) => FileRead::Missing,
        }
    }

    fn list_files(&self, folder: &Path) -> Option<Vec<String>> {
        let entries = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|file| {
                file.path()
                    .strip_prefix(folder)
                    .ok()
                    .map(paths::with_slashes)
            })
            .collect()
    }
}

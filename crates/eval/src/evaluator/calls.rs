//! Function calls, `try` and `can`, and the evaluator as functions see it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_model::{Location, SourceFile, paths};

use super::Evaluator;
use super::scope::{Context, Doubt, Scope};
use crate::call_context::CallContext;
use crate::syntax::{self, Call, Expr, Span};
use crate::{
    Eval, Fault, FileRead, InstanceId, Kind, Marks, Members, Shape, Type, Value, functions, value,
};

impl<'w> Evaluator<'w> {
    pub(super) fn call(&self, call: &Call, span: Span, scope: Scope<'_>) -> Eval {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            ("try", options) if !call.expands_last => return self.first_valid(options, scope),
            ("can", [only]) => return self.is_valid(only, span, scope),
            ("can", _) => return Err(Fault::invalid("`can` takes one argument")),
            ("convert", [given, ty]) => {
                let (given, ty) = (self.evaluate(given, scope)?, self.type_of(scope.file, ty)?);
                return value::convert(&given, &ty, &self.context(scope, span));
            }
            _ => {}
        }
        let mut arguments = self.evaluate_all(&call.arguments, scope)?;
        if let Some(last) = arguments.pop_if(|_| call.expands_last) {
            if let Kind::Unknown(unknown) = last.kind() {
                return Ok(unknown.derive(Type::Any, Shape::Anything));
            }
            let members = last.as_sequence();
            let members = members.ok_or_else(|| Fault::invalid("only a list can be expanded"))?;
            self.spend(members.len())?;
            arguments.extend(last.taken_members());
        }
        if let Context::Foreign(names) = scope.context
            && let Some(result) = names.call(name, &arguments, &scope.locate(span))
        {
            return result;
        }
        functions::call(name, &arguments, &self.context(scope, span))
    }

    fn first_valid(&self, options: &[Expr], scope: Scope<'_>) -> Eval {
        let mut marks = Marks::NONE;
        for option in options {
            let doubt = Doubt::default();
            match (
                self.evaluate(option, scope.catching(&doubt)),
                doubt.about.get(),
            ) {
                (Err(Fault::Invalid(_)), _) => marks = marks | doubt.marks.get(),
                (Ok(_), Some(doubt)) => return Ok(doubt.derive(Type::Any, Shape::Anything)),
                (result, _) => return Ok(result?.marked(marks)),
            }
        }
        Err(Fault::invalid("every argument of `try` fails"))
    }

    fn is_valid(&self, expr: &Expr, span: Span, scope: Scope<'_>) -> Eval {
        let doubt = Doubt::default();
        let (verdict, marks) = match (
            self.evaluate(expr, scope.catching(&doubt)),
            doubt.about.get(),
        ) {
            (Err(Fault::Invalid(_)), _) => (false, doubt.marks.get()),
            (Ok(_), Some(doubt)) => return Ok(doubt.derive(Type::Bool, Shape::NotNull)),
            (result, _) => (true, result?.unmarked(Marks::SENSITIVE).marks()),
        };
        let verdict = Value::from(verdict).computed_at(scope.locate(span), []);
        Ok(verdict.marked(marks))
    }

    pub(super) fn context<'h>(&'h self, scope: Scope<'h>, span: Span) -> CallSite<'h, 'w> {
        CallSite {
            evaluator: self,
            scope,
            span,
        }
    }
}

/// The evaluator at one expression.
pub(super) struct CallSite<'h, 'w> {
    evaluator: &'h Evaluator<'w>,
    scope: Scope<'h>,
    span: Span,
}

impl CallSite<'_, '_> {
    fn resolve(&self, path: &str) -> PathBuf {
        let root = |owner| self.evaluator.root_of(owner).ok();
        let directory = match self.scope.context {
            Context::Module(owner) => root(owner).map(|root| root.directory),
            Context::Foreign(names) => Some(names.directory()),
            Context::Constant => None,
        };
        paths::resolve(directory.unwrap_or(Path::new("")), path)
    }

    /// The path in the root's overlay that is copied to `path`.
    fn overlaid(&self, path: &Path) -> Option<PathBuf> {
        let Context::Module(owner) = self.scope.context else {
            return None;
        };
        let root = self.evaluator.root_of(owner).ok()?;
        Some(root.overlay?.join(path.strip_prefix(root.directory).ok()?))
    }
}

impl CallContext for CallSite<'_, '_> {
    fn location(&self) -> Location {
        self.scope.locate(self.span)
    }

    fn spend(&self, steps: usize) -> Eval<()> {
        self.evaluator.spend(steps)
    }

    fn attribute(&self, instance: InstanceId, name: &str) -> Eval {
        self.evaluator.attribute(instance, name)
    }

    fn open(&self, instance: InstanceId) -> Eval {
        self.evaluator.open(instance)
    }

    fn read_file(&self, path: &str) -> FileRead {
        let (host, path) = (self.evaluator.host, self.resolve(path));
        match self.overlaid(&path).map(|it| host.read_file(&it)) {
            None | Some(FileRead::Missing) => host.read_file(&path),
            Some(read) => read,
        }
    }

    fn list_files(&self, folder: &str) -> Option<Vec<String>> {
        let (host, folder) = (self.evaluator.host, self.resolve(folder));
        let mut files = host.list_files(&folder)?;
        if let Some(overlay) = self.overlaid(&folder) {
            files.extend(host.list_files(&overlay)?);
            files.sort_unstable();
            files.dedup();
        }
        Some(files)
    }

    fn absolute(&self, path: &str) -> String {
        paths::with_slashes(&self.resolve(path))
    }

    fn render(&self, template: &Arc<SourceFile>, variables: &Members) -> Eval {
        self.spend(template.text().len() / Value::BYTES_PER_WEIGHT)?;
        let expr =
            syntax::parse_template(template).map_err(|error| Fault::invalid(error.message))?;
        let fixed: Vec<_> = variables.clone().into_iter().collect();
        let scope = Scope {
            file: template,
            fixed: &fixed,
            innermost: None,
            is_closed: true,
            ..self.scope
        };
        self.evaluator.evaluate(&expr, scope)
    }
}

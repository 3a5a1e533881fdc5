//! Function calls. `try`, `can` and `convert` are handled here, because they need their arguments
//! unevaluated.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use akslint_model::sort::StableSort;
use akslint_model::{Location, SourceFile, paths};

use super::Evaluator;
use super::narrowing::Bounds;
use super::scope::{Namespace, Scope, TryState};
use crate::call_context::CallContext;
use crate::syntax::{self, Call, Expr, Span};
use crate::{
    Eval, Fault, FileRead, InstanceId, Kind, Marks, Members, Operation, Shape, Type, Value,
    functions, value,
};

impl<'w> Evaluator<'w> {
    pub(super) fn call(&self, call: &Call, span: Span, scope: Scope<'_>) -> Eval {
        let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
        match (name, &*call.arguments) {
            ("try", arguments) if !call.expands_last => return self.call_try(arguments, scope),
            ("can", [only]) => return self.call_can(only, span, scope),
            ("can", _) => return Err(Fault::invalid("`can` takes one argument")),
            ("convert", [given, ty]) => {
                let (given, ty) = (self.evaluate(given, scope)?, self.type_of(scope.file, ty)?);
                return value::convert(&given, &ty, &self.call_site(scope, span));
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
        if let Namespace::External(names) = scope.namespace
            && let Some(result) = names.call(name, &arguments, &scope.locate(span))
        {
            return result;
        }
        self.observe(Operation::Call(name, &arguments), scope);
        let site = self.call_site(scope, span);
        self.narrowed(&arguments, Bounds::of_function(name), scope, &|arguments| {
            functions::call(name, arguments, &site)
        })
    }

    /// `try(…)`: the first argument that does not fail. If it is not certain whether an argument
    /// fails, as with `var.unknown.name`, the result is unknown.
    fn call_try(&self, arguments: &[Expr], scope: Scope<'_>) -> Eval {
        let mut marks = Marks::NONE;
        for argument in arguments {
            let try_state = TryState::default();
            match (
                self.evaluate(argument, scope.inside_try(&try_state)),
                try_state.may_fail_on.get(),
            ) {
                (Err(Fault::Invalid(_)), _) => marks = marks | try_state.failure_marks.get(),
                (Ok(_), Some(unknown)) => return Ok(unknown.derive(Type::Any, Shape::Anything)),
                (result, _) => return Ok(result?.marked(marks)),
            }
        }
        Err(Fault::invalid("every argument of `try` fails"))
    }

    /// `can(…)`: whether `expr` evaluates without an error, or unknown if that is not certain.
    fn call_can(&self, expr: &Expr, span: Span, scope: Scope<'_>) -> Eval {
        let try_state = TryState::default();
        let (succeeded, marks) = match (
            self.evaluate(expr, scope.inside_try(&try_state)),
            try_state.may_fail_on.get(),
        ) {
            (Err(Fault::Invalid(_)), _) => (false, try_state.failure_marks.get()),
            (Ok(_), Some(unknown)) => return Ok(unknown.derive(Type::Bool, Shape::NotNull)),
            (result, _) => (true, result?.unmarked(Marks::SENSITIVE).marks()),
        };
        let succeeded = Value::from(succeeded).computed_at(scope.locate(span), []);
        Ok(succeeded.marked(marks))
    }

    pub(super) fn call_site<'h>(&'h self, scope: Scope<'h>, span: Span) -> CallSite<'h, 'w> {
        CallSite {
            evaluator: self,
            scope,
            span,
        }
    }
}

/// The [`CallContext`] of the expression at `span`.
pub(super) struct CallSite<'h, 'w> {
    evaluator: &'h Evaluator<'w>,
    scope: Scope<'h>,
    span: Span,
}

impl CallSite<'_, '_> {
    fn resolve(&self, path: &str) -> PathBuf {
        let root = |owner| self.evaluator.root_of(owner).ok();
        let directory = match self.scope.namespace {
            Namespace::Module(owner) => root(owner).map(|root| root.directory),
            Namespace::External(names) => Some(names.directory()),
            Namespace::Constant => None,
        };
        paths::resolve(directory.unwrap_or(Path::new("")), path)
    }

    /// The file in [`Root::overlay`](crate::Root::overlay) that would be copied over `path`.
    fn path_in_overlay(&self, path: &Path) -> Option<PathBuf> {
        let Namespace::Module(owner) = self.scope.namespace else {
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

    fn instance_to_object(&self, instance: InstanceId) -> Eval {
        self.evaluator.instance_to_object(instance)
    }

    fn read_file(&self, path: &str) -> FileRead {
        let (host, path) = (self.evaluator.host, self.resolve(path));
        match self
            .path_in_overlay(&path)
            .map(|overlay| host.read_file(&overlay))
        {
            None | Some(FileRead::Missing) => host.read_file(&path),
            Some(read) => read,
        }
    }

    fn list_files(&self, folder: &str) -> Option<Vec<String>> {
        let (host, folder) = (self.evaluator.host, self.resolve(folder));
        let mut files = host.list_files(&folder)?;
        if let Some(overlay) = self.path_in_overlay(&folder) {
            files.extend(host.list_files(&overlay)?);
            files.stable_sort();
            files.dedup();
        }
        Some(files)
    }

    fn absolute_path(&self, path: &str) -> String {
        paths::with_slashes(&self.resolve(path))
    }

    fn render_template(&self, template: &Arc<SourceFile>, variables: &Members) -> Eval {
        self.spend(template.text().len() / Value::BYTES_PER_WEIGHT)?;
        let expr =
            syntax::parse_template(template).map_err(|error| Fault::invalid(error.message))?;
        let bindings: Vec<_> = variables.clone().into_iter().collect();
        let scope = Scope {
            file: template,
            bindings: &bindings,
            innermost_for_variable: None,
            bindings_only: true,
            ..self.scope
        };
        self.evaluator.evaluate(&expr, scope)
    }
}

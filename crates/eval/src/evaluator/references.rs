//! `var.x`, `local.x`, `module.x`, resources and the other names of a module.

use akslint_model::{Location, paths};

use super::Evaluator;
use super::blocks::cycle_unknown;
use super::instance::{Definition, ModuleState};
use super::scope::{Namespace, Scope};
use crate::syntax::{ExprKind, Span, Step};
use crate::{Eval, Fault, InstanceId, Marks, Module, Root, Value, Workspace};

impl<'w> Evaluator<'w> {
    /// Resolves the start of a reference, and returns its value with the remaining steps. For
    /// `var.pools.system`, `root` is `var`; the result is the value of `var.pools` and `.system`.
    pub(super) fn reference<'e>(
        &self,
        root: &str,
        steps: &'e [Step],
        span: Span,
        scope: Scope<'_>,
    ) -> Eval<(Value, &'e [Step])> {
        let name = |index: usize| match steps.get(index)? {
            Step::Attribute(name) => Some(&**name),
            Step::Index(key) => match &key.kind {
                ExprKind::String(name) => Some(&**name),
                _ => None,
            },
            Step::Splat(_) => None,
        };
        let location = scope.locate(span);
        let owner = match scope.namespace {
            Namespace::Module(owner) if !scope.bindings_only => owner,
            Namespace::External(names) if !scope.bindings_only => {
                let members: Vec<_> = (0..steps.len()).map_while(name).collect();
                let (value, used) = names.reference(root, &members, &location)?;
                return Ok((value, steps.get(used..).unwrap_or_default()));
            }
            _ => return Err(Fault::invalid(format!("there is no `{root}` here"))),
        };
        let module = self.module_of(owner)?;
        let declared = |address: String| match module.by_address(&address) {
            Some(declaration) => Ok(self.expansion(owner, declaration)?.value.clone()),
            None => Ok(undeclared_unknown(&address, location.clone())),
        };
        let (value, used) = match (root, name(0), name(1)) {
            ("var", Some(name), _) => (self.variable(owner, name, &location), 1),
            ("local", Some(name), _) => (self.local(owner, name, &location), 1),
            ("path", Some(name), _) => (self.path(owner, name, &location), 1),
            ("terraform" | "tofu", Some("workspace"), _) => {
                (self.workspace_name(owner, &location), 1)
            }
            ("data" | "provider", Some(ty), Some(name)) => {
                (declared(format!("{root}.{ty}.{name}")), 2)
            }
            ("resource", Some(ty), Some(name)) => (declared(format!("{ty}.{name}")), 2),
            ("ephemeral", ..) => (
                Ok(Value::unknown(
                    "an ephemeral value is never stored",
                    location,
                )),
                0,
            ),
            (ty, Some(name), _) => (declared(format!("{ty}.{name}")), 1),
            (_, None, _) => (Ok(undeclared_unknown(root, location)), 0),
        };
        Ok((value?, &steps[used..]))
    }

    fn local(&self, owner: InstanceId, name: &str, location: &Location) -> Eval {
        let module = self.module_of(owner)?;
        let found = self
            .module_state(owner)?
            .locals
            .get(name, || match module.local(name) {
                Some((file, local)) => self.evaluate_in_module(owner, file, &local.value),
                None => Ok(undeclared_unknown(
                    &format!("local.{name}"),
                    location.clone(),
                )),
            })?;
        Ok(found.unwrap_or_else(|| cycle_unknown(&format!("local.{name}"), location.clone())))
    }

    fn path(&self, owner: InstanceId, name: &str, location: &Location) -> Eval {
        let root = self.root_of(owner)?.directory;
        let path = match name {
            "module" => paths::relative(root, self.module_of(owner)?.directory()),
            "root" => ".".to_owned(),
            "cwd" => paths::with_slashes(root),
            _ => {
                return Ok(undeclared_unknown(
                    &format!("path.{name}"),
                    location.clone(),
                ));
            }
        };
        Ok(Value::from(path).computed_at(location.clone(), []))
    }

    fn workspace_name(&self, owner: InstanceId, location: &Location) -> Eval {
        let name = match self.root_of(owner)?.workspace {
            Workspace::Chosen(name) => Value::from(name),
            Workspace::Assumed(name) => Value::from(name).marked(Marks::WORKSPACE),
            Workspace::Traced(name) => Value::from(name).marked(Marks::TRACED),
        };
        Ok(name.computed_at(location.clone(), []))
    }

    pub(super) fn module_state(&self, id: InstanceId) -> Eval<&ModuleState<'w>> {
        self.instance(id)
            .module_state
            .as_deref()
            .ok_or_else(no_module)
    }

    pub(super) fn module_of(&self, id: InstanceId) -> Eval<&'w Module> {
        self.module_state(id)?
            .module
            .clone()
            .map_err(|_| no_module())
    }

    pub(super) fn root_of(&self, id: InstanceId) -> Eval<&Root<'w>> {
        match &self.instance(self.instance(id).root).definition {
            Definition::Root(root) => Ok(root),
            _ => Err(no_module()),
        }
    }
}

fn no_module() -> Fault {
    Fault::invalid("this is not inside a module that could be read")
}

/// The value of a reference to `name`, which is not declared. It is an unknown and not an error,
/// because Terraform rejects such a reference before evaluation, where `try` cannot catch it.
pub(super) fn undeclared_unknown(name: &str, location: Location) -> Value {
    Value::unknown(
        format!("`{name}` is declared in no file that could be read"),
        location,
    )
}

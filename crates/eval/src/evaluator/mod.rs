//! Evaluates a configuration on demand, each value at most once.

mod blocks;
mod calls;
mod conditional;
mod constraint;
mod expansion;
mod expression;
mod instance;
mod loops;
mod memo;
mod narrowing;
mod partial_object;
mod references;
mod scope;
mod tracing;
mod traversal;
mod validation;
mod variables;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use akslint_model::{Location, SourceFile};
use elsa::FrozenVec;

pub use blocks::Argument;
pub use expansion::Expansion;
pub use instance::Instance;
use instance::{Definition, Repetition};
pub use memo::Memo;
use scope::{Namespace, Scope, TryState};

use crate::syntax::{Attribute, Expr, File};
use crate::{
    Declaration, Eval, EvalHost, ExternalScope, Fault, InstanceId, Limit, Operation, Root, Text,
    Value, functions, value,
};

/// Evaluates one run (a root module with one set of variables), and caches its instances and
/// values.
///
/// Most methods return a plain [`Value`]. An expression on which Terraform would fail gives an
/// unknown, with the error as its reason. Once a [`Limit`] is exceeded, every further expression
/// gives an unknown too, so check [`Self::exceeded_limit`] before trusting the results.
pub struct Evaluator<'w> {
    host: &'w dyn EvalHost,
    instances: FrozenVec<Box<Instance<'w>>>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    exceeded_limit: OnceCell<(Limit, Location)>,
    /// Caches [`EvalHost::compares_unknowns`].
    is_tracing: bool,
}

impl<'w> Evaluator<'w> {
    /// An evaluator with no root yet.
    pub fn new(host: &'w dyn EvalHost) -> Self {
        Self {
            host,
            instances: FrozenVec::new(),
            steps: Cell::new(0),
            depth: Cell::new(0),
            exceeded_limit: OnceCell::new(),
            is_tracing: host.compares_unknowns(),
        }
    }

    /// Adds a root module. Further roots are added when the first reads their outputs, as through
    /// `terraform_remote_state`.
    pub fn add_root(&self, root: Root<'w>) -> InstanceId {
        let id = InstanceId(self.instances.len());
        self.instances.push(Box::new(Instance::root(id, root)));
        id
    }

    /// The resource, nested block or module instance that `id` names.
    pub fn instance(&self, id: InstanceId) -> &Instance<'w> {
        &self.instances[id.0]
    }

    /// The instances of a resource or module call that the module instance `owner` declares.
    pub fn expand(&self, owner: InstanceId, declaration: &'w Declaration) -> Rc<Expansion> {
        self.expansion(owner, declaration).unwrap_or_else(|fault| {
            Rc::new(Expansion::failed(
                self.fault_to_unknown(fault, declaration.header()),
            ))
        })
    }

    /// The attribute or nested blocks called `name` in the block of `id`, after
    /// [`EvalHost::override_argument`]. Unlike [`Self::member`], it returns `None` if the block
    /// does not set `name`.
    pub fn argument(&self, id: InstanceId, name: &str) -> Option<Argument> {
        let written = self.argument_or_unknown(id, name);
        self.host.override_argument(self, id, name, written)
    }

    /// Every attribute and type of nested block in the block of `id`, after
    /// [`EvalHost::override_arguments`]. Meta-arguments such as `count` are left out.
    pub fn arguments(&self, id: InstanceId) -> BTreeMap<Text, Argument> {
        let names = self.instance(id).argument_names().into_iter();
        let written =
            names.filter_map(|name| Some((name.clone(), self.argument_or_unknown(id, &name)?)));
        self.host.override_arguments(self, id, written.collect())
    }

    fn argument_or_unknown(&self, id: InstanceId, name: &str) -> Option<Argument> {
        self.configured_argument(id, name).unwrap_or_else(|fault| {
            let location = self.instance(id).header();
            let value = self.fault_to_unknown(fault, location.clone());
            Some(Argument { value, location })
        })
    }

    /// Adds a resource instance at `address` that no block of the module instance `owner` declares,
    /// such as one that only a plan lists. `header` is the location to report for it. Returns
    /// `None` if that exceeds a [`Limit`].
    pub fn add_resource(
        &self,
        owner: InstanceId,
        declaration: &'w Declaration,
        address: &str,
        header: Location,
    ) -> Option<InstanceId> {
        let definition = Definition::Added(declaration, header.clone());
        let parent = self.instance(owner);
        let mut added = parent.child(owner, definition, format_args!(""), Repetition::default());
        address.clone_into(&mut added.address);
        let added = self.add_instance(added);
        added
            .map_err(|fault| self.fault_to_unknown(fault, header))
            .ok()
    }

    /// The value of the variable `name` of the module instance `owner`.
    pub fn input(&self, owner: InstanceId, name: &str) -> Value {
        let header = self.instance(owner).header();
        self.variable(owner, name, &header)
            .unwrap_or_else(|fault| self.fault_to_unknown(fault, header))
    }

    /// The value of a reference to `name` of the instance `id`: a resource's attribute or a
    /// module's output. An attribute that the block does not set is unknown, unless
    /// [`EvalHost::provider_attribute`] supplies it.
    pub fn member(&self, id: InstanceId, name: &str) -> Value {
        self.attribute(id, name)
            .unwrap_or_else(|fault| self.fault_to_unknown(fault, self.instance(id).header()))
    }

    /// Evaluates `expr`, from `file`, as if it were written in the module instance `owner`.
    pub fn evaluate_in(&self, owner: InstanceId, file: &Arc<SourceFile>, expr: &Expr) -> Value {
        self.evaluate_or_unknown(expr, Scope::new(file, Namespace::Module(owner)))
    }

    /// Evaluates `expr`, from `file`, with the references and functions of another language.
    pub fn evaluate_with(
        &self,
        names: &dyn ExternalScope,
        file: &Arc<SourceFile>,
        expr: &Expr,
    ) -> Value {
        self.evaluate_or_unknown(expr, Scope::new(file, Namespace::External(names)))
    }

    /// Evaluates a var file into an object with one attribute for each variable that it sets.
    pub fn evaluate_var_file(&self, file: &File) -> Value {
        let scope = Scope::new(&file.source, Namespace::Constant);
        let value = |setting: &Attribute| {
            (
                setting.name.clone(),
                self.evaluate_or_unknown(&setting.value, scope),
            )
        };
        Value::object(file.body.attributes.iter().map(value).collect())
    }

    /// Calls Terraform's built-in `function`, as if the call were written at `location`.
    pub fn call_function(&self, function: &str, arguments: &[Value], location: &Location) -> Value {
        let scope = Scope::new(location.file(), Namespace::Constant);
        functions::call(
            function,
            arguments,
            &self.call_site(scope, variables::span_of(location)),
        )
        .unwrap_or_else(|fault| self.fault_to_unknown(fault, location.clone()))
    }

    /// Like [`Self::evaluate_in`], but returns an error, and not an unknown, where
    /// `terraform console` would report one.
    pub fn evaluate_strictly(
        &self,
        owner: InstanceId,
        file: &Arc<SourceFile>,
        expr: &Expr,
    ) -> Eval {
        let try_state = TryState::default();
        let scope = Scope::new(file, Namespace::Module(owner));
        self.evaluate(expr, scope.inside_try(&try_state))
    }

    /// Whether `setting`, an attribute of the var file `file`, converts to the type of `variable`.
    pub fn accepts(&self, variable: &Declaration, file: &File, setting: &Attribute) -> bool {
        let try_state = TryState::default();
        let scope = Scope::new(&file.source, Namespace::Constant).inside_try(&try_state);
        let context = self.call_site(scope, setting.span);
        let converted = self.evaluate(&setting.value, scope).and_then(|given| {
            let constraint = self.constraint(variable)?;
            value::convert(&given, constraint, &context)
        });
        !matches!(converted, Err(Fault::Invalid(_)))
    }

    /// The evaluation steps spent so far, plus a fixed number of steps for each instance.
    pub fn steps_spent(&self) -> usize {
        self.steps.get() + self.instances.len() * Limit::INSTANCE_STEPS
    }

    /// The first [`Limit`] that was exceeded, and where; `None` if none was.
    pub fn exceeded_limit(&self) -> Option<&(Limit, Location)> {
        self.exceeded_limit.get()
    }

    fn evaluate_or_unknown(&self, expr: &Expr, scope: Scope<'_>) -> Value {
        self.evaluate(expr, scope)
            .unwrap_or_else(|fault| self.fault_to_unknown(fault, scope.locate(expr.span)))
    }

    fn observe(&self, operation: Operation<'_>, scope: Scope<'_>) {
        self.host.observe(operation, scope.try_state.is_some());
    }

    /// Turns `fault` into an unknown at `location`. A limit is also recorded for
    /// [`Self::exceeded_limit`].
    fn fault_to_unknown(&self, fault: Fault, location: Location) -> Value {
        match fault {
            Fault::Invalid(message) => {
                Value::unknown(format!("Terraform fails here: {message}"), location)
            }
            Fault::Limit(limit) => {
                self.exceeded_limit
                    .get_or_init(|| (limit, location.clone()));
                Value::unknown(format!("this passes {limit}"), location)
            }
        }
    }

    /// Counts `steps` towards [`Limit::Steps`]. Fails once that or any other limit has been
    /// exceeded.
    pub fn spend(&self, steps: usize) -> Eval<()> {
        if let Some((limit, _)) = self.exceeded_limit.get() {
            return Err((*limit).into());
        }
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > Limit::MAX_STEPS {
            return Err(Limit::Steps.into());
        }
        Ok(())
    }

    fn add_instance(&self, instance: Instance<'w>) -> Eval<InstanceId> {
        let id = InstanceId(self.instances.len());
        if id.0 > Limit::MAX_INSTANCES {
            return Err(Limit::Instances.into());
        }

        self.spend(instance.address.len() / Value::BYTES_PER_WEIGHT)?;
        self.instances.push(Box::new(instance));
        Ok(id)
    }
}

impl fmt::Debug for Evaluator<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluator")
            .field("instances", &self.instances.len())
            .field("steps", &self.steps.get())
            .finish_non_exhaustive()
    }
}

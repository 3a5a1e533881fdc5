//! What every call has in common: checking arguments, and passing on unknowns, marks and origins.

use std::iter;
use std::sync::Arc;

use super::Call;
use crate::call_context::CallContext;
use crate::value::{check_weight, convert};
use crate::{Eval, Fault, Kind, Limit, Marks, Shape, Type, Value};

/// The types that signatures are written in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SpecType {
    Any,
    Bool,
    Number,
    String,
    Bools,
    Strings,
    List,
    Set,
}

impl SpecType {
    fn ty(self) -> Type {
        match self {
            Self::Any => Type::Any,
            Self::Bool => Type::Bool,
            Self::Number => Type::Number,
            Self::String => Type::String,
            Self::Bools => Type::List(Arc::new(Type::Bool)),
            Self::Strings => Type::List(Arc::new(Type::String)),
            Self::List => Type::List(Arc::new(Type::Any)),
            Self::Set => Type::Set(Arc::new(Type::Any)),
        }
    }
}

/// How far into an argument something reaches.
#[derive(Clone, Copy)]
enum Depth {
    Nothing,
    Outermost,
    Everything,
}

/// A parameter or a result.
#[derive(Clone, Copy)]
pub(super) struct ValueSpec {
    spec_type: SpecType,
    nullable: bool,
    instance_as_object: bool,
    /// How much must be known for the function to run.
    must_be_known: Depth,
    /// Whose marks go to the result.
    inherited_marks: Depth,
}

pub(super) const ANY: ValueSpec = ValueSpec::of(SpecType::Any);
pub(super) const BOOL: ValueSpec = ValueSpec::of(SpecType::Bool);
pub(super) const NUMBER: ValueSpec = ValueSpec::of(SpecType::Number);
pub(super) const STRING: ValueSpec = ValueSpec::of(SpecType::String);
pub(super) const BOOLS: ValueSpec = ValueSpec::of(SpecType::Bools);
pub(super) const STRINGS: ValueSpec = ValueSpec::of(SpecType::Strings);
pub(super) const LIST: ValueSpec = ValueSpec::of(SpecType::List);
pub(super) const SET: ValueSpec = ValueSpec::of(SpecType::Set);

impl ValueSpec {
    const fn of(spec_type: SpecType) -> Self {
        Self {
            spec_type,
            nullable: false,
            instance_as_object: false,
            must_be_known: Depth::Everything,
            inherited_marks: Depth::Everything,
        }
    }

    /// It may be null.
    pub(super) const fn nullable(mut self) -> Self {
        self.nullable = true;
        self
    }

    /// Its members may be unknown.
    pub(super) const fn allow_unknown_members(mut self) -> Self {
        self.must_be_known = Depth::Outermost;
        self
    }

    /// It may itself be unknown.
    pub(super) const fn allow_unknown(mut self) -> Self {
        self.must_be_known = Depth::Nothing;
        self
    }

    /// Its members are only moved about: they may be unknown, and keep their marks to themselves.
    pub(super) const fn shallow(mut self) -> Self {
        self.inherited_marks = Depth::Outermost;
        self.allow_unknown_members()
    }

    /// It may be unknown, and the function sees to its marks.
    pub(super) const fn allow_unknown_and_marked(mut self) -> Self {
        self.inherited_marks = Depth::Nothing;
        self.allow_unknown()
    }

    /// An instance is replaced by the object that it stands for.
    pub(super) const fn instance_as_object(mut self) -> Self {
        self.instance_as_object = true;
        self
    }

    fn convert_argument(self, argument: &Value, context: &dyn CallContext) -> Eval {
        if argument.is_null() && !self.nullable {
            return Err(Fault::invalid("it must not be null"));
        }
        match argument.as_instance() {
            Some(instance) if self.instance_as_object => {
                Ok(argument.recast(context.instance_to_object(instance)?))
            }
            _ => convert(argument, &self.spec_type.ty(), context),
        }
    }

    fn is_blocked_by(self, argument: &Value) -> bool {
        match self.must_be_known {
            Depth::Nothing => false,
            Depth::Outermost => argument.as_unknown().is_some(),
            Depth::Everything => !argument.is_wholly_known(),
        }
    }

    fn marks_of(self, argument: &Value) -> Marks {
        match self.inherited_marks {
            Depth::Nothing => Marks::NONE,
            Depth::Outermost => argument.marks(),
            Depth::Everything => argument.deep_marks(),
        }
    }

    /// The work of reading `argument`: a function that needs all of it walks all of it.
    fn cost_of(self, argument: &Value) -> usize {
        match self.must_be_known {
            Depth::Everything => argument.weight(),
            _ => 1,
        }
    }
}

/// A built-in function.
pub(super) struct Function {
    pub(super) name: &'static str,
    parameters: &'static [ValueSpec],
    variadic: Option<ValueSpec>,
    result: ValueSpec,
    run: fn(&Call<'_>) -> Eval,
}

/// A row of a family's table. `run` gets arguments that meet `parameters`.
pub(super) const fn function(
    name: &'static str,
    parameters: &'static [ValueSpec],
    result: ValueSpec,
    run: fn(&Call<'_>) -> Eval,
) -> Function {
    Function {
        name,
        parameters,
        variadic: None,
        result,
        run,
    }
}

impl Function {
    /// It takes any number of further arguments.
    pub(super) const fn variadic(mut self, variadic: ValueSpec) -> Self {
        self.variadic = Some(variadic);
        self
    }

    pub(super) fn apply(&self, arguments: &[Value], context: &dyn CallContext) -> Eval {
        let arguments = self.convert_arguments(arguments, context)?;
        let pairs = || self.parameter_specs().zip(&arguments);
        context.spend(pairs().map(|(spec, argument)| spec.cost_of(argument)).sum())?;
        let result = match pairs().find(|(spec, argument)| spec.is_blocked_by(argument)) {
            Some((_, blocker)) => {
                let shape = if self.result.nullable {
                    Shape::Anything
                } else {
                    Shape::NotNull
                };
                blocker
                    .blocking_unknown(context)
                    .derive(self.result.spec_type.ty(), shape)
            }
            None => (self.run)(&Call::new(&arguments, context))?,
        };
        check_weight(result.weight())?;
        // Text that is fresh takes memory, and a fresh set has been sorted.
        match (result.location(), result.kind()) {
            (None, Kind::String(_)) => context.spend(result.weight())?,
            (None, Kind::Set(_)) => context.spend(result.weight() * Limit::SORT_STEPS)?,
            _ => {}
        }
        let marks = pairs().fold(result.marks(), |marks, (spec, argument)| {
            marks | spec.marks_of(argument)
        });
        let result = match result.location() {
            Some(_) => result,
            None => result.computed_at(context.location(), &arguments),
        };
        Ok(result
            .unmarked(Marks::SENSITIVE | Marks::WORKSPACE | Marks::ENVIRONMENT)
            .marked(marks))
    }

    fn parameter_specs(&self) -> impl Iterator<Item = ValueSpec> {
        let variadic = self.variadic.into_iter().flat_map(iter::repeat);
        self.parameters.iter().copied().chain(variadic)
    }

    fn convert_arguments(
        &self,
        arguments: &[Value],
        context: &dyn CallContext,
    ) -> Eval<Vec<Value>> {
        if arguments.len() < self.parameters.len() {
            return Err(Fault::invalid("there are too few arguments"));
        }
        if arguments.len() > self.parameters.len() && self.variadic.is_none() {
            return Err(Fault::invalid("there are too many arguments"));
        }
        let numbered = self.parameter_specs().zip(arguments).zip(1..);
        let converted = numbered.map(|((spec, argument), number): (_, usize)| {
            let converted = spec.convert_argument(argument, context);
            converted.map_err(|fault| fault.prefixed(format_args!("argument {number}")))
        });
        converted.collect()
    }
}

//! Function signatures, and the work that is common to every call.
//!
//! [`Function::apply`] checks and converts the arguments, returns an unknown without running the
//! function if it needs an argument that is unknown, and passes marks and origins on to the result.
//! A row of a `FUNCTIONS` table gives the name, the parameters, the result and the implementation:
//!
//! ```text
//! function("element", &[ANY.shallow(), NUMBER], ANY.nullable(), element)
//! ```

use std::iter;
use std::sync::Arc;

use super::Call;
use crate::call_context::CallContext;
use crate::value::{check_weight, convert};
use crate::{Eval, Fault, Kind, Limit, Marks, Shape, Type, Value};

/// The types that signatures use. Unlike [`Type`], these can be built in a `const`.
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

/// How much of an argument a rule applies to: none of it, only the value itself, or its members at
/// any depth too.
#[derive(Clone, Copy)]
enum Depth {
    Nothing,
    Outermost,
    Everything,
}

/// Describes a parameter or a result, like cty's `function.Parameter`. By default an argument must
/// be wholly known and not null, and all its marks pass to the result.
#[derive(Clone, Copy)]
pub(super) struct ValueSpec {
    spec_type: SpecType,
    nullable: bool,
    instance_as_object: bool,
    /// How much of the argument must be known for the function to run.
    must_be_known: Depth,
    /// Which of the argument's marks the result inherits.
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

    /// The function also runs if members of the argument are unknown.
    pub(super) const fn allow_unknown_members(mut self) -> Self {
        self.must_be_known = Depth::Outermost;
        self
    }

    /// The function also runs if the argument itself is unknown.
    pub(super) const fn allow_unknown(mut self) -> Self {
        self.must_be_known = Depth::Nothing;
        self
    }

    /// The function moves the argument's members without looking at them, as `concat` does. They
    /// may be unknown, and their marks stay on them and do not spread to the whole result.
    pub(super) const fn shallow(mut self) -> Self {
        self.inherited_marks = Depth::Outermost;
        self.allow_unknown_members()
    }

    /// Like [`Self::allow_unknown`], and the function handles the argument's marks itself, as
    /// `nonsensitive` does.
    pub(super) const fn allow_unknown_and_marked(mut self) -> Self {
        self.inherited_marks = Depth::Nothing;
        self.allow_unknown()
    }

    /// An instance is first converted to an object, as for `keys(module.network)`.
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

    /// The evaluation steps to count for `argument`. A function that needs it wholly known is
    /// assumed to visit all of it.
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

/// A row of a `FUNCTIONS` table. `run` gets the arguments after conversion to `parameters`.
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
    /// Lets the function take any number of further arguments.
    pub(super) const fn variadic(mut self, variadic: ValueSpec) -> Self {
        self.variadic = Some(variadic);
        self
    }

    /// Calls the function.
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
        // A result with no location was built by this call, not passed through. Count the memory of
        // a new string, and the sorting of a new set.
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
            .unmarked(Marks::SENSITIVE | Marks::WORKSPACE | Marks::ENVIRONMENT | Marks::TRACED)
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

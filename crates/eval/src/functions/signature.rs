//! What every call has in common: checking arguments, and passing on unknowns, marks and origins.

use std::iter;
use std::sync::Arc;

use super::Call;
use crate::call_context::CallContext;
use crate::value::{check_weight, convert};
use crate::{Eval, Fault, Kind, Limit, Marks, Shape, Type, Value};

/// The types that signatures are written in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Any,
    Bool,
    Number,
    String,
    Bools,
    Strings,
    List,
    Set,
}

impl Sort {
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
pub(super) struct Slot {
    sort: Sort,
    nullable: bool,
    opens: bool,
    /// How much must be known for the function to run.
    needs: Depth,
    /// Whose marks go to the result.
    marks: Depth,
}

pub(super) const ANY: Slot = Slot::of(Sort::Any);
pub(super) const BOOL: Slot = Slot::of(Sort::Bool);
pub(super) const NUMBER: Slot = Slot::of(Sort::Number);
pub(super) const STRING: Slot = Slot::of(Sort::String);
pub(super) const BOOLS: Slot = Slot::of(Sort::Bools);
pub(super) const STRINGS: Slot = Slot::of(Sort::Strings);
pub(super) const LIST: Slot = Slot::of(Sort::List);
pub(super) const SET: Slot = Slot::of(Sort::Set);

impl Slot {
    const fn of(sort: Sort) -> Self {
        Self {
            sort,
            nullable: false,
            opens: false,
            needs: Depth::Everything,
            marks: Depth::Everything,
        }
    }

    /// It may be null.
    pub(super) const fn nullable(mut self) -> Self {
        self.nullable = true;
        self
    }

    /// Its members may be unknown.
    pub(super) const fn partial(mut self) -> Self {
        self.needs = Depth::Outermost;
        self
    }

    /// It may itself be unknown.
    pub(super) const fn or_unknown(mut self) -> Self {
        self.needs = Depth::Nothing;
        self
    }

    /// Its members are only moved about: they may be unknown, and keep their marks to themselves.
    pub(super) const fn container(mut self) -> Self {
        self.marks = Depth::Outermost;
        self.partial()
    }

    /// It may be unknown, and the function sees to its marks.
    pub(super) const fn untouched(mut self) -> Self {
        self.marks = Depth::Nothing;
        self.or_unknown()
    }

    /// An instance is replaced by the object that it stands for.
    pub(super) const fn opened(mut self) -> Self {
        self.opens = true;
        self
    }

    fn admit(self, argument: &Value, context: &dyn CallContext) -> Eval {
        if argument.is_null() && !self.nullable {
            return Err(Fault::invalid("it must not be null"));
        }
        match argument.as_instance() {
            Some(instance) if self.opens => Ok(argument.recast(context.open(instance)?)),
            _ => convert(argument, &self.sort.ty(), context),
        }
    }

    fn is_blocked_by(self, argument: &Value) -> bool {
        match self.needs {
            Depth::Nothing => false,
            Depth::Outermost => argument.as_unknown().is_some(),
            Depth::Everything => !argument.is_wholly_known(),
        }
    }

    fn marks_of(self, argument: &Value) -> Marks {
        match self.marks {
            Depth::Nothing => Marks::NONE,
            Depth::Outermost => argument.marks(),
            Depth::Everything => argument.deep_marks(),
        }
    }

    /// The work of reading `argument`: a function that needs all of it walks all of it.
    fn cost_of(self, argument: &Value) -> usize {
        match self.needs {
            Depth::Everything => argument.weight(),
            _ => 1,
        }
    }
}

/// A built-in function.
pub(super) struct Function {
    pub(super) name: &'static str,
    parameters: &'static [Slot],
    rest: Option<Slot>,
    result: Slot,
    run: fn(&Call<'_>) -> Eval,
}

/// A row of a family's table. `run` gets arguments that meet `parameters`.
pub(super) const fn function(
    name: &'static str,
    parameters: &'static [Slot],
    result: Slot,
    run: fn(&Call<'_>) -> Eval,
) -> Function {
    Function {
        name,
        parameters,
        rest: None,
        result,
        run,
    }
}

impl Function {
    /// It takes any number of further arguments.
    pub(super) const fn variadic(mut self, rest: Slot) -> Self {
        self.rest = Some(rest);
        self
    }

    pub(super) fn apply(&self, arguments: &[Value], context: &dyn CallContext) -> Eval {
        let arguments = self.admit(arguments, context)?;
        let pairs = || self.slots().zip(&arguments);
        context.spend(pairs().map(|(slot, argument)| slot.cost_of(argument)).sum())?;
        let result = match pairs().find(|(slot, argument)| slot.is_blocked_by(argument)) {
            Some((_, blocker)) => {
                let shape = if self.result.nullable {
                    Shape::Anything
                } else {
                    Shape::NotNull
                };
                blocker.blame(context).derive(self.result.sort.ty(), shape)
            }
            None => (self.run)(&Call::new(&arguments, context))?,
        };
        check_weight(result.weight())?;
        // Text that is fresh takes memory, and a fresh set has been sorted.
        match (result.location(), result.kind()) {
            (None, Kind::String(_)) => context.spend(result.weight())?,
            (None, Kind::Set(_)) => context.spend(result.weight() * Limit::SORTING)?,
            _ => {}
        }
        let marks = pairs().fold(result.marks(), |all, (slot, one)| all | slot.marks_of(one));
        let result = match result.location() {
            Some(_) => result,
            None => result.computed_at(context.location(), &arguments),
        };
        Ok(result
            .unmarked(Marks::SENSITIVE | Marks::WORKSPACE | Marks::ENVIRONMENT)
            .marked(marks))
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        let rest = self.rest.into_iter().flat_map(iter::repeat);
        self.parameters.iter().copied().chain(rest)
    }

    fn admit(&self, arguments: &[Value], context: &dyn CallContext) -> Eval<Vec<Value>> {
        if arguments.len() < self.parameters.len() {
            return Err(Fault::invalid("there are too few arguments"));
        }
        if arguments.len() > self.parameters.len() && self.rest.is_none() {
            return Err(Fault::invalid("there are too many arguments"));
        }
        let numbered = self.slots().zip(arguments).zip(1..);
        let admitted = numbered.map(|((slot, argument), number): (_, usize)| {
            let admitted = slot.admit(argument, context);
            admitted.map_err(|fault| fault.within(format_args!("argument {number}")))
        });
        admitted.collect()
    }
}

//! The values that an unknown can still have: one of a few, a number within an interval, or a
//! collection of limited length.

use std::ops::RangeInclusive;

use super::{Kind, Number, Shape, Type, Unknown, Value, equals};

/// The most values that a [`Shape::OneOf`] lists.
const MAX_CHOICES: usize = 16;

/// The numbers from `lower` to `upper`, both included. Either may be infinite.
#[derive(Clone, Debug)]
pub struct Interval {
    pub(crate) lower: Number,
    pub(crate) upper: Number,
}

impl Interval {
    pub(crate) fn everything() -> Self {
        let upper = Number::infinity();
        Self {
            lower: upper.negated(),
            upper,
        }
    }

    /// The smallest interval that holds `numbers`, if there are any.
    pub(crate) fn around(numbers: impl IntoIterator<Item = Number>) -> Option<Self> {
        let points = numbers.into_iter().map(|number| Self {
            lower: number.clone(),
            upper: number,
        });
        points.reduce(Self::union)
    }

    pub(crate) fn of_counts(lower: usize, upper: usize) -> Self {
        Self {
            lower: Number::from_count(lower),
            upper: Number::from_count(upper),
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            lower: self.lower.min(other.lower),
            upper: self.upper.max(other.upper),
        }
    }

    /// What both hold, if anything.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let (lower, upper) = (self.lower.max(other.lower), self.upper.min(other.upper));
        (lower <= upper).then_some(Self { lower, upper })
    }

    pub(crate) fn contains(&self, number: &Number) -> bool {
        (&self.lower..=&self.upper).contains(&number)
    }

    /// The lengths that remain if any members are dropped but `kept`.
    pub(crate) fn down_to(self, kept: usize) -> Self {
        Self {
            lower: self.lower.min(Number::from_count(kept)),
            ..self
        }
    }

    /// The whole numbers in it, if there are any. An end that does not fit saturates.
    pub fn whole_numbers(&self) -> Option<RangeInclusive<i64>> {
        let saturated = |end: &Number, rounded: crate::Eval<Number>| {
            let limit = if end.is_negative() {
                i64::MIN
            } else {
                i64::MAX
            };
            rounded
                .ok()
                .and_then(|whole| whole.to_i64())
                .unwrap_or(limit)
        };
        let lower = saturated(&self.lower, self.lower.ceil());
        let upper = saturated(&self.upper, self.upper.floor());
        (lower <= upper).then_some(lower..=upper)
    }
}

impl Shape {
    /// One of `values`, which are primitive or null, if they are few enough.
    pub(crate) fn one_of(values: impl IntoIterator<Item = Value>) -> Option<Self> {
        let mut distinct: Vec<Value> = Vec::new();
        for value in values {
            if !distinct
                .iter()
                .any(|other| equals(other, &value) == Some(true))
            {
                (distinct.len() < MAX_CHOICES).then_some(())?;
                distinct.push(value);
            }
        }
        (!distinct.is_empty()).then_some(Self::OneOf(distinct))
    }

    /// Whether it says no more of a value than that it may be null, or is not.
    pub(crate) fn is_vague(&self) -> bool {
        matches!(self, Self::Anything | Self::NotNull | Self::PerInstance)
    }
}

impl Value {
    /// Each value that it may have, if those are few, and primitive or null.
    pub fn choices(&self) -> Option<&[Self]> {
        match self.kind() {
            Kind::Null(_) | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => {
                Some(std::slice::from_ref(self))
            }
            Kind::Unknown(unknown) => match &unknown.shape {
                Shape::OneOf(values) => Some(values),
                _ => None,
            },
            _ => None,
        }
    }

    /// Its bounds, if it certainly is a number and has any.
    pub fn interval(&self) -> Option<Interval> {
        if let Some(Shape::Between(interval)) = self.as_unknown().map(|unknown| &unknown.shape) {
            return Some(interval.clone());
        }
        let numbers = self.choices()?.iter().map(|choice| match choice.kind() {
            Kind::Number(number) => Some(number.clone()),
            _ => None,
        });
        Interval::around(numbers.collect::<Option<Vec<_>>>()?)
    }

    /// The bounds of its length, if it certainly is a collection and has any.
    pub(crate) fn lengths(&self) -> Option<Interval> {
        let length = self.members().len();
        match self.kind() {
            Kind::Set(_) if !self.is_wholly_known() => Some(Interval::of_counts(1, length)),
            Kind::Tuple(_) | Kind::List(_) | Kind::Set(_) | Kind::Object(_) | Kind::Map(_) => {
                Some(Interval::of_counts(length, length))
            }
            Kind::Unknown(unknown) => match &unknown.shape {
                Shape::Length(lengths) => Some(lengths.clone()),
                Shape::Object(members) => Some(Interval::of_counts(0, members.len())),
                _ => None,
            },
            _ => None,
        }
    }

    fn is_not_null(&self) -> bool {
        self.as_unknown()
            .map_or(!self.is_null(), |unknown| unknown.is_not_null())
    }
}

/// The result of choosing between `one` and `other` by the unknown `selector`. Whatever the two
/// have in common stays known: in `var.unknown ? { a = 1, b = 2 } : { a = 1, b = 3 }`, only `b` is
/// unknown.
pub(crate) fn common_value(one: &Value, other: &Value, selector: &Unknown) -> Value {
    let members = match (one.kind(), other.kind()) {
        (Kind::Object(ones), Kind::Object(others)) | (Kind::Map(ones), Kind::Map(others))
            if ones.members.keys().eq(others.members.keys()) =>
        {
            let pairs = ones.members.iter().zip(others.members.values());
            let members =
                pairs.map(|((key, one), other)| (key.clone(), common_value(one, other, selector)));
            match one.kind() {
                Kind::Map(_) => Value::map(ones.element.clone(), members.collect()),
                _ => Value::object(members.collect()),
            }
        }
        (Kind::Tuple(ones), Kind::Tuple(others)) | (Kind::List(ones), Kind::List(others))
            if ones.members.len() == others.members.len() =>
        {
            let pairs = ones.members.iter().zip(&others.members);
            let members = pairs.map(|(one, other)| common_value(one, other, selector));
            match one.kind() {
                Kind::List(_) => Value::list(ones.element.clone(), members.collect()),
                _ => Value::tuple(members.collect()),
            }
        }
        _ if equals(one, other) == Some(true) => one.clone(),
        _ => selector.derive(Type::Any, shape_of_either(one, other)),
    };
    one.recast(members).marked(other.marks())
}

/// What is known of a value that is `one` or `other`.
fn shape_of_either(one: &Value, other: &Value) -> Shape {
    let listed = || Shape::one_of(one.choices()?.iter().chain(other.choices()?).cloned());
    let between = || Some(Shape::Between(one.interval()?.union(other.interval()?)));
    let length = || Some(Shape::Length(one.lengths()?.union(other.lengths()?)));
    let vague = if one.is_not_null() && other.is_not_null() {
        Shape::NotNull
    } else {
        Shape::Anything
    };
    listed().or_else(between).or_else(length).unwrap_or(vague)
}

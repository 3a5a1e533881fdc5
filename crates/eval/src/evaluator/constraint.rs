//! Type constraints, as written in a variable's `type`.

use std::sync::Arc;

use akslint_model::SourceFile;

use super::Evaluator;
use super::scope::{Namespace, Scope};
use crate::syntax::{Expr, ExprKind};
use crate::{AttributeType, Declaration, Eval, Fault, Type, Value, value};

impl Evaluator<'_> {
    pub(super) fn constraint<'d>(&self, variable: &'d Declaration) -> Eval<&'d Type> {
        if let Some(known) = variable.constraint.get() {
            return Ok(known);
        }
        let ty = match variable.attribute("type") {
            Some((file, attribute)) => self.type_of(&file.source, &attribute.value)?,
            None => Type::Any,
        };
        Ok(variable.constraint.get_or_init(|| ty))
    }

    /// Reads a type expression such as `list(string)`, or a quoted one of Terraform 0.11 such as
    /// `"list"`. Anything that is not a valid type is read as `any`.
    pub(super) fn type_of(&self, file: &Arc<SourceFile>, expr: &Expr) -> Eval<Type> {
        let (name, argument) = match &expr.kind {
            ExprKind::Variable(name) | ExprKind::String(name) => (&**name, None),
            ExprKind::Call(call) => (&*call.name, call.arguments.first()),
            _ => return Ok(Type::Any),
        };
        let element = || {
            let element = argument.map_or(Ok(Type::Any), |inner| self.type_of(file, inner));
            element.map(Arc::new)
        };
        Ok(match (name, argument.map(|argument| &argument.kind)) {
            ("bool", _) => Type::Bool,
            ("number", _) => Type::Number,
            ("string", _) => Type::String,
            ("list", _) => Type::List(element()?),
            ("set", _) => Type::Set(element()?),
            ("map", _) => Type::Map(element()?),
            ("tuple", Some(ExprKind::Tuple(items))) => {
                let types = items.iter().map(|item| self.type_of(file, item));
                Type::Tuple(Arc::new(types.collect::<Eval<_>>()?))
            }
            ("object", Some(ExprKind::Object(items))) => {
                let fields = items.iter().filter_map(|(key, ty)| match &key.kind {
                    ExprKind::String(name) => {
                        Some(self.field(file, ty).map(|field| (name.clone(), field)))
                    }
                    _ => None,
                });
                Type::with_attributes(fields.collect::<Eval<_>>()?)
            }
            _ => Type::Any,
        })
    }

    /// Reads the type of an object's attribute, which may be `optional(type, default)`.
    fn field(&self, file: &Arc<SourceFile>, expr: &Expr) -> Eval<AttributeType> {
        let arguments = match &expr.kind {
            ExprKind::Call(call) if &*call.name == "optional" => &*call.arguments,
            _ => &[],
        };
        let [ty, rest @ ..] = arguments else {
            let ty = self.type_of(file, expr)?;
            return Ok(AttributeType { ty, default: None });
        };
        let ty = self.type_of(file, ty)?;
        let default = match rest.first() {
            Some(default) => self.constant(file, default)?,
            None => Value::null().written_at(expr.span.locate(file)),
        };
        let context = self.call_site(Scope::new(file, Namespace::Constant), expr.span);
        let default = match value::convert(&default, &ty, &context) {
            Err(fault @ Fault::Invalid(_)) => self.fault_to_unknown(fault, expr.span.locate(file)),
            converted => converted?,
        };
        let default = Some(default);
        Ok(AttributeType { ty, default })
    }
}

//! The input names that a `module` block sets, and those that a module declares.

use akslint_eval::Declaration;
use akslint_eval::syntax::{Expr, ExprKind};

/// The names and values of the arguments that a call passes to its module. For a stack's
/// `component`, they are those that are written out in `inputs`.
pub(crate) fn arguments(call: &Declaration) -> Vec<(&str, &Expr)> {
    if call.is_stack_call() {
        return call
            .attribute("inputs")
            .map_or_else(Vec::new, |(_, inputs)| members(&inputs.value));
    }
    let inputs = call.inputs();
    inputs
        .map(|(_, input)| (&*input.name, &input.value))
        .collect()
}

/// The members of an object literal, or of those that are given to `merge`.
fn members(object: &Expr) -> Vec<(&str, &Expr)> {
    match &object.kind {
        ExprKind::Object(members) => {
            let named = members.iter().filter_map(|(key, value)| match &key.kind {
                ExprKind::String(name) => Some((&**name, value)),
                _ => None,
            });
            named.collect()
        }
        ExprKind::Call(call) if &*call.name == "merge" => {
            call.arguments.iter().flat_map(members).collect()
        }
        _ => Vec::new(),
    }
}

/// The keys and values of the object literals in `expr`, at any depth. For the type
/// `map(object({ size = string }))`, that is `size` and `string`.
pub(crate) fn fields(expr: &Expr) -> impl Iterator<Item = (&str, &Expr)> {
    let mut pending = vec![(None, expr)];
    std::iter::from_fn(move || {
        loop {
            let (name, expr) = pending.pop()?;
            let unnamed = |inner| (None, inner);
            match &expr.kind {
                ExprKind::Object(members) => {
                    pending.extend(members.iter().map(|(key, value)| match &key.kind {
                        ExprKind::String(name) => (Some(&**name), value),
                        _ => (None, value),
                    }));
                }
                ExprKind::Tuple(items) => pending.extend(items.iter().map(unnamed)),
                ExprKind::Call(call) => pending.extend(call.arguments.iter().map(unnamed)),
                ExprKind::Conditional(parts) => pending.extend(parts.iter().map(unnamed)),
                ExprKind::For(each) => pending.push(unnamed(&each.value)),
                _ => {}
            }
            if let Some(name) = name {
                return Some((name, expr));
            }
        }
    })
}

/// The object attributes in a variable's `type`, at any depth.
pub(crate) fn fields_of(variable: &Declaration) -> impl Iterator<Item = (&str, &Expr)> {
    let ty = variable.attribute("type").into_iter();
    ty.flat_map(|(_, ty)| fields(&ty.value))
}

//! Making part of an expression unknown never changes what is still known, nor makes it fail.

use akslint_eval::syntax::{self, Expr, ExprKind, Span};
use akslint_eval::{Kind, Part, Value};

use crate::answers::cases;
use crate::console::{Console, source};

/// Collects the spans of the literals in `expr` that can be replaced with an unknown.
fn literals(expr: &Expr, found: &mut Vec<Span>) {
    let mut visit = |expr| literals(expr, found);
    match &expr.kind {
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => {
            found.push(expr.span);
        }
        ExprKind::Tuple(items) => {
            items.iter().for_each(visit);
            found.push(expr.span);
        }
        ExprKind::Object(items) => {
            items.iter().map(|(_, value)| value).for_each(visit);
            found.push(expr.span);
        }
        // Its second argument is a type.
        ExprKind::Call(call) if &*call.name == "convert" => {
            call.arguments.iter().take(1).for_each(visit);
        }
        ExprKind::Call(call) => call.arguments.iter().for_each(visit),
        ExprKind::Traversal(base, _) | ExprKind::Unary(_, base) => visit(base),
        ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
        ExprKind::Conditional(parts) => parts.iter().for_each(visit),
        ExprKind::For(each) => [&each.head.collection, &each.value]
            .into_iter()
            .for_each(visit),
        ExprKind::Template(_) | ExprKind::Variable(_) => {}
    }
}

/// A primitive as a string. Values are compared this way because hiding a string can change the
/// type of its siblings: the `1` in `tolist([1, "a"])` is a string only because of the `"a"`.
fn text(value: &Value) -> Option<String> {
    match value.kind() {
        Kind::Bool(flag) => Some(flag.to_string()),
        Kind::Number(number) => Some(number.to_string()),
        _ => value.as_str().map(String::from),
    }
}

/// Whether everything that is known of `partial` is true of `whole`.
fn is_consistent_with(partial: &Value, whole: &Value) -> bool {
    match (partial.kind(), whole.as_sequence(), whole.as_mapping()) {
        (Kind::Unknown(unknown), ..) => {
            let mut known = unknown.parts().iter().filter_map(Part::as_known);
            !(unknown.is_not_null() && whole.is_null())
                && known.all(|part| text(whole).is_some_and(|text| text.contains(part)))
        }
        (Kind::Set(set), Some(members), _) => set.members.iter().all(|part| {
            members
                .iter()
                .any(|member| is_consistent_with(part, member))
        }),
        (_, Some(members), _) => partial.as_sequence().is_some_and(|parts| {
            parts.len() == members.len()
                && parts
                    .iter()
                    .zip(members)
                    .all(|(a, b)| is_consistent_with(a, b))
        }),
        (_, _, Some(members)) => partial.as_mapping().is_some_and(|parts| {
            parts.keys().eq(members.keys())
                && parts
                    .values()
                    .zip(members.values())
                    .all(|(a, b)| is_consistent_with(a, b))
        }),
        _ => partial.is_null() == whole.is_null() && text(partial) == text(whole),
    }
}

#[test]
fn an_unknown_never_changes_what_is_known() {
    Console::run(|console| {
        let (mut tried, mut wrong) = (0, Vec::new());
        for case in cases().iter().filter(|case| case.arrow == "=>") {
            let Ok(whole) = console.evaluate(&case.expression) else {
                continue;
            };
            let mut spans = Vec::new();
            literals(
                &syntax::parse_expression(&source(&case.expression)).unwrap(),
                &mut spans,
            );
            for span in spans {
                let mut hidden = format!("{}\n", case.expression);
                hidden.replace_range(span.start as usize..span.end as usize, "(var.unknown)");
                tried += 1;
                if !console
                    .evaluate(&hidden)
                    .is_ok_and(|partial| is_consistent_with(&partial, &whole))
                {
                    wrong.push(hidden);
                }
            }
        }
        assert!(tried > 2000, "only {tried} literals were found");
        assert!(wrong.is_empty(), "\n{}", wrong.concat());
    });
}

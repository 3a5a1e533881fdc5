//! Prints a syntax tree on one line, with explicit grouping.

use akslint_eval::syntax::{Body, Expr, ExprKind, ForHead, Step, TemplatePart};

pub(crate) fn body(body: &Body) -> String {
    let attributes = body.attributes.iter();
    let attributes = attributes.map(|item| format!("{} = {}", item.name, expression(&item.value)));
    let blocks = body.blocks.iter().map(|block| {
        let labels = joined(&block.labels, "", |label| format!(" {label:?}"));
        format!("{}{labels} {{{}}}", block.kind, self::body(&block.body))
    });
    attributes.chain(blocks).collect::<Vec<_>>().join("; ")
}

pub(crate) fn expression(node: &Expr) -> String {
    match &node.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(value) => value.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Variable(name) => name.to_string(),
        ExprKind::Template(parts) => format!("<{}>", template(parts)),
        ExprKind::Tuple(items) => format!("[{}]", joined(items, ", ", expression)),
        ExprKind::Object(items) => {
            let item = |(key, value): &_| format!("{} = {}", expression(key), expression(value));
            format!("{{{}}}", joined(items, ", ", item))
        }
        ExprKind::Traversal(value, steps) => expression(value) + &joined(steps, "", step),
        ExprKind::Call(call) => {
            let dots = if call.expands_last { "..." } else { "" };
            format!(
                "{}({}{dots})",
                call.name,
                joined(&call.arguments, ", ", expression)
            )
        }
        ExprKind::Unary(operator, operand) => format!("{operator:?}({})", expression(operand)),
        ExprKind::Binary(operator, both) => {
            format!("{operator:?}({})", joined(&**both, ", ", expression))
        }
        ExprKind::Conditional(all) => format!("If({})", joined(&**all, ", ", expression)),
        ExprKind::For(node) => {
            let key = joined(node.key.as_slice(), "", |key| expression(key) + " => ");
            let dots = if node.groups { "..." } else { "" };
            let test = joined(node.condition.as_slice(), "", |test| {
                format!(" if {}", expression(test))
            });
            format!(
                "{}({key}{}{dots}{test})",
                head(&node.head),
                expression(&node.value)
            )
        }
    }
}

fn step(node: &Step) -> String {
    match node {
        Step::Attribute(name) => format!(".{name}"),
        Step::Index(key) => format!("[{}]", expression(key)),
        Step::Splat(steps) => format!("*({})", joined(steps, "", step)),
    }
}

fn template(parts: &[TemplatePart]) -> String {
    joined(parts, " ", |part| match part {
        TemplatePart::Literal(text) => format!("{text:?}"),
        TemplatePart::Interpolation(value) => expression(value),
        TemplatePart::If(test, yes, no) => {
            format!(
                "If({}, {}, {})",
                expression(test),
                template(yes),
                template(no)
            )
        }
        TemplatePart::For(node, parts) => format!("{}({})", head(node), template(parts)),
    })
}

fn head(head: &ForHead) -> String {
    let key = joined(head.key.as_slice(), "", |key| format!("{key}, "));
    format!(
        "For({key}{} in {})",
        head.value,
        expression(&head.collection)
    )
}

fn joined<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

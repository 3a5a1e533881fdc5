//! Large and hostile input. Without its guard, each of these takes minutes or overflows the stack.

use akslint_eval::syntax::{ExprKind, parse_json_configuration};

use crate::{error, file, on_large_stack, show, source};

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn an_error_below_nested_chains_is_found_at_once() {
    on_large_stack(|| {
        for (open, close) in [("1+1+(", ")"), ("1+1+{a=", "}"), ("1+1+\"${", "}\"")] {
            for inside in ["<", "", "a.", "é“", "\"%{x}\"", "a.99999999999999999999"] {
                let error = error(&format!("x = {}", nest(open, inside, close, 50)));
                assert!(error.location.column() > 50 * open.len(), "{error}");
            }
        }
    });
}

#[test]
fn many_empty_heredocs() {
    let side_by_side = file(&format!("x = [{}]", "<<E\nE\n,".repeat(20_000)));
    assert_eq!(
        show::body(&side_by_side.body).matches(r#""""#).count(),
        20_000
    );
    let interpolated = file(&format!("x = \"{}\"", "${<<E\nE\n}".repeat(100)));
    assert_eq!(show::body(&interpolated.body).matches(r#""""#).count(), 100);
}

#[test]
fn an_object_of_many_keys() {
    let items: Vec<_> = (0..50_000).map(|n| format!("k{n}=1")).collect();
    let file = file(&format!("x = {{{}}}", items.join("\n")));
    assert!(
        matches!(&file.body.attributes[0].value.kind, ExprKind::Object(items) if items.len() == 50_000)
    );
}

#[test]
fn long_chains_parse() {
    on_large_stack(|| {
        let shown = |text: String| show::body(&file(&text).body);
        assert_eq!(
            shown(format!("x = {}0", "a ? 1 : ".repeat(1_000)))
                .matches("If(")
                .count(),
            1_000
        );
        assert_eq!(
            shown(format!("x = {}0", "a || ".repeat(2_000)))
                .matches("Or(")
                .count(),
            2_000
        );
        let tallest = nest("(", "1", &format!("){}", "+1".repeat(2_000)), 60);
        assert_eq!(file(&format!("x = {tallest}")).body.attributes.len(), 1);
    });
}

#[test]
fn a_refusal_names_its_limit() {
    on_large_stack(|| {
        let value = |text: String| format!("x = {text}");
        for (text, limit) in [
            (value(nest("[", "", "]", 100_000)), "64 levels"),
            (value(nest("\"${", "1", "}\"", 100_000)), "64 levels"),
            (value(nest("!", "a", "", 100_000)), "64 levels"),
            (value(nest("", "a", "[*]", 10_000)), "64 levels"),
            (
                value(format!("\"{}\"", nest("%{if a}", "", "%{endif}", 10_000))),
                "64 levels",
            ),
            (nest("b {\n", "", "}\n", 100_000), "64 levels"),
            (value(nest("", "1", "+1", 2_001)), "2000 operators"),
            (
                value(nest("(", "1", &format!("){}", "+1".repeat(15)), 10)),
                "128 levels",
            ),
            (value("1e-1000".into()), "3 digits"),
            (value("9".repeat(20_000)), "4900 digits"),
            (value(nest("", "a", ".b", 1_000_000)), "1000000 values"),
        ] {
            let error = error(&text);
            assert!(error.is_limit && error.message.contains(limit), "{error}");
        }
        let error = parse_json_configuration(source(&nest("[", "", "]", 100_000))).unwrap_err();
        assert!(
            error.is_limit && error.message.contains("512 levels"),
            "{error}"
        );
    });
}

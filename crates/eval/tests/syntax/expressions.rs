//! Bodies and expressions, above all the valid ones that hcl-edit rejects or misreads.

use akslint_eval::syntax::{ExprKind, Span, parse_expression};

use crate::{check_values, file, show, source};

#[test]
fn bodies() {
    let text = "\u{feff}a = 1 # one\nb \"x\\t  y\" z {\n  c { d = 2 }\n  e {}\n\n  größe = 3\n}";
    let expected = r#"a = 1; b "x\t  y" "z" {größe = 3; c {d = 2}; e {}}"#;
    assert_eq!(show::body(&file(text).body), expected);
    assert_eq!(
        show::body(&file(&text.replace('\n', "\r\n")).body),
        expected
    );
    assert_eq!(show::body(&file("").body), "");
}

#[test]
fn spans_index_the_original_text() {
    let file = file(
        "# é\r\nr \"a\" b {\r\n  x = { k = \"é\", n = 1.e3 } # c\r\n  o { y = (1) + 2 }\r\n}\r\n",
    );
    let text = |span: Span| span.locate(&file.source).text().to_owned();
    let block = &file.body.blocks[0];
    assert_eq!(text(block.header), r#"r "a" b"#);
    let attribute = &block.body.attributes[0];
    assert_eq!(text(attribute.span), r#"x = { k = "é", n = 1.e3 }"#);
    let ExprKind::Object(items) = &attribute.value.kind else {
        panic!("not an object");
    };
    let texts: Vec<_> = items
        .iter()
        .flat_map(|(key, value)| [key.span, value.span])
        .map(text)
        .collect();
    assert_eq!(texts, ["k", r#""é""#, "n", "1.e3"]);
    assert_eq!(
        text(block.body.blocks[0].body.attributes[0].span),
        "y = (1) + 2"
    );
}

#[test]
fn objects() {
    check_values(&[
        ("{}", "{}"),
        ("{a = 1, a = 2}", r#"{"a" = 1, "a" = 2}"#),
        ("{a: b ? c : d,\n\n}", r#"{"a" = If(b, c, d)}"#),
        ("{null = 1, true = 2}", r#"{"null" = 1, "true" = 2}"#),
        (r#"{(k) = 1, "${k}" = 2, 3 = 4}"#, "{k = 1, k = 2, 3 = 4}"),
        (
            "{format = 1 # c\r\n b = 2 // d\n}",
            r#"{"format" = 1, "b" = 2}"#,
        ),
        (
            "{a = [] == [] ? 1 : null\n(\"k\") = 2}",
            r#"{"a" = If(Equal([], []), 1, null), "k" = 2}"#,
        ),
        ("{a = f(1)\n-1 = 2}", r#"{"a" = f(1), -1 = 2}"#),
        ("{a = <<E\n${b}\nE\nc = 1}", r#"{"a" = <b "\n">, "c" = 1}"#),
    ]);
}

#[test]
fn newlines_and_comments_inside_brackets() {
    check_values(&[
        (
            "{for v in x : v => c\n? 1 # why\n: 2}",
            "For(v in x)(v => If(c, 1, 2))",
        ),
        (
            "{for k, v in x\n.y : k\n+ 1 => v... if\n!v}",
            "For(k, v in x.y)(Add(k, 1) => v... if Not(v))",
        ),
        ("[for\r\nv in[1]:v]", "For(v in [1])(v)"),
        ("(!\ntrue)", "Not(true)"),
        ("\"%{if a &&\nb}c%{endif}\"", r#"<If(And(a, b), "c", )>"#),
        ("1 /* a\nb */ + 2 # lone\rreturn", "Add(1, 2)"),
        ("[1\n, 2,\n]", "[1, 2]"),
    ]);
}

#[test]
fn numbers_are_exact() {
    check_values(&[
        ("[1.e3, 007, 1.50, 25E-1]", "[1000, 7, 1.5, 2.5]"),
        ("18446744073709551617", "18446744073709551617"),
        ("1e400", &format!("1{}", "0".repeat(400))),
        (
            "[-10, - /* 0 */ 10, --1, 2-1]",
            "[-10, -10, Negate(-1), Subtract(2, 1)]",
        ),
    ]);
}

#[test]
fn traversals_and_calls() {
    check_values(&[
        ("a.01.b[c] . 10", "a[1].b[c][10]"),
        ("a.*.b.0[1].c", "a*(.b[0])[1].c"),
        ("a[*].b[1].c[*].d", "a*(.b[1].c*(.d))"),
        ("a[*].b.*.c[0]", "a*(.b*(.c)[0])"),
        ("(a[*].b)[0]", "a*(.b)[0]"),
        ("provider::a::b(1, c...)", "provider::a::b(1, c...)"),
        ("f (\n1,\n).a", "f(1).a"),
    ]);
}

#[test]
fn a_long_chain_is_grouped_like_a_short_one() {
    const OPERATORS: [&str; 14] = [
        "+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "? t :",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let shown = |text: &str| show::expression(&parse_expression(&source(text)).unwrap());
    for _ in 0..200 {
        let links = (0..7).map(|n| format!(" {} !v{n}.a", OPERATORS[random.usize(..14)]));
        let short = format!("(v){}", links.collect::<String>());
        let long = format!("{}{short}", "c ? 0 : ".repeat(8));
        let expected = format!(
            "{}{}{}",
            "If(c, 0, ".repeat(8),
            shown(&short),
            ")".repeat(8)
        );
        assert_eq!(shown(&long), expected);
    }
}

#[test]
fn chains_nest_and_keep_their_spans() {
    let inner = format!("\"é\"{}", " + 1".repeat(20));
    let outer = format!("{}({inner})", "(2) * ".repeat(20));
    let file = file(&format!("x = [{outer}, \"after\"]"));
    let text = |span: Span| span.locate(&file.source).text().to_owned();
    let ExprKind::Tuple(items) = &file.body.attributes[0].value.kind else {
        panic!("not a tuple");
    };
    let ExprKind::Binary(_, operands) = &items[0].kind else {
        panic!("not an operation");
    };
    assert_eq!(text(items[0].span), outer);
    assert_eq!(text(operands[1].span), inner);
    assert_eq!(show::expression(&items[1]), r#""after""#);
}

#[test]
fn a_lone_expression_may_have_space_and_newlines() {
    let source = source(" \n{a = 1}\n.a # c\n");
    let expression = parse_expression(&source).unwrap();
    assert_eq!(show::expression(&expression), r#"{"a" = 1}.a"#);
    assert_eq!(expression.span.locate(&source).text(), "{a = 1}\n.a");
    assert!(parse_expression(&crate::source("1 2")).is_err());
    assert!(parse_expression(&crate::source("")).is_err());
}

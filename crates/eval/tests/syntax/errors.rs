//! Invalid text: where the error points and what it says.

use crate::error;

#[test]
fn errors_name_the_place_and_the_cause() {
    for (text, place, words) in [
        ("a = \"x\nb = \"y\"\n", (1, 5), "no closing `\"`"),
        ("a = \"${x\"\nb = \"y\"\n", (1, 9), "expected `}`"),
        ("a = \"C:\\dir\"", (1, 8), "for a backslash"),
        ("a = \"\\ud800\"", (1, 6), "escape"),
        ("a = 'x'", (1, 5), "double quotes"),
        ("a = “x”", (1, 5), "curly quote"),
        ("a = ${x}", (1, 5), "inside a string"),
        ("a = 10.0.0.0/16", (1, 5), "needs quotes"),
        ("a = b.0.1", (1, 7), "square brackets"),
        ("a = b.*.c.*.d", (1, 10), "write `[*]`"),
        ("a = {for = 1}", (1, 10), "`for` variable"),
        ("a = {b = 1 c = 2}", (1, 12), "expected `,`"),
        ("a = {b, 1}", (1, 7), "`=` after the key"),
        (
            "a = [\n  1\n  2\n]",
            (3, 3),
            "expected `,` or `]`, found a number",
        ),
        ("a = f(b) ? c :\nd", (1, 15), "inside brackets"),
        ("a = f(b)\n  ? c : d", (2, 3), "found `?`"),
        ("a = 1 +\r2", (1, 8), "not allowed"),
        ("# pools\ra = 1\r", (1, 8), "LF or CRLF"),
        ("a = [é", (1, 5), "no closing `]`"),
        ("a {\n  b {\n}\n", (1, 3), "no closing `}`"),
        ("a {}\n}\n", (2, 1), "closes nothing"),
        ("a { b = 1\n}", (1, 10), "one line"),
        ("a \"b\"\n", (1, 6), "needs `=`"),
        ("a \"${b}\" {}", (1, 3), "label"),
        ("a = 1\nb = 2\na = 3\n", (3, 1), "already set"),
        ("a = 1 /* b", (1, 7), "no closing `*/`"),
        ("a = <<E\nb\rc\nE\n", (2, 2), "carriage return"),
        ("a = <<E\nb\n", (1, 5), "delimiter"),
        ("a = <<E \nb\nE\n", (1, 8), "not even a space"),
        ("a = <<E\n%{if b}\nE\n%{endif}\nE\n", (2, 1), "endif"),
        ("a = \"%{for b in c}%{endif}\"", (1, 19), "does not match"),
        ("a = \"%{b}\"", (1, 6), "`%%{`"),
    ] {
        let error = error(text);
        assert!(error.message.contains(words), "{text:?}: {error}");
        assert_eq!(
            (error.location.line(), error.location.column()),
            place,
            "{text:?}: {error}"
        );
        assert!(!error.is_limit, "{text:?}: {error}");
    }
}

#[test]
fn messages_quote_no_secret() {
    for text in [
        "a = 1 hunter2",
        "a = \"hunter2",
        "hunter2 = 1\nhunter2 = 2",
        "a = \"%{hunter2}\"",
    ] {
        assert!(!error(text).to_string().contains("hunter2"), "{text:?}");
    }
}

#[test]
fn an_error_far_along_a_line_is_reported() {
    let space = " ".repeat(70_000);
    assert_eq!(
        error(&format!("a = 1\n{space}a = 2")).location.column(),
        70_001
    );
    assert_eq!(error(&format!("{space}=")).location.column(), 70_001);
}

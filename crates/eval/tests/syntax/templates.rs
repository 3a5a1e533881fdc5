//! Strings, heredocs and template files.

use akslint_eval::syntax::parse_template;

use crate::{check_values, show, source};

#[test]
fn escapes_and_normal_form() {
    check_values(&[
        (r#""""#, r#""""#),
        (r#""a\n\"\\n\u00e9\U0001F600""#, r#""a\n\"\\né😀""#),
        (r#""e\u0301""#, r#""é""#),
        (
            r#""$${a} %%{b} $$${c} $$ \u0024{d}""#,
            r#""${a} %{b} $${c} $$ ${d}""#,
        ),
        (
            r#""%{if a}b\n\"%{else}\\${c}%{endif}""#,
            r#"<If(a, "b\n\"", "\\" c)>"#,
        ),
        ("<<E\n\\n \"$${a}\"\nE", r#""\\n \"${a}\"\n""#),
        (r##""# /* ${"//"}""##, r##"<"# /* " "//">"##),
    ]);
}

#[test]
fn only_a_lone_interpolation_unwraps() {
    check_values(&[
        (r#""${~ "${a}" ~}""#, "a"),
        (r#""${a~} ""#, "<a>"),
        (r#""${a}${b}""#, "<a b>"),
        ("<<E\n${a}\nE", r#"<a "\n">"#),
    ]);
}

#[test]
fn a_heredoc_ends_only_at_its_delimiter_alone() {
    check_values(&[
        ("<<E\nE\nz = <<E\nb\nE", r#"""; z = "b\n""#),
        ("<<-E\r\n  E\r", r#""""#),
        ("<<E\na\nE: 1\n E.\nE", r#""a\nE: 1\n E.\n""#),
        ("<<É\n${a}É\n É: 1\n\u{a0}É \u{c}", r#"<a "É\n É: 1\n">"#),
        ("\"${<<E\nE\n}a\"", r#"<"" "a">"#),
    ]);
}

#[test]
fn heredocs_keep_carriage_returns() {
    check_values(&[
        ("<<E\r\na\r\n${b}\r\nE\r", r#"<"a\r\n" b "\r\n">"#),
        ("<<-E\r\n  a\r\n\r\n   b\r\n  E\r", r#""a\r\n\r\n b\r\n""#),
    ]);
}

#[test]
fn indents() {
    check_values(&[
        (
            "<<-E\n    a\n  \n      \n    b\n  E",
            r#""a\n  \n      \nb\n""#,
        ),
        ("<<-E\n\ta\n  b\nE", r#""a\n b\n""#),
        ("<<-E\n  a\n${b}\n  E", r#"<"  a\n" b "\n">"#),
        (
            "<<-E\n  %{if a}\n    b\n  %{endif}\n  E",
            r#"<If(a, "\n  b\n", ) "\n">"#,
        ),
        ("<<E\n  a\n  E", r#""  a\n""#),
    ]);
}

#[test]
fn strip_markers_reach_one_line_and_act_before_indents() {
    check_values(&[
        (r#""${a~} \n b \n ${~c}""#, r#"<a "b" c>"#),
        (
            "<<E\n${1~}  \n\n  a  \n\n  ${~2}\nE",
            r#"<1 "\n  a  \n\n" 2 "\n">"#,
        ),
        ("<<-E\n  ${1~}\n  ${2}\n  E", r#"<1 "  " 2 "\n">"#),
        (
            "<<-E\n  %{ for k, v in x ~}\n  a${v}\n  %{ endfor ~}\n  b\n  E",
            r#"<For(k, v in x)("  a" v "\n") "  b\n">"#,
        ),
        (
            "<<-E\n  %{ if a ~}\n  b\n  %{~ endif }\n  c\n  E",
            r#"<"  " If(a, "  b\n", ) "\n  c\n">"#,
        ),
    ]);
}

#[test]
fn template_files() {
    let shown = |text| show::expression(&parse_template(&source(text)).unwrap());
    assert_eq!(shown(""), r#""""#);
    assert_eq!(shown("\"a\\n\" $${b}"), r#""\"a\\n\" ${b}""#);
    assert_eq!(shown("${[a]}"), "[a]");
    assert_eq!(shown("a\rb"), r#""a\rb""#);
    assert_eq!(shown("<<-a\n ${b}\n"), r#"<"<<-a\n " b "\n">"#);
}

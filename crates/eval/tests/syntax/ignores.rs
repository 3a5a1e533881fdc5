//! Ignore comments.

use akslint_eval::syntax::parse_json_configuration;

use crate::{file, source};

fn covered(text: &str) -> Vec<String> {
    let ignores = file(text).ignores;
    ignores
        .iter()
        .map(|ignore| ignore.covers.text().trim().to_owned())
        .collect()
}

#[test]
fn rule_names() {
    for (comment, rules) in [
        ("# akslint-ignore: a-b, c # why, not", &["a-b", "c"][..]),
        ("//AKSLint-Ignore :A-B,c // why", &["a-b", "c"]),
        ("/* akslint-ignore: a,\n * b */", &["a", "b"]),
        ("## akslint-ignore-file a", &["a"]),
        ("# akslint-ignore", &[]),
        ("# akslint-ignore: # why", &[]),
    ] {
        let ignores = file(&format!("{comment}\r\nx = 1\r\n")).ignores;
        assert_eq!(ignores[0].rules, rules);
        assert_eq!(ignores[0].location.text(), comment);
    }
}

#[test]
fn other_text_is_no_ignore_comment() {
    let text = "a = \"# akslint-ignore: a\"\nb = <<E\n# akslint-ignore: a\nE\n\
                # see akslint-ignore: a\n# akslint-ignored: a\n";
    assert!(covered(text).is_empty());
}

#[test]
fn at_the_end_of_a_line_it_covers_what_starts_there() {
    for whole in [
        "b = 1 # akslint-ignore: r",
        "b = [ # akslint-ignore: r\n  1,\n]",
        "b { /* c */ // akslint-ignore: r\n  c = 1\n}",
        "/* akslint-ignore: r */ b = 1",
    ] {
        assert_eq!(covered(&format!("a = 1\n{whole}\nz = 1\n")), [whole]);
    }
}

#[test]
fn on_its_own_line_it_covers_the_next_item() {
    for (before, item, after) in [
        ("a = 1", "b \"c\" {\n  d = 1\n}", "z = 1"),
        ("a {", "b = <<E\nc\nE", "z = 1\n}"),
        ("a = {\ny = 1", "b = {\n  c = 1\n}", "z = 1\n}"),
        ("a = [1,", "{\n  c = 1\n}", ", 2]"),
    ] {
        let text = format!("{before}\n# akslint-ignore: r\n\n# other\n  {item}\n{after}\n");
        assert_eq!(covered(&text), [item]);
    }
    assert_eq!(covered("a {\n  # akslint-ignore: r\n}\nb = 1\n"), ["}"]);
    assert_eq!(covered("a = 1\n# akslint-ignore: r\n"), [""]);
}

#[test]
fn the_file_form_covers_the_file() {
    let text = "a = 1\n# akslint-ignore-file: r\nb = 2";
    assert_eq!(covered(text), [text]);
}

#[test]
fn in_json_it_covers_its_object() {
    let module = r##""m": {"source": "./m", "//": "# akslint-ignore: R # why"}"##;
    let text = format!(r#"{{"module": {{{module}, "n": {{"a": "akslint-ignore: r"}}}}}}"#);
    let ignores = parse_json_configuration(source(&text)).unwrap().ignores;
    assert_eq!(ignores.len(), 1);
    assert_eq!(ignores[0].rules, ["r"]);
    assert_eq!(ignores[0].covers.text(), module);
}

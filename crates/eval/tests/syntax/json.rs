//! `.tf.json` and `.tfvars.json`.

use akslint_eval::syntax::{ExprKind, TemplatePart, parse_json_configuration, parse_json_values};

use crate::{file, show, source};

#[track_caller]
fn same(json: &str, native: &str) {
    let parsed = parse_json_configuration(source(json)).unwrap();
    assert_eq!(show::body(&parsed.body), show::body(&file(native).body));
}

#[test]
fn labels_nest_in_objects_and_arrays() {
    same(
        r#"{"//": "c", "resource": [{"t": {"a": {"//": "c", "n": 1.5}, "b": [{}]}}, {"u": [{"c": {}}]}],
            "provider": {"p": [{}, {"alias": "x"}]}, "locals": {"a": null}, "locals": {"b": true}, "data": {"t": {"n": null}}}"#,
        "resource t a { n = 1.5 }\nresource t b {}\nresource u c {}\nprovider p {}\n\
         provider p { alias = \"x\" }\nlocals { a = null }\nlocals { b = true }",
    );
}

#[test]
fn strings_are_templates_text_or_expressions() {
    same(
        r#"{"locals": {"a": "${f(\"x\")}", "b": {"${k}": ["\\n${c}", "$${d}"]}},
            "variable": {"v": {"type": "list(object({a=string}))", "default": [{"a": "${b"}], "description": "${"}},
            "module": {"m": {"source": "./${m", "x": "${y}", "depends_on": ["a.b"]}},
            "terraform": {"backend": {"azurerm": {"key": "${k}"}}, "cloud": {"workspaces": {"name": "w"}}},
            "moved": [{"from": "a.b", "to": "a.c[\"k\"]"}]}"#,
        r#"locals {
             a = f("x")
             b = {(k) = ["\\n${c}", "$${d}"]}
           }
           variable v {
             type = list(object({a = string}))
             default = [{a = "$${b"}]
             description = "$${"
           }
           module m {
             source = "./$${m"
             x = y
             depends_on = [a.b]
           }
           terraform {
             backend azurerm { key = "$${k}" }
             cloud {
               workspaces { name = "w" }
             }
           }
           moved {
             from = a.b
             to = a.c["k"]
           }"#,
    );
}

#[test]
fn nested_objects_are_blocks_only_where_they_must_be() {
    same(
        r#"{"resource": {"t": {"n": {
            "pool": {"size": 1, "//": "${"}, "tags": {"dynamic": "yes"},
            "lifecycle": {"ignore_changes": ["tags"]},
            "subnet": {"n": 1}, "subnet": {"n": 2},
            "outer": [{"inner": {"dynamic": {"d": {"for_each": "${x}", "iterator": "i", "content": {"v": "${i.value}"}}}}}]
        }}}}"#,
        r#"resource t n {
             pool = {size = 1, "//" = "$${"}
             tags = {dynamic = "yes"}
             lifecycle { ignore_changes = [tags] }
             subnet { n = 1 }
             subnet { n = 2 }
             outer {
               inner {
                 dynamic d {
                   for_each = x
                   iterator = i
                   content { v = i.value }
                 }
               }
             }
           }"#,
    );
}

#[test]
fn spans_allow_for_escapes() {
    let text = r#"{"locals": {"a": "\n\u00e9\ud83d\ude00é${f(\"x\")}"}}"#;
    let file = parse_json_configuration(source(text)).unwrap();
    let block = &file.body.blocks[0];
    assert_eq!(block.header.locate(&file.source).text(), r#""locals""#);
    let ExprKind::Template(parts) = &block.body.attributes[0].value.kind else {
        panic!("not a template");
    };
    let TemplatePart::Interpolation(call) = &parts[1] else {
        panic!("not an interpolation");
    };
    assert_eq!(call.span.locate(&file.source).text(), r#"f(\"x\")"#);
}

#[test]
fn values_are_literal() {
    let text = r#"{"//": "c", "resource": {"${k}": ["${v}", -1e2]}, "n": "e\u0301"}"#;
    let shown = show::body(&parse_json_values(source(text)).unwrap().body);
    assert_eq!(shown, r#"resource = {"${k}" = ["${v}", -100]}; n = "é""#);
}

#[test]
fn errors() {
    for (text, column, words) in [
        ("", 1, "empty"),
        ("1", 1, "JSON object"),
        (
            r#"{"variable": {"v": {"type": "list("}}}"#,
            34,
            "no closing `)`",
        ),
        (r#"{"locals": {},}"#, 14, "trailing comma"),
        ("{} // c", 4, "comments"),
        (r#"{"module": {"m": 1}}"#, 18, "JSON object"),
        (r#"{"locals": {"a": 1, "a": 2}}"#, 21, "already set"),
        ("{\"locals\": {\"a\": \"b\nc\"}}", 18, "close on its line"),
        (r#"{"locals": {"a": "\t${b c}"}}"#, 25, "expected `}`"),
    ] {
        let error = parse_json_configuration(source(text)).unwrap_err();
        assert!(error.message.contains(words), "{text}: {error}");
        assert_eq!(error.location.column(), column, "{text}: {error}");
    }
}

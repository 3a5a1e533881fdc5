//! What functions still know when their arguments are partly unknown.

use akslint_eval::Kind;

use crate::console::Console;

#[track_caller]
fn check(verdict: Option<bool>, expressions: &[&str]) {
    Console::run(|console| {
        for expression in expressions {
            let found = match console.evaluate(expression).unwrap().kind() {
                Kind::Bool(flag) => Some(*flag),
                Kind::Unknown(_) => None,
                other => panic!("{expression} is {other:?}"),
            };
            assert_eq!(found, verdict, "{expression}");
        }
    });
}

#[test]
fn an_id_keeps_its_identity() {
    let carriers = [
        "merge({ a = ID }, { b = var.unknown }).a",
        "concat([var.unknown], [ID])[1]",
        "lookup({ a = ID }, \"a\", null)",
        "lookup(subnet.a, \"id\", null)",
        "element([ID, 1], 2)",
        "flatten([[], [[ID]]])[0]",
        "values({ a = ID })[0]",
        "zipmap([\"a\"], [ID]).a",
        "slice([1, ID], 1, 2)[0]",
        "reverse([ID, 1])[1]",
        "one(toset([ID, ID]))",
        "coalesce(null, \"\", ID, var.text)",
        "coalescelist([], [ID])[0]",
        "compact([\"\", ID, null])[0]",
        "distinct([subnet.b.id, ID, ID])[1]",
        "tolist([ID, \"a\"])[0]",
        "tomap({ a = subnet.a, b = subnet.b }).a.id",
        "tostring(ID)",
        "trimspace(ID)",
        "join(\"\", [ID])",
        "format(\"%s\", ID)",
        "jsondecode(jsonencode({ a = [ID] })).a[0]",
        "setproduct([ID], [1])[0][0]",
        "nonsensitive(sensitive(ID))",
    ];
    let claims = carriers.map(|carrier| format!("{carrier} == ID").replace("ID", "subnet.a.id"));
    check(Some(true), &claims.each_ref().map(String::as_str));
}

#[test]
fn what_is_certain_is_known() {
    check(
        Some(true),
        &[
            "subnet.a.id != subnet.b.id && subnet.a.id != null && subnet.a.id != \"\"",
            "lower(subnet.a.id) != subnet.b.id",
            "subnet.a != null",
            "length([var.unknown, 1]) == 2",
            "length(toset([subnet.a.id, subnet.b.id])) == 2",
            "keys({ a = var.unknown })[0] == \"a\"",
            "contains([var.unknown, 1], 1)",
            "!contains([subnet.b.id], subnet.a.id)",
            "anytrue([var.unknown, true]) && !alltrue([var.unknown, false])",
            "coalesce(3, var.unknown) == 3",
            "[1, var.unknown] != [2, var.unknown]",
            "startswith(upper(\"aks-${var.text}\"), \"AKS\")",
            "format(\"%s/%d\", var.text, 24) == \"${var.text}/24\"",
            "join(\"-\", [\"a\", var.text]) != \"b\"",
            "tolist(toset([{ a = 2, b = var.text }, { a = 1, b = var.text }]))[0].a == 1",
        ],
    );
}

#[test]
fn what_is_uncertain_is_unknown() {
    check(
        None,
        &[
            "merge({ a = 1 }, var.unknown).a == 1",
            "coalesce(var.text, \"a\") == \"a\"",
            "length(compact([var.text])) == 1",
            "length(distinct([var.text, \"a\"])) == 2",
            "length(toset([var.text, \"a\"])) == 2",
            "length(flatten([var.unknown])) == 1",
            "tolist(toset([subnet.a.id, subnet.b.id]))[0] == subnet.a.id",
            "sort([subnet.a.id, subnet.b.id])[0] == subnet.a.id",
            "contains([var.unknown], 1)",
            "lower(subnet.a.id) == subnet.a.id",
            "startswith(\"a${var.text}\", \"ab\")",
            "timestamp() == timestamp()",
            "provider::azurerm::normalise_resource_id(\"a\") == \"a\"",
            "no_such_function() == 1",
        ],
    );
}

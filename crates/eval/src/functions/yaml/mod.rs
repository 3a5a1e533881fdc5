//! `yamldecode` and `yamlencode`.

mod decode;
mod encode;
mod scalar;

use super::signature::{ANY, Function, STRING, function};

pub(super) const FUNCTIONS: &[Function] = &[
    function("yamldecode", &[STRING], ANY.nullable(), decode::yamldecode),
    function(
        "yamlencode",
        &[ANY.nullable().instance_as_object()],
        STRING,
        encode::yamlencode,
    ),
];

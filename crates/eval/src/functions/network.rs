//! The `cidr*` functions.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;
use ipnet::IpNet;

use super::call::{Call, big_integer_of, invalid, string_list};
use super::signature::{Function, NUMBER, STRING, STRINGS, function};
use crate::{Eval, Fault, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("cidrhost", &[STRING, NUMBER], STRING, |call| {
        with_network(call, host)
    }),
    function("cidrnetmask", &[STRING], STRING, |call| {
        with_network(call, netmask)
    }),
    function("cidrsubnet", &[STRING, NUMBER, NUMBER], STRING, |call| {
        with_network(call, subnet)
    }),
    function("cidrsubnets", &[STRING], STRINGS, |call| {
        with_network(call, subnets)
    })
    .variadic(NUMBER),
];

/// Parses the first argument as a CIDR prefix, clears its host bits, and runs `function` on it.
fn with_network(call: &Call<'_>, function: fn(&Call<'_>, IpNet) -> Eval) -> Eval {
    let network = without_leading_zeros(call.text(0)).parse::<IpNet>();
    match network.map_err(|_| Fault::invalid("the prefix is not in CIDR notation"))? {
        IpNet::V6(network) if network.addr().to_ipv4_mapped().is_some() => {
            Ok(call.unknown_because("the prefix is an IPv4 address in IPv6 form", Type::Any))
        }
        network => function(call, network.trunc()),
    }
}

/// Strips leading zeros from each field. Terraform reads `010.0.0.0/8` as `10.0.0.0/8`, but Rust's
/// parser rejects it.
fn without_leading_zeros(text: &str) -> String {
    let fields = text.split_inclusive(['.', ':', '/']).map(|field| {
        let digits = field.trim_end_matches(['.', ':', '/']);
        let zeros = digits.len() - digits.trim_start_matches('0').len();
        &field[zeros.min(digits.len().saturating_sub(1))..]
    });
    fields.collect()
}

/// The number of addresses in a prefix of `length` bits, in the IP version of `network`.
fn size(network: IpNet, length: u8) -> IBig {
    IBig::ONE << usize::from(network.max_prefix_len() - length)
}

/// The address at `offset` from the start of `network`; `None` if that is past its end.
fn address(network: IpNet, offset: &IBig) -> Option<IpAddr> {
    let fits = *offset < size(network, network.prefix_len());
    let offset = u128::try_from(offset).ok().filter(|_| fits)?;
    Some(match network.addr() {
        IpAddr::V4(base) => Ipv4Addr::from(base.to_bits() | u32::try_from(offset).ok()?).into(),
        IpAddr::V6(base) => Ipv6Addr::from(base.to_bits() | offset).to_canonical(),
    })
}

/// The length of a prefix that is `bits` longer than that of `network`.
fn extended_length(network: IpNet, bits: i64) -> Eval<u8> {
    let length = u8::try_from(bits.saturating_add(network.prefix_len().into())).ok();
    let length = length.filter(|&length| length <= network.max_prefix_len());
    length.ok_or_else(|| Fault::invalid("the prefix cannot be extended by so many bits"))
}

fn host(call: &Call<'_>, network: IpNet) -> Eval {
    let mut number = big_integer_of(call.number(1)?)?;
    if number < IBig::ZERO {
        number += size(network, network.prefix_len());
    }
    match address(network, &number) {
        Some(address) => Ok(address.to_string().into()),
        None => invalid("the prefix has no host of that number"),
    }
}

fn netmask(_: &Call<'_>, network: IpNet) -> Eval {
    match network {
        IpNet::V4(network) => Ok(network.netmask().to_string().into()),
        IpNet::V6(_) => invalid("an IPv6 prefix has no netmask"),
    }
}

fn subnet(call: &Call<'_>, network: IpNet) -> Eval {
    let (bits, number) = (call.integer(1)?, big_integer_of(call.number(2)?)?);
    if bits < 0 || number < IBig::ZERO {
        return Ok(call.unknown_because("`cidrsubnet` is given a negative number", Type::String));
    }
    let length = extended_length(network, bits)?;
    prefix_at(network, &(number * size(network, length)), length)
}

fn subnets(call: &Call<'_>, network: IpNet) -> Eval {
    let mut free = IBig::ZERO;
    let allocate = |index: usize| {
        let bits = call.integer(index)?;
        if !(1..=32).contains(&bits) {
            return invalid("a prefix must be extended by 1 to 32 bits");
        }
        if network.addr().is_unspecified() {
            return invalid("Terraform cannot divide a prefix that starts at zero");
        }
        let length = extended_length(network, bits)?;
        let size = size(network, length);
        let start = (&free + &size - IBig::ONE) / &size * &size;
        free = &start + size;
        prefix_at(network, &start, length)
    };
    Ok(string_list(
        (1..call.arguments.len())
            .map(allocate)
            .collect::<Eval<Vec<_>>>()?,
    ))
}

fn prefix_at(network: IpNet, offset: &IBig, length: u8) -> Eval<Value> {
    match address(network, offset) {
        Some(start) => Ok(format!("{start}/{length}").into()),
        None => invalid("the prefix has no room for that subnet"),
    }
}

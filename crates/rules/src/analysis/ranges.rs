//! Address ranges, parsed.

use std::fmt;
use std::sync::Arc;

use akslint_model::{Origin, Ranges, Setting, Unknown};
use ipnet::{IpNet, Ipv4Net};

use crate::limits::{IPV6_SUBNET_LENGTH, SUBNET_LENGTHS};

/// What a list of ranges is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RangeUse {
    /// A subnet's prefixes.
    Subnet,
    /// A network's address space.
    Network,
    /// A cluster's pod or service ranges, where an empty string means none.
    Cluster,
}

/// Why Azure refuses a CIDR range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CidrError {
    /// It is not CIDR notation.
    Malformed,
    /// It has host bits set, as 10.0.1.0/22 does. This is the range without them.
    HostBits(IpNet),
    /// This range has a prefix length that no subnet may have, such as /30.
    Length(IpNet),
}

/// A valid range.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Range<'a> {
    /// The addresses.
    pub net: IpNet,
    /// Where it came from; `None` for a default of AKS.
    pub origin: Option<&'a Origin>,
}

impl Range<'_> {
    /// The addresses, if they are IPv4.
    pub fn ipv4(&self) -> Option<Ipv4Net> {
        match self.net {
            IpNet::V4(net) => Some(net),
            IpNet::V6(_) => None,
        }
    }
}

impl fmt::Display for Range<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.net.fmt(f)
    }
}

/// The ranges of one attribute.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RangeList<'a> {
    /// Those that are known and valid.
    pub valid: Vec<Range<'a>>,
    /// Those that Azure refuses, as written. Only `invalid-cidr` reports them.
    pub invalid: Vec<(&'a str, &'a Origin, CidrError)>,
    /// Set if the list, or a member of it, is unknown.
    pub unknown_cause: Option<&'a Arc<Unknown>>,
}

impl<'a> RangeList<'a> {
    /// Parses `ranges`.
    pub fn read(ranges: &'a Ranges, purpose: RangeUse) -> Self {
        let mut list = Self {
            unknown_cause: ranges.unknown(),
            ..Self::default()
        };
        for range in ranges.value().into_iter().flatten() {
            match range {
                Setting::Known(text, _) if text.is_empty() && purpose == RangeUse::Cluster => {}
                Setting::Known(text, origin) => match parse(text, purpose) {
                    Ok(net) => {
                        let origin = Some(&**origin);
                        list.valid.push(Range { net, origin });
                    }
                    Err(error) => list.invalid.push((text, origin, error)),
                },
                Setting::Unknown(unknown) => {
                    list.unknown_cause = list.unknown_cause.or(Some(unknown));
                }
                Setting::Unset => {}
            }
        }
        list
    }

    /// This list, or AKS's `default` if it is empty.
    pub(super) fn or_default(mut self, default: Ipv4Net) -> Self {
        if self.valid.is_empty() && self.is_complete() {
            let (net, origin) = (default.into(), None);
            self.valid.push(Range { net, origin });
        }
        self
    }

    /// Whether every range is known and valid.
    pub fn is_complete(&self) -> bool {
        self.unknown_cause.is_none() && self.invalid.is_empty()
    }

    /// Whether it is known to have no range at all.
    pub fn is_empty(&self) -> bool {
        self.valid.is_empty() && self.is_complete()
    }

    /// The valid IPv4 ranges.
    pub fn ipv4(&self) -> impl Iterator<Item = (Ipv4Net, Range<'a>)> {
        let ranges = self.valid.iter();
        ranges.filter_map(|range| Some((range.ipv4()?, *range)))
    }
}

fn parse(text: &str, purpose: RangeUse) -> Result<IpNet, CidrError> {
    let net: IpNet = text.parse().map_err(|_| CidrError::Malformed)?;
    let fits_a_subnet = match net {
        IpNet::V4(_) => SUBNET_LENGTHS.contains(&net.prefix_len()),
        IpNet::V6(_) => net.prefix_len() == IPV6_SUBNET_LENGTH,
    };
    if purpose == RangeUse::Subnet && !fits_a_subnet {
        Err(CidrError::Length(net))
    } else if purpose == RangeUse::Cluster && matches!(net, IpNet::V6(_)) {
        // AKS accepts host bits here: the provider's acceptance tests deploy such ranges.
        Ok(net.trunc())
    } else if net != net.trunc() {
        Err(CidrError::HostBits(net.trunc()))
    } else {
        Ok(net)
    }
}

//! The URL of a remote source, read strictly.
//!
//! A source may come from a stranger's pull request, and its host decides under which name the cache
//! keeps the download. So anything is refused that git, ssh or an HTTP client might read in another way.

use std::fmt;

const SCHEMES: [(&str, &str); 4] = [
    ("https", "443"),
    ("http", "80"),
    ("ssh", "22"),
    ("git", "9418"),
];

/// Why a source cannot be fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unfetchable {
    /// It names a folder of this machine, or a way of fetching that akslint lacks.
    #[error("akslint fetches only from registries, git over https or ssh, and archives over https")]
    Transport,
    /// Its host or its path has a character that does not belong there.
    #[error("its URL is malformed")]
    Malformed,
    /// Git would take its `ref` for an option or a pattern.
    #[error("its `ref` is not the name of a branch, a tag or a commit")]
    Ref,
    /// Its `version` does not parse.
    #[error("its `version` is not a version constraint")]
    Version,
}

/// A URL on the network. It displays without its scheme, credentials and query.
#[derive(Clone)]
pub struct Url {
    pub(super) scheme: &'static str,
    user: Option<String>,
    /// In lower case, with a port unless that is the scheme's own.
    pub(super) host: String,
    /// The host and the port, as written.
    authority: String,
    /// Empty, or starts with `/`.
    pub(super) path: String,
    /// Without the `?`.
    pub(super) query: String,
}

impl Url {
    /// Reads `scheme://[user@]host[:port][/path][?query]`.
    pub fn parse(text: &str) -> Result<Self, Unfetchable> {
        let (scheme, rest) = text.split_once("://").ok_or(Unfetchable::Transport)?;
        let mut schemes = SCHEMES.into_iter();
        let known = schemes.find(|(name, _)| name.eq_ignore_ascii_case(scheme));
        let (scheme, own_port) = known.ok_or(Unfetchable::Transport)?;
        let rest = rest.replace(' ', "%20");
        let (rest, query) = rest.split_once('?').unwrap_or((&rest, ""));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, authority) = match authority.rsplit_once('@') {
            Some((user, authority)) => (Some(user), authority),
            None => (None, authority),
        };
        let (name, port) = match authority.rsplit_once(':') {
            Some((name, port)) if !port.ends_with(']') => (name, port),
            _ => (authority, own_port),
        };
        let is_ipv6 = |name: &str| {
            let inner = name.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
            inner.is_some_and(|inner| inner.parse::<std::net::Ipv6Addr>().is_ok())
        };
        // Git decodes an ssh URL before it looks for the host, so there `%2F` would end the user.
        let is_web = scheme.starts_with("http");
        let is_odd = |letter: char| letter.is_control() || matches!(letter, '#' | '\\');
        if text.contains(is_odd)
            || !is_name(name) && !is_ipv6(name)
            || port.parse::<u16>().is_err()
            || !is_web && user.is_some_and(|user| !user.split('@').all(is_name))
            // The `@` ends a password that has a `/` in it, which must not be printed as a path.
            || path.contains('@') && port != own_port
        {
            return Err(Unfetchable::Malformed);
        }
        let host = if port == own_port { name } else { authority };
        Ok(Self {
            scheme,
            user: user.map(|user| user.replace('@', "%40")),
            host: host.to_ascii_lowercase(),
            authority: authority.to_owned(),
            path: path.to_owned(),
            query: query.to_owned(),
        })
    }

    /// The host, with its port unless that is the scheme's own.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Whether its path has a number such as `1.2`, and so seems to name one release.
    pub fn has_version(&self) -> bool {
        let is_dotted = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b'.', b'0'..=b'9']);
        self.path.as_bytes().windows(3).any(is_dotted)
    }

    /// The same URL with `name=value` added to its query.
    pub fn with_parameter(&self, pair: &str) -> Self {
        let mut url = self.clone();
        url.query = format!("{}&{pair}", self.query)
            .trim_start_matches('&')
            .into();
        url
    }

    pub(super) fn is_web(&self) -> bool {
        self.scheme.starts_with("http")
    }

    /// Its credentials, as `user:password`.
    pub fn login(&self) -> Option<String> {
        let user = self.user.as_deref()?;
        let (name, password) = user.split_once(':').unwrap_or((user, ""));
        Some(decoded(&format!("{name}:{password}")))
    }

    /// The whole URL, which may hold credentials.
    pub fn with_secrets(&self) -> String {
        let (scheme, authority, path) = (self.scheme, &self.authority, &self.path);
        let user = self.user.as_ref().map(|user| format!("{user}@"));
        let mark = if self.query.is_empty() { "" } else { "?" };
        let (user, query) = (user.unwrap_or_default(), &self.query);
        format!("{scheme}://{user}{authority}{path}{mark}{query}")
    }

    /// The URL that `reference` means on the page at this one. It is left as it is unless it starts
    /// with `/`, `./` or `../`.
    pub fn join(&self, reference: &str) -> String {
        let (mut base, mut rest) = (self.clone(), reference);
        let parent = |path: &mut String| path.truncate(path.rfind('/').unwrap_or(0));
        base.query.clear();
        match reference.split_once('/') {
            Some(("", path)) if path.starts_with('/') => {
                return format!("{}:{reference}", self.scheme);
            }
            Some(("", path)) => (base.path, rest) = (String::new(), path),
            Some(("." | "..", _)) => parent(&mut base.path),
            _ => return reference.to_owned(),
        }
        while let Some((dots @ ("." | ".."), after)) = rest.split_once('/') {
            if dots == ".." {
                parent(&mut base.path);
            }
            rest = after;
        }
        format!("{}/{rest}", base.with_secrets())
    }

    /// The decoded value of the parameter `name`, which is taken out of the query.
    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        let value_of = |pair: &str| Some(decoded(pair.strip_prefix(name)?.strip_prefix('=')?));
        let value = self.query.split('&').find_map(value_of)?;
        let others = self.query.split('&').filter(|it| value_of(it).is_none());
        self.query = others.collect::<Vec<_>>().join("&");
        Some(value)
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.host, self.path)
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether `text` can be a host, a user or a part of a registry address, and cannot be an option.
pub(super) fn is_name(text: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-._".contains(letter);
    text.starts_with(|first: char| first != '-' && first != '.') && text.chars().all(is_allowed)
}

/// `text` with each `%XX` replaced by its byte.
fn decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escape = part.split_at_checked(2);
        match escape.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend("%".bytes().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_starts_from_the_page() {
        let page = Url::parse("https://example.com/a/b/download?x=1").unwrap();
        for (reference, url) in [
            ("./m.zip//aks?y=2", "https://example.com/a/b/m.zip//aks?y=2"),
            (".././m.zip", "https://example.com/a/m.zip"),
            ("../../../m.zip", "https://example.com/m.zip"),
            ("/m.zip", "https://example.com/m.zip"),
            ("//other.example/m.zip", "https://other.example/m.zip"),
            ("github.com/acme/m", "github.com/acme/m"),
        ] {
            assert_eq!(page.join(reference), url);
        }
    }
}

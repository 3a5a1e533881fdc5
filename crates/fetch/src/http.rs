//! GET requests. They go through the proxy that the environment names, and trust the certificates
//! that the system does.

use std::sync::{Arc, LazyLock};

use akslint_parser::Url;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::error::{Error, printable};
use crate::limits::{MAX_BYTES, STALL_LIMIT, TIME_LIMIT};

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds far faster than aws-lc"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots
        .iter()
        .map(|root| Certificate::from_der(root).to_owned());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::from(roots))
        .unversioned_rustls_crypto_provider(cryptography);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("akslint/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_connect(Some(STALL_LIMIT))
        .timeout_per_read(Some(STALL_LIMIT))
        .timeout_global(Some(TIME_LIMIT));
    config.build().into()
});

/// A successful answer.
pub(crate) struct Response {
    host: String,
    /// The header `X-Terraform-Get`.
    location: Option<String>,
    pub(crate) body: Vec<u8>,
}

/// Asks for `url`. A redirect to another host does not pass the `token` on.
pub(crate) fn get(url: &Url, token: Option<&str>) -> Result<Response, Error> {
    let host = url.host();
    let failed = |cause| match cause {
        ureq::Error::BodyExceedsLimit(_) => Error::TooLarge,
        cause if cause.to_string().contains("CaUsedAsEndEntity") => Error::answer(
            host,
            "shows the certificate of an authority as its own; it needs one with CA:FALSE",
        ),
        ureq::Error::Io(cause) => Error::Unreachable(host.into(), printable(&cause.to_string())),
        // Its message quotes the URL, in a form that may hide credentials from `printable`.
        ureq::Error::BadUri(_) | ureq::Error::Protocol(_) => {
            Error::answer(host, "gives a malformed answer")
        }
        cause => Error::Unreachable(host.into(), printable(&cause.to_string())),
    };
    let bearer = token.map(|token| format!("Bearer {}", token.trim()));
    let basic = url
        .login()
        .map(|it| format!("Basic {}", STANDARD.encode(it)));
    let mut request = AGENT.get(url.with_secrets());
    if let Some(credentials) = bearer.as_ref().or(basic.as_ref()) {
        request = request.header("authorization", credentials);
    }
    let mut answer = request.call().map_err(failed)?;
    let fault = match answer.status().as_u16() {
        200 | 204 => {
            let location = answer.headers().get("x-terraform-get");
            let location = location.and_then(|it| Some(it.to_str().ok()?.to_owned()));
            let body = answer.body_mut().with_config().limit(MAX_BYTES);
            return Ok(Response {
                host: host.to_owned(),
                location,
                body: body.read_to_vec().map_err(failed)?,
            });
        }
        401 | 403 if bearer.is_some() || basic.is_some() => "refuses the credentials",
        401 | 403 => {
            "wants credentials; for a registry, run `terraform login` or set TF_TOKEN_HOST"
        }
        404 => "has no such module, or does not show it without a token",
        status => &format!("answers with status {status}"),
    };
    Err(Error::answer(host, fault))
}

impl Response {
    /// The source that it sends a client on to, in a header or in a page's `<meta>` element.
    pub(crate) fn terraform_get(&self) -> Option<String> {
        self.location.clone().or_else(|| {
            let mut elements = str::from_utf8(&self.body).ok()?.split('<');
            let element = elements.find(|it| it.contains("\"terraform-get\""))?;
            let content = element.split_once("content=\"")?.1.split('"').next()?;
            Some(content.replace("&amp;", "&"))
        })
    }

    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(&self.body)
            .map_err(|_| Error::answer(&self.host, "does not answer as a module registry does"))
    }
}

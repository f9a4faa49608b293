//! The only code that uses the network.

pub mod chat;
mod guard;
pub mod hub;
pub mod titles;

use std::net::IpAddr;
use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

fn config() -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "the other provider is a long C build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    ureq::Agent::config_builder().user_agent(concat!("closecall/", env!("CARGO_PKG_VERSION"))).tls_config(tls.build())
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Whether nobody on the way could read a secret that is sent there.
fn is_private_line(uri: &Uri) -> bool {
    uri.scheme_str() == Some("https") || is_loopback(uri)
}

//! The only code that uses the network.

pub mod chat;
mod guard;
pub mod hub;
pub mod titles;

use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

fn config() -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "the other provider is a long C build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    ureq::Agent::config_builder().user_agent(concat!("closecall/", env!("CARGO_PKG_VERSION"))).tls_config(tls.build())
}

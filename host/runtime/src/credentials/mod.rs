//! Each person's own key or sign-in for a plugin's service, and the sign-in that an MCP plugin's callers share.

mod held;
mod management;
mod oauth;
mod personal;
mod sign_in;
mod slot;

pub(crate) use held::Credentials;
pub use management::{CredentialState, CredentialStatus};
pub(crate) use oauth::shared_client;
pub(crate) use personal::Personal;
pub use sign_in::SignIn;

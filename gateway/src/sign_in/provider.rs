//! The requests to an OAuth provider that signing in and renewing have in common.

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, CredentialStore, InMemoryCredentialStore, OAuthClientConfig,
};

use super::store::Grant;

/// A manager for the server at `url`, and the place where it leaves its tokens.
pub async fn manager(url: &str) -> Result<(AuthorizationManager, InMemoryCredentialStore), AuthError> {
    // Fails only if a provider is already installed.
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A company's provider often has a private address.
    let mut manager = AuthorizationManager::new_allowing_private_addresses(url).await?;
    let tokens = InMemoryCredentialStore::new();
    manager.set_credential_store(tokens.clone());
    Ok((manager, tokens))
}

pub async fn refresh(url: &str, grant: &Grant) -> Result<Grant, AuthError> {
    let (mut manager, tokens) = manager(url).await?;
    if grant.resource != url {
        // Discovery is rmcp's only way to learn the server's own name for itself.
        manager.resolve_metadata_from_challenge(grant.challenge.as_deref()).await?;
    }
    manager.set_metadata(grant.provider.clone());
    let mut client = OAuthClientConfig::new(&grant.credentials.client_id, url);
    client.client_secret.clone_from(&grant.client_secret);
    manager.configure_client(client)?;
    tokens.save(grant.credentials.clone()).await?;
    manager.refresh_token().await?;
    Ok(Grant { credentials: tokens.load().await?.ok_or(AuthError::AuthorizationRequired)?, ..grant.clone() })
}

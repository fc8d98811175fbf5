//! Signs a person in to one server, with a browser.

use std::io;
use std::time::Duration;

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, AuthorizationRequest, AuthorizationSession,
    CredentialStore, WWWAuthenticateParams,
};
use url::Url;

use super::account::Account;
use super::callback::{Callback, parameter};
use super::provider;
use super::store::{Grant, StoreError};
use crate::config::OAuth;

const PERSON_PATIENCE: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, thiserror::Error)]
pub enum SignInError {
    #[error("it does not ask for sign-in")]
    NotAsked,
    #[error("its provider registers no clients. Register one there, and put its id in the entry as oauth.clientId")]
    NoRegistration,
    #[error("its provider's address {0} is not https")]
    Insecure(String),
    #[error("its provider refused: {0}")]
    Refused(String),
    #[error("the browser did not come back within {} minutes", PERSON_PATIENCE.as_secs() / 60)]
    Abandoned,
    #[error(transparent)]
    OAuth(#[from] AuthError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The scopes that the entry names, or else those that the server does. A call that wanted more adds to what was given.
async fn scopes(
    manager: &AuthorizationManager,
    account: &Account,
    oauth: &OAuth,
    challenge: Option<&str>,
) -> Result<Vec<String>, SignInError> {
    let mut scopes =
        if oauth.scopes.is_empty() { manager.select_initial_scopes(&[]).await } else { oauth.scopes.clone() };
    let url = Url::parse(&account.url).map_err(AuthError::from)?;
    let asked = WWWAuthenticateParams::parse(challenge.unwrap_or_default(), &url);
    if asked.is_insufficient_scope() {
        scopes.extend(asked.scope.iter().flat_map(|scope| scope.split_whitespace()).map(str::to_owned));
        scopes.extend(account.store.grant()?.into_iter().flat_map(|grant| grant.credentials.granted_scopes));
    }
    scopes.sort();
    scopes.dedup();
    Ok(scopes)
}

/// The first address goes to the browser, and the second gets the secrets.
fn check_endpoints(provider: &AuthorizationMetadata, server: &str) -> Result<(), SignInError> {
    let is_safe =
        |url: &&String| url.starts_with("https://") || (url.starts_with("http://") && server.starts_with("http:"));
    let unsafe_one = [&provider.authorization_endpoint, &provider.token_endpoint].into_iter().find(|url| !is_safe(url));
    unsafe_one.map_or(Ok(()), |url| Err(SignInError::Insecure(url.clone())))
}

/// Names the client: by the entry's id, by its metadata document where the provider takes one, or by registering.
async fn identify(
    manager: &mut AuthorizationManager,
    provider: &AuthorizationMetadata,
    oauth: &OAuth,
    mut request: AuthorizationRequest,
) -> Result<AuthorizationRequest, SignInError> {
    let takes_documents = provider.additional_fields.get("client_id_metadata_document_supported") == Some(&true.into());
    if oauth.client_id.is_some() {
        (request.client_id, request.client_secret) = (oauth.client_id.clone(), oauth.client_secret.clone());
    } else if oauth.client_metadata_url.is_some() && takes_documents {
        request.client_metadata_url.clone_from(&oauth.client_metadata_url);
    } else if provider.registration_endpoint.is_some() {
        // The session would register by itself, but would not tell the secret, which renewing needs.
        let scopes: Vec<_> = request.scopes.iter().map(String::as_str).collect();
        let name = oauth.client_name.as_deref().unwrap_or(crate::NAME);
        let client = manager.register_client(name, &request.redirect_uri, &scopes).await?;
        (request.client_id, request.client_secret) = (Some(client.client_id), client.client_secret);
    } else {
        return Err(SignInError::NoRegistration);
    }
    Ok(request)
}

/// `show` gets the page that the person must open, and `tell` anything else that they should read.
pub async fn sign_in(
    account: &Account,
    oauth: &OAuth,
    show: impl FnOnce(&Url),
    tell: impl Fn(&str),
) -> Result<(), SignInError> {
    let earlier = account.store.grant()?.and_then(|grant| grant.challenge);
    let refused = account.store.refusal().and_then(|refusal| refusal.challenge);
    let challenge = refused.or(earlier);
    let (mut manager, tokens) = provider::manager(&account.url).await?;
    if let Some(issuer) = &oauth.issuer {
        manager.set_expected_issuer(issuer)?;
    }
    let found = manager.resolve_metadata_from_challenge(challenge.as_deref()).await?;
    if challenge.is_none() && !found.source.is_discovered() {
        return Err(SignInError::NotAsked);
    }
    let provider = found.metadata;
    check_endpoints(&provider, &account.url)?;
    manager.set_metadata(provider.clone());

    let callback = Callback::listen(oauth.callback_url.as_deref(), oauth.callback_port).await?;
    let request = AuthorizationRequest::new(callback.address.as_str())
        .with_initial_scope_selection()
        .with_scopes(scopes(&manager, account, oauth, challenge.as_deref()).await?);
    let request = identify(&mut manager, &provider, oauth, request).await?;
    let client_secret = request.client_secret.clone();
    let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)?;
    let page = Url::parse(session.get_authorization_url()).map_err(AuthError::from)?;
    show(&page);

    let state = parameter(&page, "state").expect("rmcp sends a state");
    let answer = tokio::time::timeout(PERSON_PATIENCE, callback.answer(&state, tell)).await;
    let answer = answer.map_err(|_| SignInError::Abandoned)??;
    if let Some(error) = parameter(&answer, "error") {
        let detail = parameter(&answer, "error_description").map(|detail| format!(" ({detail})"));
        return Err(SignInError::Refused(error + &detail.unwrap_or_default()));
    }
    session.handle_callback_url(answer.as_str()).await?;

    let credentials = tokens.load().await?.ok_or(AuthError::AuthorizationRequired)?;
    let resource = parameter(&page, "resource").unwrap_or_else(|| account.url.clone());
    let grant = Grant { credentials, client_secret, provider, resource, challenge };
    account.hide(&grant);
    account.store.lock().await?.save(&grant)?;
    account.note_signed_in();
    Ok(())
}

//! `URL` and `URLSearchParams`. A script holds only strings: a setter parses `href` again.

use rquickjs::{Ctx, Object, Result};
use url::{Url, form_urlencoded, quirks};

fn parts<'js>(ctx: Ctx<'js>, url: &Url) -> Result<Object<'js>> {
    let parts = Object::new(ctx)?;
    for (name, value) in [
        ("href", quirks::href(url)),
        ("origin", &quirks::origin(url)),
        ("protocol", quirks::protocol(url)),
        ("username", quirks::username(url)),
        ("password", quirks::password(url)),
        ("host", quirks::host(url)),
        ("hostname", quirks::hostname(url)),
        ("port", quirks::port(url)),
        ("pathname", quirks::pathname(url)),
        ("search", quirks::search(url)),
        ("hash", quirks::hash(url)),
    ] {
        parts.set(name, value)?;
    }
    Ok(parts)
}

pub fn parse(ctx: Ctx<'_>, input: String, base: Option<String>) -> Result<Option<Object<'_>>> {
    let url = match base {
        Some(base) => Url::parse(&base).and_then(|base| base.join(&input)),
        None => Url::parse(&input),
    };
    url.ok().map(|url| parts(ctx, &url)).transpose()
}

/// `None` if the value is invalid, which the standard has a setter ignore.
pub fn with_part(ctx: Ctx<'_>, href: String, part: String, value: String) -> Result<Option<Object<'_>>> {
    let changed = || {
        let mut url = Url::parse(&href).ok()?;
        match part.as_str() {
            "protocol" => quirks::set_protocol(&mut url, &value).ok()?,
            "username" => quirks::set_username(&mut url, &value).ok()?,
            "password" => quirks::set_password(&mut url, &value).ok()?,
            "host" => quirks::set_host(&mut url, &value).ok()?,
            "hostname" => quirks::set_hostname(&mut url, &value).ok()?,
            "port" => quirks::set_port(&mut url, &value).ok()?,
            "pathname" => quirks::set_pathname(&mut url, &value),
            "search" => quirks::set_search(&mut url, &value),
            "hash" => quirks::set_hash(&mut url, &value),
            _ => return None,
        }
        Some(url)
    };
    changed().map(|url| parts(ctx, &url)).transpose()
}

pub fn parse_query(query: String) -> Vec<Vec<String>> {
    form_urlencoded::parse(query.as_bytes()).map(|(name, value)| vec![name.into(), value.into()]).collect()
}

pub fn encode_query_text(text: String) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

//! What the `$` template and Pi's tools need from Rust.

use std::rc::Rc;

use globset::GlobBuilder;
use rquickjs::{Ctx, Result};

use super::Link;
use super::value::{Native, OrThrow, Text, strings};
use crate::protocol::Query;
use crate::shell;

pub fn install<'js>(native: &Native<'js>, link: &Rc<Link>) -> Result<()> {
    native.define("shellCommand", |ctx: Ctx<'js>, parts: Vec<Text>, values: Vec<Vec<Text>>| {
        let values: Vec<_> = values.into_iter().map(strings).collect();
        shell::command(&strings(parts), &values).map_err(|refusal| format!("$: {refusal}")).or_throw(&ctx)
    })?;
    native.define("describeCommand", |Text(text)| serde_json::json!(shell::describe(&text, false)).to_string())?;
    native.define("requestIn", |Text(text)| crate::replay::request_in(&text))?;
    native.define("commandWith", |ctx: Ctx<'js>, Text(bare), Text(settings)| {
        let built = shell::with_settings(&bare, serde_json::from_str(&settings).or_throw(&ctx)?);
        let (text, described) = built.map_err(|refusal| format!("$: {refusal}")).or_throw(&ctx)?;
        Result::Ok(vec![text, serde_json::to_string(&described).or_throw(&ctx)?])
    })?;
    native.define("matchGlob", |ctx: Ctx<'js>, Text(pattern), paths: Vec<Text>| {
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build().or_throw(&ctx)?.compile_matcher();
        Result::Ok(strings(paths).into_iter().filter(|path| glob.is_match(path)).collect::<Vec<_>>())
    })?;
    let link = link.clone();
    native.define("readable", move |ctx: Ctx<'js>, paths: Vec<Text>| {
        link.query::<Vec<String>>(Query::Readable(strings(paths))).or_throw(&ctx)
    })
}

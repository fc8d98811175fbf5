//! Answers what a script asks for only now and then, and keeps what it leaves for later ones.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

use futures::future::join_all;
use serde::Serialize;
use serde_json::{Value, json};

use super::channel::{Action, CatalogWish, Json, State, StateKey};
use super::link::Hooks;
use super::run::Run;
use super::suspects::{SuspectsRequest, suspects};
use super::{background, beside, put_back, saved_scripts};
use crate::catalog::Shape;
use crate::catalog::used::{self, Usage};
use crate::claude_code::description::CLAUDE_CODE;
use crate::claude_code::permission::Decision;
use crate::claude_code::plain;
use crate::claude_code::tools::{READ, SHELL, absolute, read_pattern};
use crate::nightly::UnseenStore;
use crate::protocol::store::Changes;
use crate::protocol::store::Store;
use crate::protocol::{Query, Queued};
use crate::turns::Nature;
use crate::undo::Reach;
use crate::{saved, store};

/// A verdict takes Claude Code about a millisecond, so past this many paths only those that need one get one.
const FEW: usize = 50;

fn text(value: impl Serialize) -> Result<String, String> {
    serde_json::to_string(&value).map_err(|error| error.to_string())
}

pub async fn reply(run: Rc<Run>, query: Query) -> Result<String, String> {
    let (hooks, callable) = (&run.hooks, &run.script.callable);
    let catalog = |wish| hooks.act::<Value>(Action::Catalog(wish));
    match query {
        Query::Undo(wish) => text(put_back::undo(&run, wish).await?),
        Query::Beside(file, stops) => text(beside::state(&run, &file, stops).await?),
        Query::Jobs(_) if run.script.agent_id.is_some() => {
            Err("A subagent has no scripts in the background.".to_owned())
        }
        Query::Jobs(None) => text(background::list(&run.session)),
        Query::Jobs(Some(id)) if id == run.id => Err("To stop itself, a script calls exit().".to_owned()),
        Query::Jobs(Some(id)) => text(background::stop_named(&run.session, &id, "Another script stopped it.").await?),
        Query::Store => store_of(&run).await.map(|store| store.to_json()),
        Query::Readable(paths) => text(readable(hooks, paths).await),
        Query::Turns(moves) => {
            let natures = natures(&run, &Vec::from_iter(moves.joining.iter().map(|(call, _)| call))).await?;
            text(run.turns.borrow_mut().advance(moves, natures))
        }
        Query::Reads(call) => text(natures(&run, &[&call]).await?.iter().all(|nature| nature.reads)),
        Query::Scripts(name) => {
            let found = saved_scripts::readable(hooks, &name).await?;
            let picked = saved::pick(&found, &name);
            let (data, project) = (run.script.data_folder.as_ref(), run.script.root.as_ref());
            if let Some(unseen) = picked.and_then(|script| UnseenStore::of(data, project, script, run.job.get())) {
                unseen.check(&store_of(&run).await?)?;
            }
            if let Some((name, Some(Ok(code)))) = picked.map(|script| (&script.name, &script.code)) {
                run.is_atomic.update(|is_atomic| is_atomic || saved::is_atomic(code));
                run.verdicts.borrow_mut().load(run.script.starter, name, code);
            }
            text(found)
        }
        Query::Schema { tool, fresh } => {
            let names = Vec::from_iter(callable.contains(&tool).then_some(tool));
            text(catalog(CatalogWish { needed: names.clone(), names, fresh, is_full: false }).await?)
        }
        Query::Catalog { schemas } => text(
            catalog(CatalogWish { names: callable.clone(), needed: Vec::new(), fresh: false, is_full: schemas })
                .await?,
        ),
        Query::Absence(server) => text(super::servers::absence(&run, &server).await),
        Query::Tool(_) => text(()),
    }
}

async fn store_of(run: &Run) -> Result<Store, String> {
    if let Some(job) = run.job.get() {
        return job.store();
    }
    let (name, _) = store_state(&run.hooks).await?;
    store::open(&store_folder(run), name.as_deref()).map_err(|error| error.to_string())
}

async fn natures(run: &Run, calls: &[&Queued]) -> Result<Vec<Nature>, String> {
    if calls.is_empty() {
        return Ok(Vec::new());
    }
    // From outside, since an earlier command may have moved the shell.
    let place = run.hooks.outside().place().await?;
    let cwd = if run.script.agent_id.is_some() { &run.script.cwd } else { &place.cwd };
    let mut folders = HashMap::new();
    for Queued { tool, input, .. } in calls.iter().filter(|call| call.tool != SHELL) {
        if !run.readers.borrow().contains_key(tool) {
            let reads = CLAUDE_CODE.only_reads(tool) || run.hooks.only_reads(tool, input).await;
            run.readers.borrow_mut().insert(tool.clone(), reads);
        }
    }
    let only_reads = async |call: &&Queued| {
        let known = run.readers.borrow().get(&call.tool).copied();
        if let Some(reads) = known { reads } else { run.hooks.only_reads(&call.tool, &call.input).await }
    };
    let reads = join_all(calls.iter().map(only_reads)).await;
    let has_several_folders = calls.iter().any(|call| call.folder != calls[0].folder);
    let nature = |(call, reads): (&&Queued, bool)| {
        let folder = folders.entry(call.folder.clone().unwrap_or_default()).or_insert_with_key(|given| {
            let path = absolute(given, cwd, &place.home);
            std::fs::canonicalize(&path).map_or(path, |real| real.to_string_lossy().into_owned())
        });
        let command = call.input["command"].as_str().filter(|_| call.tool == SHELL && !reads && has_several_folders);
        let named = command.into_iter().flat_map(|command| Reach::of(command, cwd.as_ref()).paths);
        let elsewhere = named.filter(|path| !path.starts_with(&folder)).collect();
        Nature { reads, folder: (call.tool == SHELL).then(|| folder.clone()), elsewhere }
    };
    Ok(calls.iter().zip(reads).map(nature).collect())
}

/// A prompt that a rule or a plugin made counts as a no, since nobody is asked here.
pub async fn may_read(hooks: &Hooks, path: &str, may_be_outside: bool) -> bool {
    let verdict = hooks.check(READ, json!({ "file_path": path })).await;
    let is_only_outside =
        verdict.decision == Decision::Ask && verdict.cause("rule").or(verdict.cause("plugin")).is_none();
    verdict.decision == Decision::Allow || (may_be_outside && is_only_outside)
}

/// Those of a search's files that no Read rule keeps from a script.
async fn readable(hooks: &Hooks, paths: Vec<String>) -> Vec<String> {
    let picked = if paths.len() > FEW { suspects_among(hooks, &paths).await } else { None };
    let is_suspect = |at: usize| picked.as_ref().is_none_or(|picked| picked.binary_search(&at).is_ok());
    let verdicts =
        join_all(paths.iter().enumerate().map(async |(at, path)| !is_suspect(at) || may_read(hooks, path, true).await))
            .await;
    paths.into_iter().zip(verdicts).filter_map(|(path, may)| may.then_some(path)).collect()
}

/// The names of those that are on, if Claude Code says. One that has failed in part may still have its hooks.
pub async fn other_plugins(hooks: &Hooks) -> Option<Vec<String>> {
    let is_another =
        |plugin: &&Value| plugin["name"] != "codemode" && plugin["scope"] != "builtin" && plugin["state"] != "disabled";
    let plugins = hooks.state(StateKey::Plugins).await;
    Some(plugins.as_array()?.iter().filter(is_another).map(|plugin| plain(&plugin["name"])).collect())
}

/// The places of the paths that need a verdict, or `None` if all do.
async fn suspects_among(hooks: &Hooks, paths: &[String]) -> Option<Vec<usize>> {
    // Another plugin's hook may refuse any file, for reasons that no rule shows.
    if !other_plugins(hooks).await?.is_empty() {
        return None;
    }
    let in_force = hooks.state(StateKey::Rules).await;
    let rules = in_force["rules"].as_array()?.iter().filter(|rule| rule["behavior"] != "allow");
    let patterns = rules.filter_map(|rule| read_pattern(rule["rule"].as_str()?)).map(str::to_owned).collect();
    let place = hooks.place().await.ok()?;
    let anchors = ["/".to_owned(), format!("{}/.claude", place.home), place.home, place.root, place.cwd]
        .map(PathBuf::from)
        .into();
    let picked = suspects(SuspectsRequest { paths: paths.iter().map(PathBuf::from).collect(), patterns, anchors });
    // One of the others is tried too, in case something else refuses them all.
    match (0..paths.len()).find(|at| picked.binary_search(at).is_err()) {
        Some(other) if !may_read(hooks, &paths[other], true).await => None,
        _ => Some(picked),
    }
}

fn store_folder(run: &Run) -> PathBuf {
    format!("{}/store", run.script.data_folder).into()
}

/// The transcript keeps only the name of the store's state, so that resume, fork and rewind each find the values as they
/// stood. A reference of another version gets a name that no state has.
async fn store_state(hooks: &Hooks) -> Result<(Option<String>, u32), String> {
    let State { value, version } = hooks.act(Action::State(StateKey::Store)).await?;
    Ok((value.map(|Json(kept)| if kept["version"] == 1 { plain(&kept["file"]) } else { "none".to_owned() }), version))
}

pub async fn change_store(run: &Run, changes: &Changes) -> Result<(), String> {
    if let Some(job) = run.job.get() {
        return job.change_store(changes);
    }
    // Another agent's script may write at the same time, and then this one starts over from its result.
    loop {
        let (name, version) = store_state(&run.hooks).await?;
        let name =
            store::change(&store_folder(run), name.as_deref(), changes.clone()).map_err(|error| error.to_string())?;
        if run.hooks.act(Action::SetStore((name, version))).await? {
            return Ok(());
        }
    }
}

/// Remembers the MCP tools that scripts use in this project, so that a later conversation starts with their types.
pub async fn note_used(run: &Run, mut shapes: BTreeMap<String, Shape>) -> Result<(), String> {
    shapes.retain(|tool, shape| run.session.saved_shapes.borrow().get(tool) != Some(shape));
    if shapes.is_empty() {
        return Ok(());
    }
    let names = run.script.callable.clone();
    let needed = shapes.keys().filter(|tool| names.contains(tool)).cloned().collect();
    let catalog: Value =
        run.hooks.act(Action::Catalog(CatalogWish { names, needed, fresh: false, is_full: false })).await?;
    let catalog = serde_json::from_str(&catalog.to_string()).map_err(|error| error.to_string())?;
    let path: PathBuf = run.hooks.act(Action::ShapesFile(())).await?;
    used::learn(&path, Usage { shapes: shapes.clone(), catalog }).map_err(|error| error.to_string())?;
    run.session.saved_shapes.borrow_mut().extend(shapes);
    Ok(())
}

//! Answers a script's `ask` from a model.

use std::time::Duration;

use serde_json::{Value, json};
use uuid::Uuid;

use super::allowance::Claim;
use super::call::NestedCall;
use super::channel::{Action, Json, Usage};
use super::price;
use crate::ask::{Prompt, admit};
use crate::claude_code::{denied, done, failed, plain};
use crate::limits::{ASK_REPLY_TOKENS, CHARS_PER_TOKEN};
use crate::pattern;
use crate::protocol::Answer;

const PAUSES_MS: [u64; 5] = [1000, 2000, 4000, 8000, 16_000];

/// `None` if it was cancelled.
pub async fn answer(call: &NestedCall) -> Option<Answer> {
    // Claude Code rejects a model that the organization does not allow.
    let answer = try_answer(call).await.unwrap_or_else(|why| (!call.run.cancel.is_cancelled()).then(|| denied(why)));
    let answer = call.found.borrow().own_answer.clone().or(answer)?;
    Some(Answer { read_only: Some(true), ..answer })
}

async fn try_answer(call: &NestedCall) -> Result<Option<Answer>, String> {
    let (run, settings) = (&call.run, &call.run.script.settings);
    let input = call.order.input.to_string();
    let Prompt { prompt, system, model, schema } =
        admit(&input, run.model_calls.get(), settings.max_model_calls, "the maxModelCalls setting")?;
    run.model_calls.update(|made| made + 1);
    let usage: Usage = run.hooks.act(Action::Usage(())).await?;
    let small = usage.small_model.filter(|name| !name.is_empty()).unwrap_or("haiku".to_owned());
    let model = model.unwrap_or(small.clone());
    let name = model.trim().to_lowercase();
    let is_small = model == small || pattern!(r"^(claude-[\d-]*)?haiku(-[\d-]+|-latest)?$").is_match(&name);
    let claim = Claim {
        dear_model: (!is_small && !settings.ask_models.contains(&name)).then_some(name),
        // No token is shorter than a byte.
        most: (input.len() + ASK_REPLY_TOKENS) as u64,
        likely: prompt.len().div_ceil(CHARS_PER_TOKEN) as u64,
    };
    let conversation = run.session.conversation();
    conversation.spending.reserve(call, &claim).await?;
    let mut request =
        json!({ "model": model, "prompt": prompt, "system": system, "schema": schema, "maxTokens": ASK_REPLY_TOKENS });
    request.as_object_mut().iter_mut().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    let answer = complete(call, request, claim.likely, is_small).await;
    conversation.spending.settle(&claim, call.found.borrow().tokens.unwrap_or(0));
    answer
}

async fn complete(
    call: &NestedCall,
    mut request: Value,
    likely_tokens: u64,
    is_small: bool,
) -> Result<Option<Answer>, String> {
    let (hooks, cancel) = (&call.run.hooks, &call.run.cancel);
    let mut pauses = PAUSES_MS.into_iter();
    while !cancel.is_cancelled() {
        let key = hooks.link.new_id();
        let reply =
            cancel.run_until_cancelled(hooks.act::<Value>(Action::Complete((key, Json(request.clone()))))).await;
        let reply = reply.transpose()?.unwrap_or_else(|| {
            hooks.outside().tell(Action::Cut(key));
            json!({ "reason": "aborted" })
        });
        let count = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
        let tokens = ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
            .map(count)
            .iter()
            .sum::<u64>();
        let is_aborted = reply["reason"] == "aborted";
        // The prompt is paid for, though no usage comes back.
        let (tokens, output) = (if is_aborted && tokens == 0 { likely_tokens } else { tokens }, count("output_tokens"));
        call.found.borrow_mut().tokens = Some(tokens);
        call.found.borrow_mut().price = price::of_ask(tokens - output, output, is_small);
        let (status, error) = (&reply["status"], plain(&reply["error"]));
        let is_busy = status == 529 || error.contains("rate_limit") || error.contains("overloaded");
        return Ok(Some(match () {
            // Claude Code gives no stop reason.
            () if output >= ASK_REPLY_TOKENS as u64 => {
                failed(format!("the reply was cut at {ASK_REPLY_TOKENS} tokens. Ask for less."))
            }
            () if reply["isAnswered"] == true => done(plain(&reply["text"])),
            () if reply["reason"] == "empty-reply" => failed("the model gave no text."),
            () if is_aborted => break,
            // The prompt has the schema too, for a provider that refuses this one.
            () if status == 400 && request.as_object_mut().and_then(|fields| fields.remove("schema")).is_some() => {
                continue;
            }
            () if is_busy && let Some(ms) = pauses.next() => {
                // Calls that failed together must not come back together.
                let spread = ms * u64::from(Uuid::new_v4().as_bytes()[0]) / 1024;
                cancel.run_until_cancelled(tokio::time::sleep(Duration::from_millis(ms + spread))).await;
                continue;
            }
            () => failed(format!(
                "{} gave {error} (status {status}).",
                plain(reply.get("model").unwrap_or(&request["model"]))
            )),
        }));
    }
    Ok((!cancel.is_cancelled()).then(|| failed("the request was cut short.")))
}

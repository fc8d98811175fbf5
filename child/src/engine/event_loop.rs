//! Starts a script, and feeds it answers and timers until nothing is left to wait for.

use std::cell::Cell;
use std::rc::Rc;

use codemode_builtins as builtins;
use codemode_quickjs::{Heap, Metered};
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Error, Function, Object, Promise, Result, Runtime, Value};

use super::calls::Calls;
use super::chance::Chance;
use super::explain::{Loaded, SCRIPT, explain};
use super::modules::Modules;
use super::rejections::Rejections;
use super::replayed::Replayed;
use super::timers::Timers;
use super::value::{Native, Text};
use super::{Job, Link, arguments, dialects, discovery, output, saved, schemas, store};
use crate::failure::{Failure, Kind};
use crate::limits::{MIB, STACK_BYTES};
use crate::source::Prepared;

pub fn run(job: Job, link: &Rc<Link>) -> ! {
    let internal = |error: Error| -> ! { link.end(Err(Kind::Internal(error.to_string()).into())) };
    let prepared = job.script.prepare().unwrap_or_else(|failure| link.end(Err(failure)));
    let (heap_mib, ending) = (job.limits.heap_mib, link.clone());
    let heap = Heap::new(heap_mib as usize * MIB, move || ending.end(Err(Kind::Heap(heap_mib).into())));
    let runtime = Runtime::new_with_alloc(Metered(heap.clone())).unwrap_or_else(|error| internal(error));
    runtime.set_max_stack_size(STACK_BYTES);
    let modules = Modules::default();
    runtime.set_loader(modules.clone(), modules.clone());
    let rejections = Rejections::track(&runtime);
    Context::full(&runtime).unwrap_or_else(|error| internal(error)).with(|ctx| {
        heap.pace_collections(&ctx);
        builtins::install(&ctx, heap.clone(), builtins::Options::default()).unwrap_or_else(|error| internal(error));
        let run = Run::new(ctx, job, link, heap, &modules).unwrap_or_else(|error| internal(error));
        link.end(run.to_end(&prepared, &rejections).map_err(|stop| run.explain(stop, &prepared)))
    })
}

/// Why the loop stopped short of success.
enum Stop<'js> {
    Threw(Error),
    Unhandled(Value<'js>),
    Stalled,
}

impl From<Error> for Stop<'_> {
    fn from(error: Error) -> Self {
        Self::Threw(error)
    }
}

struct Run<'js> {
    ctx: Ctx<'js>,
    /// The exports of `js/main.js`.
    main: Object<'js>,
    calls: Rc<Calls<'js>>,
    timers: Rc<Timers<'js>>,
    unfilled_output: Rc<Cell<usize>>,
    saved: Loaded,
}

impl<'js> Run<'js> {
    fn new(ctx: Ctx<'js>, job: Job, link: &Rc<Link>, heap: Rc<Heap>, modules: &Modules) -> Result<Self> {
        let native = Native(modules.exports(&ctx, "engine/native.js")?.get("functions")?);
        let loading = modules.clone();
        native.define("exportsOf", move |ctx: Ctx<'js>, Text(name)| loading.exports(&ctx, &name))?;
        native.define("setCompareSource", builtins::set_compare_source)?;
        native.define("setDateSource", builtins::set_date_source)?;
        native.define("roundedInteger", builtins::rounded_integer)?;
        native.define("web", crate::web::functions)?;
        native.define("locale", crate::locale::functions)?;
        let metered = heap.clone();
        let meter: crate::data::Meter = Rc::new(move |before, after| {
            metered.release(before);
            metered.charge(after);
        });
        native.define("data", move |ctx: Ctx<'js>| crate::data::functions(ctx, &meter))?;
        discovery::install(&native, link, job.tools, job.unlisted, job.servers)?;
        arguments::install(&native, link)?;
        dialects::install(&native, link)?;
        store::install(&native, link)?;
        schemas::install(&native)?;
        native.0.set("args", job.args)?;
        let (timers, chance) = (Timers::install(&native, link)?, Chance::install(&native, job.replay.clone())?);
        let replayed = job.replay.map(|replay| Replayed::new(replay, link.clone(), timers.clone()));
        Ok(Self {
            calls: Calls::install(&native, link, heap, job.host, job.limits.max_calls, chance, replayed)?,
            timers,
            unfilled_output: output::install(&native, link, job.wants_value)?,
            saved: saved::install(&native, link)?,
            main: modules.exports(&ctx, "main.js")?,
            ctx,
        })
    }

    fn to_end(&self, prepared: &Prepared, rejections: &Rejections) -> std::result::Result<(), Stop<'js>> {
        let mut options = EvalOptions::default();
        options.strict = false;
        options.filename = Some(SCRIPT.to_owned());
        let script: Function = self.ctx.eval_with_options(prepared.code.as_str(), options)?;
        self.calls.begin();
        let body: Promise = self.main.get::<_, Function>("start")?.call((script,))?;
        let mut finish = Some(self.main.get::<_, Function>("finish")?);
        loop {
            self.run_jobs()?;
            let returned: Option<bool> = body.result().transpose()?;
            // A `return` drops the timers, unless a promise in the output may be waiting for one.
            let timer = self.timers.until_next().filter(|_| returned != Some(true) || self.unfilled_output.get() > 0);
            let is_idle = self.calls.pending() == 0 && timer.is_none_or(|time| !time.is_zero());
            if is_idle && self.main.get::<_, Function>("startUnstarted")?.call((timer.is_some(),))? {
                continue;
            } else if self.calls.pending() > 0 || timer.is_some() {
                if !self.calls.deliver_next(&self.ctx, timer)?
                    && let Some(callback) = self.timers.take_due()
                {
                    callback.call::<_, ()>(())?;
                }
            } else if let Some(finish) = finish.take_if(|_| returned.is_some()) {
                finish.call::<_, ()>(())?;
            } else if let Some(reason) = rejections.first(&self.ctx) {
                // Only now is it certain that no handler will come.
                return Err(Stop::Unhandled(reason));
            } else if returned.is_none() || self.unfilled_output.get() > 0 {
                return Err(Stop::Stalled);
            } else {
                return Ok(self.main.get::<_, Function>("close")?.call((self.timers.until_next().is_some(),))?);
            }
        }
    }

    fn run_jobs(&self) -> Result<()> {
        self.ctx
            .drain_jobs()
            .map_err(|error| error.into_value(&self.ctx).map_or_else(|error| error, |thrown| self.ctx.throw(thrown)))
    }

    fn explain(&self, stop: Stop<'js>, prepared: &Prepared) -> Failure {
        let (kind, thrown): (fn(String) -> Kind, _) = match stop {
            Stop::Stalled => return Kind::Stalled.into(),
            Stop::Unhandled(reason) => (Kind::Unhandled, reason),
            Stop::Threw(Error::Exception) => (Kind::Thrown, self.ctx.catch()),
            Stop::Threw(other) => return Kind::Internal(other.to_string()).into(),
        };
        explain(&self.main, thrown, kind, prepared, &self.saved, self.calls.pending() > 0)
    }
}

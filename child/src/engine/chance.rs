//! The clock and the random values that a script sees. Each call records those that were read since the call before,
//! and a resumed script is given them again, so that it makes the same calls.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use chacha20::ChaCha12Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use rquickjs::{Ctx, Exception, Result, TypedArray};

use super::explain::site;
use super::value::{Native, OrThrow};
use crate::protocol::Trace;
use crate::replay::SharedReplay;

/// How many different times are recorded between two calls. A script that reads more is waiting or measuring.
const TIMES_KEPT: usize = 1024;
/// How often a corrected script may read the last recorded time again, before a loop that waits for it is let go.
const REPEATS: u32 = 1000;

/// Milliseconds since 1970.
fn wall_clock() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1000.0
}

/// One script's clock and random values.
pub struct Chance {
    replay: Option<SharedReplay>,
    clock: RefCell<Clock>,
    random: RefCell<Random>,
}

#[derive(Default)]
struct Clock {
    /// What was read since the last call.
    read: Vec<(f64, u32)>,
    /// The recorded call whose times are being given, and those that are left.
    source: Option<u32>,
    recorded: VecDeque<(f64, u32)>,
}

#[derive(Default)]
struct Random {
    stream: Option<([u32; 8], ChaCha12Rng)>,
    /// Whether a value was drawn since the last call.
    is_drawn: bool,
}

impl Chance {
    /// Defines the native functions.
    pub fn install<'js>(native: &Native<'js>, replay: Option<SharedReplay>) -> Result<Rc<Self>> {
        let chance = Rc::new(Self { replay, clock: RefCell::default(), random: RefCell::default() });
        let [time, number, bytes, uuid] = std::array::from_fn(|_| chance.clone());
        native.define("now", move |is_precise: bool| time.now(is_precise))?;
        native.define("random", move |ctx: Ctx<'js>| {
            // The 53 bits that a double holds.
            number.draw(&ctx, |stream| (stream.next_u64() >> 11) as f64 / (1u64 << 53) as f64)
        })?;
        native.define("randomBytes", move |ctx: Ctx<'js>, length: usize| {
            let mut drawn = vec![0; length];
            bytes.draw(&ctx, |stream| stream.fill_bytes(&mut drawn))?;
            TypedArray::<u8>::new_copy(ctx, drawn)
        })?;
        native.define("randomUuid", move |ctx: Ctx<'js>| {
            let mut drawn = [0; 16];
            uuid.draw(&ctx, |stream| stream.fill_bytes(&mut drawn))?;
            Result::Ok(uuid::Builder::from_random_bytes(drawn).into_uuid().to_string())
        })?;
        Ok(chance)
    }

    /// The trace of a call that the script makes now.
    pub fn take_trace(&self) -> Trace {
        let mut random = self.random.borrow_mut();
        let is_drawn = std::mem::take(&mut random.is_drawn);
        Trace {
            at: wall_clock() as u64,
            clock: std::mem::take(&mut self.clock.borrow_mut().read),
            seed: random.stream.as_ref().filter(|_| is_drawn).map(|(seed, _)| *seed),
            ..Trace::default()
        }
    }

    fn recorded_seed(&self, ctx: &Ctx<'_>) -> Option<[u32; 8]> {
        let replay = self.replay.as_ref()?;
        let stack = Exception::from_message(ctx.clone(), "").ok().and_then(|error| error.stack());
        replay.lock().upcoming_seed(site(&stack.unwrap_or_default()))
    }

    fn now(&self, is_precise: bool) -> f64 {
        let mut clock = self.clock.borrow_mut();
        if clock.read.is_empty() {
            let (source, times) = self.replay.as_ref().and_then(|replay| replay.lock().upcoming_times()).unzip();
            if source != clock.source {
                clock.source = source;
                clock.recorded = times.unwrap_or_default().into();
                clock.recorded.back_mut().into_iter().for_each(|(_, count)| *count = count.saturating_add(REPEATS));
            }
        }
        let recorded = clock.recorded.front_mut().map(|(time, count)| {
            *count = count.saturating_sub(1);
            *time
        });
        clock.recorded.pop_front_if(|(_, count)| *count == 0);
        let time = recorded.unwrap_or_else(wall_clock);
        // Few enough digits to come back from JSON as the same number.
        let time = if is_precise { (time * 100.0).round() / 100.0 } else { time.floor() };
        let has_room = clock.read.len() < TIMES_KEPT;
        match clock.read.last_mut() {
            Some((last, count)) if *last == time => *count = count.saturating_add(1),
            _ if has_room => clock.read.push((time, 1)),
            _ => {}
        }
        time
    }

    fn draw<T>(&self, ctx: &Ctx<'_>, take: impl FnOnce(&mut ChaCha12Rng) -> T) -> Result<T> {
        let is_first = !std::mem::replace(&mut self.random.borrow_mut().is_drawn, true);
        // Before the borrow, since making a stack can run the script's own code.
        let recorded = if is_first { self.recorded_seed(ctx) } else { None };
        let mut random = self.random.borrow_mut();
        if is_first || random.stream.is_none() {
            // Where a corrected script has put a call between two draws, the stream goes on, so that no value repeats.
            if recorded.is_none() || recorded != random.stream.as_ref().map(|(seed, _)| *seed) {
                let seed = recorded.map_or_else(new_seed, Ok).or_throw(ctx)?;
                let bytes = std::array::from_fn(|at| seed[at / 4].to_le_bytes()[at % 4]);
                random.stream = Some((seed, ChaCha12Rng::from_seed(bytes)));
            }
        }
        Ok(take(&mut random.stream.as_mut().expect("it is set at the first draw").1))
    }
}

fn new_seed() -> std::result::Result<[u32; 8], getrandom::Error> {
    let mut bytes = [[0; 4]; 8];
    getrandom::fill(bytes.as_flattened_mut())?;
    Ok(bytes.map(u32::from_le_bytes))
}

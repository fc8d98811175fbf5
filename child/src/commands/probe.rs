//! Confines this process as a run does, and reports what each of its two threads can still do.

use std::sync::Barrier;
use std::thread;

use super::Outcome;
use crate::confine::{self, Probe};

pub fn main() -> Outcome {
    let _runtime = super::start_clean()?;
    let landlock = confine::deny_files();
    let confined = Barrier::new(2);
    let probe = thread::scope(|scope| {
        let engine = scope.spawn(|| {
            confined.wait();
            confine::probe()
        });
        let seccomp = confine::deny_system_calls();
        confined.wait();
        let (here, there) = (confine::probe(), engine.join().expect("the probe does not panic"));
        let attempts = here.iter().map(|&(name, _)| name.to_owned()).collect();
        let escapes = here.iter().zip(there).filter(|(here, there)| here.1 || there.1).map(|(here, _)| here.0.to_owned());
        Probe { landlock, seccomp, attempts, escapes: escapes.collect() }
    });
    super::print_json(&probe)
}

//! Decides when each call may start. Changes take turns in the order made: on each MCP server, and in each folder.
//! The calls of a `Promise.all`, as `[cp a a.bak, Edit a]`, keep their order too, as direct calls of one message do.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use crate::catalog::names::server_of;
use crate::protocol::{Moves, Standing};

/// What a driver knows of a call that joins.
#[derive(serde::Deserialize)]
pub struct Nature {
    /// It is known to change nothing.
    pub reads: bool,
    /// Where a command runs, spelled in one way for each folder.
    pub folder: Option<String>,
    /// The paths outside that folder which the command names.
    #[serde(default)]
    pub elsewhere: Vec<PathBuf>,
}

/// Where calls can get in each other's way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Lane {
    Server(String),
    Folder(String),
    File(u32),
    Batch(u32),
}

/// In a batch, calls of one kind are left to the other lanes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Mcp,
    /// With this tool.
    Change(String),
    Command {
        folder: PathBuf,
        elsewhere: Vec<PathBuf>,
    },
}

/// `npm install` at the top bears on `npm test` in a package, and so does `cp ../lib/out .` on a build in `lib`.
fn reaches(folder: &PathBuf, elsewhere: &[PathBuf], other: &Path) -> bool {
    elsewhere.iter().chain([folder]).any(|path| path.starts_with(other) || other.starts_with(path))
}

impl Kind {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Command { folder: one, elsewhere }, Self::Command { folder: two, elsewhere: its }) => {
                one == two || !(reaches(one, elsewhere, two) || reaches(two, its, one))
            }
            _ => self == other,
        }
    }
}

/// What decides whether two calls of one lane may overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Manner {
    reads: bool,
    /// The `parallel()` that made the call.
    group: Option<u32>,
    /// Present in a lane where the calls of one of its items keep their order.
    item: Option<u32>,
    kind: Option<Kind>,
}

impl Manner {
    /// A read waits for a change too: a server that keeps one file would answer from half of it.
    fn may_overlap(&self, other: &Self) -> bool {
        (self.reads && other.reads)
            || (self.group.is_some() && self.group == other.group && (self.item.is_none() || self.item != other.item))
            || self.kind.as_ref().zip(other.kind.as_ref()).is_some_and(|(one, two)| one.is_like(two))
    }
}

/// The lanes in which a call needs a turn.
fn lanes(tool: &str, standing: Standing, Nature { reads, folder, elsewhere }: Nature) -> Vec<(Lane, Manner)> {
    let server = server_of(tool);
    let manner = |item, kind| Manner { reads, group: standing.group, item, kind };
    let command = folder.as_ref().map(|folder| Kind::Command { folder: folder.into(), elsewhere });
    let change = || command.unwrap_or_else(|| Kind::Change(tool.to_owned()));
    let kind = server.map(|_| Kind::Mcp).or_else(|| (!reads).then(change));
    // A script may watch a command with reads that it makes later.
    let folder = folder.filter(|_| !reads && !standing.is_beside).map(Lane::Folder);
    let own = server.map(|server| Lane::Server(server.to_owned())).or(folder).map(|lane| (lane, manner(None, None)));
    let file = standing.file.map(|first| (Lane::File(first), manner(Some(standing.item), None)));
    let batch = standing.batch.map(|batch| (Lane::Batch(batch), manner(Some(standing.item), kind)));
    [own, file, batch].into_iter().flatten().collect()
}

#[derive(Default)]
struct Line {
    /// How many of each manner have their turn.
    started: HashMap<Manner, usize>,
    waiting: VecDeque<(u32, Manner)>,
}

impl Line {
    fn start_next(&mut self) -> Option<u32> {
        let is_clear = |(_, manner): &mut (u32, Manner)| self.started.keys().all(|other| manner.may_overlap(other));
        let (id, manner) = self.waiting.pop_front_if(is_clear)?;
        *self.started.entry(manner).or_default() += 1;
        Some(id)
    }
}

struct Member {
    lanes: Vec<(Lane, Manner)>,
    /// In how many of them it has its turn.
    turns: usize,
}

/// The calls that have joined and not left. Each method gives those whose turn has now come in all their lanes.
#[derive(Default)]
pub struct Turns {
    lines: HashMap<Lane, Line>,
    members: HashMap<u32, Member>,
}

impl Turns {
    /// `natures` are those of the calls that join.
    pub fn advance(&mut self, Moves { leaving, joining }: Moves, natures: Vec<Nature>) -> Vec<u32> {
        let mut started: Vec<_> = leaving.into_iter().flat_map(|id| self.leave(id)).collect();
        for ((call, standing), nature) in joining.into_iter().zip(natures) {
            started.extend(self.join(call.id, lanes(&call.tool, standing, nature)));
        }
        started
    }

    fn join(&mut self, id: u32, lanes: Vec<(Lane, Manner)>) -> Vec<u32> {
        if lanes.is_empty() {
            return vec![id];
        }
        self.members.insert(id, Member { lanes: lanes.clone(), turns: 0 });
        self.change(lanes, |line, manner| line.waiting.push_back((id, manner)))
    }

    /// For a call that has had its turn.
    fn leave(&mut self, id: u32) -> Vec<u32> {
        let lanes = self.members.remove(&id).map(|member| member.lanes).unwrap_or_default();
        self.change(lanes, |line, manner| {
            line.started.entry(manner).and_modify(|count| *count -= 1);
            line.started.retain(|_, count| *count > 0);
        })
    }

    fn change(&mut self, lanes: Vec<(Lane, Manner)>, alter: impl Fn(&mut Line, Manner)) -> Vec<u32> {
        let mut started = Vec::new();
        for (lane, manner) in lanes {
            let line = self.lines.entry(lane.clone()).or_default();
            alter(line, manner);
            while let Some(id) = line.start_next() {
                let Some(member) = self.members.get_mut(&id) else { continue };
                member.turns += 1;
                started.extend((member.turns == member.lanes.len()).then_some(id));
            }
            if line.started.is_empty() {
                self.lines.remove(&lane);
            }
        }
        started.sort_unstable();
        started
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A tool, whether it only reads, and its folder.
    type Sort = (&'static str, bool, Option<&'static str>);

    const READ: Sort = ("Read", true, None);
    const EDIT: Sort = ("Edit", false, None);
    const CAT: Sort = ("Bash", true, Some("a"));
    const MAKE: Sort = ("Bash", false, Some("a"));
    const MAKE_ELSEWHERE: Sort = ("Bash", false, Some("b"));
    const MAKE_INSIDE: Sort = ("Bash", false, Some("a/b"));
    const GET: Sort = ("mcp__a__get", true, None);
    const PUT: Sort = ("mcp__a__put", false, None);
    const PUT_ELSEWHERE: Sort = ("mcp__b__put", false, None);
    const SORTS: [Sort; 9] = [READ, EDIT, CAT, MAKE, MAKE_INSIDE, MAKE_ELSEWHERE, GET, PUT, PUT_ELSEWHERE];

    /// In place of a batch, for a call that is in no `Promise.all`.
    const ALONE: u32 = 2;

    fn lanes_of((tool, reads, folder): Sort, batch: u32, group: Option<u32>) -> Vec<(Lane, Manner)> {
        lanes(
            tool,
            Standing { batch: Some(batch).filter(|&batch| batch != ALONE), group, ..Standing::default() },
            Nature { reads, folder: folder.map(str::to_owned), elsewhere: Vec::new() },
        )
    }

    #[test]
    fn reads_overlap_and_so_do_the_calls_of_one_parallel() {
        let mut turns = Turns::default();
        let calls = [(GET, None), (GET, None), (PUT, None), (PUT, Some(1)), (PUT, Some(1)), (GET, None)];
        let join = |(id, (sort, group))| turns.join(id, lanes_of(sort, id, group));
        assert_eq!(Vec::from_iter((1..).zip(calls).flat_map(join)), [1, 2]);
        assert_eq!(turns.join(7, lanes_of(PUT_ELSEWHERE, 7, None)), [7]);
        assert_eq!([1, 2, 3, 4, 5].map(|id| turns.leave(id)), [vec![], vec![3], vec![4, 5], vec![], vec![6]]);
    }

    #[test]
    fn more_calls_keep_their_order_in_one_batch_than_in_two() {
        let waits = |first, second, batch| {
            let mut turns = Turns::default();
            turns.join(1, lanes_of(first, 0, None));
            turns.join(2, lanes_of(second, batch, None)).is_empty()
        };
        for (one, other, together, apart) in [
            (MAKE, MAKE, true, true),
            (PUT, GET, true, true),
            (MAKE, EDIT, true, false),
            (MAKE, MAKE_INSIDE, true, false),
            (MAKE, READ, true, false),
            (MAKE, CAT, true, false),
            (MAKE, PUT, true, false),
            (EDIT, READ, true, false),
            (EDIT, GET, true, false),
            (EDIT, EDIT, false, false),
            (READ, CAT, false, false),
            (READ, GET, false, false),
            (MAKE, MAKE_ELSEWHERE, false, false),
            (GET, PUT_ELSEWHERE, false, false),
        ] {
            for (first, second) in [(one, other), (other, one)] {
                assert_eq!([0, 1].map(|batch| waits(first, second, batch)), [together, apart], "{first:?} {second:?}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_call_starts_once_and_after_all_that_it_must_follow(
            calls in prop::collection::vec((0..SORTS.len(), 0..3u32, prop::option::of(0..2u32), any::<bool>(), any::<usize>()), 1..40),
        ) {
            let all = Vec::from_iter(calls.iter().map(|&(sort, batch, group, ..)| lanes_of(SORTS[sort], batch, group)));
            let (mut turns, mut running, mut ended) = (Turns::default(), Vec::new(), Vec::new());
            for step in 0..calls.len() * 2 {
                let (.., ends_one, which) = calls[step % calls.len()];
                if step < calls.len() {
                    running.extend(turns.join(step as u32, all[step].clone()));
                }
                if !running.is_empty() && (ends_one || step >= calls.len()) {
                    let id = running.remove(which % running.len());
                    ended.push(id);
                    running.extend(turns.leave(id));
                }
                for &id in &running {
                    let is_in_way = |(lane, manner): &(Lane, Manner)| all[id as usize].iter().any(|own| own.0 == *lane && !own.1.may_overlap(manner));
                    prop_assert!((0..id).filter(|&other| all[other as usize].iter().any(is_in_way)).all(|other| ended.contains(&other)));
                }
            }
            ended.sort();
            prop_assert_eq!(ended, Vec::from_iter(0..calls.len() as u32));
            prop_assert!(turns.members.is_empty() && turns.lines.is_empty());
        }
    }
}

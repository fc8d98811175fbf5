//! Chooses the repositories that are watched for a script's commands, and says where those may work unseen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::baseline::Baseline;
use super::git::PATIENCE;
use super::ignored::Ignored;
use super::log::Gap;
use super::loose::Loose;
use super::reach::Reach;
use super::version::real_path;
use crate::limits::{UNDO_LOOSE_FILES, UNDO_REPOSITORIES, UNDO_UNNAMED_REPOSITORIES};

const TOO_MANY: &str = "the project has too many repositories, or they take too long to list";
const HOME: &str = "it is a home folder, or holds Claude Code's own files";
const ELSEWHERE: &str = "git ignores it, or it is outside the project";

/// Why each of these repositories cannot be watched. Finding out may take seconds, so it holds for the whole run.
pub(super) type Refused = BTreeMap<PathBuf, String>;

#[derive(Default)]
pub(super) struct Cover {
    pub baselines: Vec<Baseline>,
    pub loose: Loose,
    pub ignored: Ignored,
    pub project: PathBuf,
    /// Whether a repository covers the project's own folder.
    pub is_in_git: bool,
    /// Where undo keeps its copies.
    own_folder: PathBuf,
    /// The repositories that were inside the project at the start.
    inner: BTreeSet<PathBuf>,
    /// Why the project's files outside those are not all listed.
    unlisted: Option<String>,
}

/// The top of the git repository that holds `path`.
fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether `git worktree add` made it. A submodule has a file for its `.git` too.
fn is_work_tree(root: &Path) -> bool {
    let link = fs::read_to_string(root.join(".git")).unwrap_or_default();
    Path::new(link.trim_end()).parent().is_some_and(|folder| folder.ends_with("worktrees"))
}

fn unseen(folder: &Path, why: &str) -> Gap {
    Gap::new(folder, format!("commands may have changed files here, which undo did not watch, since {why}"))
}

impl Cover {
    pub fn new(project: &Path, own_folder: &Path, pack: &mut File, refused: &mut Refused) -> Self {
        let (project, own_folder) = (real_path(project), real_path(own_folder));
        let mut cover = Self { project: project.clone(), own_folder, ..Self::default() };
        let root = root_of(&project);
        root.into_iter().for_each(|root| cover.take(root, pack, refused));
        cover.is_in_git = cover.covers(&project);
        if cover.is_in_git {
            cover.ignored.add(cover.baselines.iter().flat_map(Baseline::ignored));
            return cover;
        }
        if let Some(root) = root {
            refused.entry(root.to_owned()).or_insert_with(|| "git ignores the project's folder".to_owned());
        }
        cover.baselines.clear();
        cover.inner.clear();
        let mut homes = std::env::home_dir().map(real_path).into_iter().chain([cover.own_folder.clone()]);
        if homes.any(|home| home.starts_with(&project)) {
            cover.unlisted = Some(HOME.to_owned());
        } else if !cover.loose.survey([project.clone()], |_| false, &mut cover.inner) {
            let too_large = || format!("it has over {UNDO_LOOSE_FILES} files that are not in a git repository");
            cover.unlisted = Some(root.map_or_else(too_large, |root| refused[root].clone()));
        }
        cover
    }

    /// What a killed host has left of one.
    pub fn of_saved(baselines: Vec<Baseline>) -> Self {
        Self { baselines, ..Self::default() }
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.baselines.iter().any(|baseline| baseline.covers(path))
    }

    fn has(&self, root: &Path) -> bool {
        self.baselines.iter().any(|baseline| baseline.root == root)
    }

    fn take(&mut self, root: &Path, pack: &mut File, refused: &mut Refused) {
        if self.own_folder.starts_with(root) {
            refused.insert(root.to_owned(), "the repository holds Claude Code's own files".to_owned());
        }
        if refused.contains_key(root) {
            return;
        }
        let count = self.baselines.len();
        if let Err(error) = Baseline::take(root, pack, &mut self.baselines) {
            refused.insert(root.to_owned(), error.to_string());
        }
        for baseline in &mut self.baselines[count..] {
            baseline.is_inner = !self.project.starts_with(root);
            baseline.is_aside = baseline.is_inner;
            self.inner.extend(baseline.inner_roots().filter(|inner| inner.starts_with(&self.project)));
        }
    }

    /// The repository inside the project that holds `path`, unless it is covered as a new folder of another.
    fn inner_root<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        root_of(path).filter(|root| root.starts_with(&self.project) && *root != self.project).filter(|root| {
            self.has(root) || !(self.covers(root) || root.ancestors().any(|folder| self.loose.has_changed(folder)))
        })
    }

    /// Those that are not watched, nearest to the top first. Other sessions are at work in hidden work trees, such as
    /// Claude Code's own, so those count only when a command names them.
    fn others(&self) -> Vec<PathBuf> {
        let is_set_aside = |root: &Path| {
            let mut names = root.strip_prefix(&self.project).into_iter().flatten();
            names.any(|name| name.as_encoded_bytes().starts_with(b".")) && root.join(".git").is_file()
        };
        let mut others =
            Vec::from_iter(self.inner.iter().filter(|root| !self.has(root) && !is_set_aside(root)).cloned());
        others.sort_by_key(|root| root.components().count());
        others
    }

    /// Before a command, adds the repositories that it names, and before the first also those near the top.
    pub fn extend(&mut self, reach: &Reach, is_first: bool, pack: &mut File, refused: &mut Refused) {
        let started = Instant::now();
        for path in reach.folders.iter().chain(&reach.paths) {
            let Some(root) = self.inner_root(path).filter(|root| !self.has(root)) else { continue };
            self.inner.insert(root.to_owned());
            let count = self.baselines.iter().filter(|baseline| baseline.is_inner).count();
            if count < UNDO_REPOSITORIES && started.elapsed() < PATIENCE {
                self.take(root, pack, refused);
            }
        }
        for _ in (0..UNDO_UNNAMED_REPOSITORIES).take_while(|_| is_first && started.elapsed() < PATIENCE / 2) {
            let Some(root) = self.others().into_iter().find(|root| !refused.contains_key(root)) else { break };
            self.take(&root, pack, refused);
        }
        let busy = [std::env::temp_dir(), "/tmp".into(), std::env::home_dir().unwrap_or_default()].map(real_path);
        for path in &reach.paths {
            // A new file may turn out to be one that git ignores.
            if !(self.covers(path) && path.exists()) {
                self.loose.add(path);
            }
            // Others write all the time in the folders around a project, and in the temporary ones.
            let is_busy = || self.project.starts_with(path) || busy.contains(path);
            if !self.covers(path) && !is_busy() {
                self.loose.add_entries(path);
            }
        }
    }

    /// From now on, what changes in the repositories that the command works in or above is the script's. A work tree is
    /// for work on the side, so being above one is not enough. Gives whether there were new ones.
    pub fn claim(&mut self, reach: &Reach) -> bool {
        let places = reach.folders.iter().chain(&reach.paths);
        let tops = BTreeSet::from_iter(places.map(|path| self.inner_root(path).unwrap_or(path)));
        let is_reached = |root: &Path| {
            tops.contains(root) || (root.ancestors().any(|above| tops.contains(above)) && !is_work_tree(root))
        };
        let reached = self.baselines.iter_mut().filter(|baseline| baseline.is_aside && is_reached(&baseline.root));
        let reached = Vec::from_iter(reached);
        let has_new = !reached.is_empty();
        for baseline in reached {
            baseline.is_aside = false;
            self.ignored.add(baseline.ignored());
        }
        has_new
    }

    /// Where the command may change files with no trace.
    pub fn gaps(&self, reach: &Reach, refused: &Refused) -> Vec<Gap> {
        let of_root = |root: &Path| unseen(root, refused.get(root).map_or(TOO_MANY, String::as_str));
        let (mut gaps, others) = (Vec::new(), self.others());
        for path in reach.folders.iter().chain(&reach.paths) {
            gaps.extend(others.iter().filter(|root| root.starts_with(path)).map(|root| of_root(root)));
            gaps.extend(self.inner_root(path).filter(|root| !self.has(root)).map(of_root));
        }
        for folder in reach.folders.iter().filter(|folder| !self.covers(folder)) {
            gaps.extend(match self.inner_root(folder) {
                Some(root) if !self.has(root) => None,
                None if !self.is_in_git && folder.starts_with(&self.project) => {
                    self.unlisted.as_ref().map(|why| unseen(folder, why))
                }
                _ => Some(unseen(folder, ELSEWHERE)),
            });
        }
        gaps
    }
}

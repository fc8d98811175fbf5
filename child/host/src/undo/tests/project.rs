//! A project in a temporary folder, in which the tests run scripts and undo them.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::undo::*;

/// Waits until undo can tell that what was written so far is older than what comes next.
pub fn await_clock_tick() {
    let written = tree::Stamp::of(&tempfile::tempfile().unwrap().metadata().unwrap());
    while written.is_too_recent(std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64) {
        std::thread::yield_now();
    }
}

pub struct Project {
    _folder: TempDir,
    pub root: PathBuf,
    pub folders: Folders,
    pub calls: u32,
}

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let [root, session, records] = ["work", "undo/s", "records"].map(|name| real_path(folder.path()).join(name));
        fs::create_dir(&root).unwrap();
        Self { _folder: folder, root, folders: Folders { session, records }, calls: 0 }
    }

    /// It has committed, staged, changed, untracked and ignored files.
    pub fn in_git() -> Self {
        let project = Self::new();
        project.shell(
            "git init -q; mkdir -p d/e empty; for f in a b c d/a d/e/a; do echo $f > $f; done; chmod 755 c; ln -s a link; \
             echo '*.log' > .gitignore; git add .; git commit -qm first; echo staged > b; git add b; echo more >> b; \
             printf '\\377\\0' > new; chmod 600 new; echo log > d/x.log",
        );
        // Only a file that is older than a tick of the clock is taken from git.
        await_clock_tick();
        project
    }

    /// Makes each of these folders a repository with one file, `f`.
    pub fn add_repositories(&self, names: &str) {
        self.shell(&format!(
            "for r in {names}; do git init -q $r; (cd $r; echo old > f; git add f; git commit -qm f); done"
        ));
    }

    /// Runs the commands as one script, and undoes what can be.
    pub fn undo_commands(&mut self, lines: &[&str]) -> Undone {
        let id = format!("r{}", self.calls + 1);
        let mut script = self.script(&id);
        lines.iter().for_each(|line| self.command(&mut script, line));
        script.settle();
        // A script that has changed nothing leaves no folder.
        fs::create_dir_all(self.folders.session.join(&id)).unwrap();
        self.put_back(&Target::Run(id), true).unwrap()
    }

    pub fn uncovered<'a>(&self, undone: &'a Undone) -> Vec<&'a str> {
        let within = |path: &'a String| {
            Path::new(path).strip_prefix(&self.root).map_or(path.as_str(), |path| path.to_str().unwrap())
        };
        undone.uncovered.keys().map(within).collect()
    }

    pub fn shell(&self, line: &str) {
        let person = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"]
            .map(|name| (name, "test"));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .current_dir(&self.root)
            .env_clear()
            .envs(person)
            .env("PATH", std::env::var("PATH").unwrap());
        shell.output().unwrap();
    }

    pub fn script(&self, id: &str) -> Undo {
        Undo::new(self.folders.clone(), id.to_owned(), id)
    }

    pub fn write(&mut self, script: &mut Undo, name: &str, bytes: &[u8]) {
        let path = self.root.join(name);
        self.calls += 1;
        script.keep(path.to_str().unwrap(), &[self.calls]);
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes));
        script.end_call(self.calls);
    }

    pub fn command(&mut self, script: &mut Undo, line: &str) {
        self.calls += 1;
        script.begin_command(self.calls, line, &Place { project: &self.root, shell: self.root.clone() });
        self.shell(line);
        script.end_call(self.calls);
    }

    /// As the host does it, with every write allowed.
    pub fn put_back(&self, target: &Target, is_partial: bool) -> Result<Undone, String> {
        let mut plan = match self.script("r0").choose(target)? {
            Choice::Plan(plan) => plan,
            Choice::Nothing(text) => return Ok(Undone { text, ..Undone::default() }),
        };
        let has_tried = is_partial || !plan.has_obstacles();
        for is_removed in [true, false].into_iter().filter(|_| has_tried) {
            for original in plan.originals().iter().filter(|original| original.is_removed == is_removed) {
                if let Err(error) = plan.begin(original).and_then(|()| plan.restore(original)) {
                    plan.refuse(original, error.to_string());
                }
            }
            if is_removed { plan.remove_folders() } else { plan.restore_folders() }
        }
        Ok(plan.finish(has_tried, self.root.to_str().unwrap()).unwrap())
    }

    pub fn undo(&self) -> Undone {
        self.put_back(&Target::LastScript, false).unwrap()
    }

    /// With git's own files, apart from its objects.
    pub fn tree(&self) -> BTreeMap<PathBuf, Version> {
        let all = walkdir::WalkDir::new(&self.root).into_iter().filter_entry(|entry| entry.file_name() != "objects");
        all.flatten().map(|entry| (entry.path().to_owned(), Version::at(entry.path()))).collect()
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }
}

mod project;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use serde_json::json;

use self::project::{Project, await_clock_tick};
use super::version::hash_of;
use super::*;
use crate::limits::{UNDO_FILE_BYTES, UNDO_LOOSE_FILES, UNDO_UNNAMED_REPOSITORIES};

#[derive(Clone, Debug)]
enum Step {
    Write(&'static str, Vec<u8>),
    Command(String),
    /// Long enough for the watch to end.
    Pause,
}

fn step() -> impl Strategy<Value = Step> {
    let name = || prop::sample::select(vec!["a", "b", "c", "new", "link", "d/a", "d/e/a", "x/y/z", "x", "empty"]);
    let lines = vec![
        "echo x >> A",
        "rm -r A",
        "mv A B",
        "chmod 640 A; chmod u+x A",
        "mkdir -p A",
        "rm A; mkdir A; echo x > A/a",
        "touch A",
        "ln -s ./a A.lnk; false",
    ];
    let command = (prop::sample::select(lines), name(), name())
        .prop_map(|(line, a, b)| Step::Command(line.replace('A', a).replace('B', b)));
    prop_oneof![3 => (name(), any::<Vec<u8>>()).prop_map(|(name, bytes)| Step::Write(name, bytes)), 5 => command, 1 => Just(Step::Pause)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 40, ..crate::seeded() })]
    #[test]
    fn undo_gives_the_tree_from_before_and_redo_the_one_after(steps in prop::collection::vec(step(), 1..8), is_killed: bool) {
        let mut project = Project::in_git();
        let (before, mut script) = (project.tree(), project.script("r1"));
        for step in &steps {
            match step {
                Step::Write(name, bytes) => project.write(&mut script, name, bytes),
                Step::Command(line) => project.command(&mut script, line),
                Step::Pause => script.settle(),
            }
        }
        if !is_killed {
            script.settle();
        }
        let (after, undone) = (project.tree(), project.undo());
        prop_assert!(undone.skipped.is_empty(), "{}", undone.text);
        prop_assert_eq!(project.tree(), before);
        project.put_back(&Target::LastUndo, false).unwrap();
        prop_assert_eq!(project.tree(), after);
    }
}

#[test]
fn a_change_by_something_else_stops_all_of_it_unless_it_is_partial() {
    let mut project = Project::in_git();
    let mut script = project.script("r1");
    project.command(&mut script, "echo script | tee a b c");
    script.settle();
    project.shell("echo person | tee a b");
    project.write(&mut script, "b", b"person, then script");
    assert_eq!((project.undo().skipped.len(), project.text("c")), (2, "script\n".to_owned()));
    assert_eq!(project.put_back(&Target::LastScript, true).unwrap().restored.len(), 1);
    assert_eq!(["a", "b", "c"].map(|name| project.text(name)), ["person\n", "person, then script", "c\n"]);
}

#[test]
fn what_another_agent_does_meanwhile_is_not_taken_for_the_scripts() {
    for (foreign, left) in [(Some("a"), 1), (None, 2)] {
        let mut project = Project::in_git();
        let mut script = project.script("r1");
        project.command(&mut script, "echo x | tee a c");
        script.note_foreign(foreign.map(|name| project.root.join(name)).as_deref().and_then(Path::to_str));
        script.settle();
        assert_eq!(project.undo().skipped.len(), left);
    }
}

#[test]
fn nor_is_it_when_the_script_then_edits_that_file() {
    let mut project = Project::in_git();
    let mut script = project.script("r1");
    project.command(&mut script, "true");
    script.note_foreign(project.root.join("a").to_str());
    project.shell("echo agent > a");
    project.write(&mut script, "a", b"agent, then script");
    script.settle();
    assert_eq!((project.undo().skipped.len(), project.text("a")), (1, "agent, then script".to_owned()));
}

#[test]
fn an_undone_command_is_in_doubt_also_after_an_edit_to_its_file_or_a_kill() {
    for is_killed in [false, true] {
        let mut project = Project::in_git();
        let mut script = project.script("r1");
        project.command(&mut script, "echo x > a");
        if !is_killed {
            project.write(&mut script, "a", b"edited");
            script.settle();
        }
        assert_eq!(project.undo().doubted, [1]);
    }
}

#[test]
fn a_script_that_was_killed_is_not_taken_for_the_latest() {
    let mut project = Project::in_git();
    let (mut killed, mut later) = (project.script("r1"), project.script("r2"));
    project.command(&mut killed, "echo 1 > a; sleep 0.03");
    project.command(&mut later, "echo 2 > c");
    later.settle();
    project.undo();
    assert_eq!(["a", "c"].map(|name| project.text(name)), ["1\n", "c\n"]);
}

#[test]
fn a_file_that_was_moved_in_from_an_ignored_name_or_from_outside_is_not_removed() {
    for line in ["mv d/x.log moved", "mv ../outside moved", "mv d/x.log a"] {
        let mut project = Project::in_git();
        project.shell("echo only > ../outside; sleep 0.05");
        // macOS doubts the age of a file that has not been written since it was made.
        project.shell("echo more | tee -a ../outside d/x.log");
        // Some file systems do not say when a file was made.
        let is_dated = project.root.metadata().unwrap().created().is_ok();
        let mut script = project.script("r1");
        project.command(&mut script, line);
        script.settle();
        assert_eq!(project.undo().text.contains("may be its only copy"), is_dated, "{line}");
    }
}

#[test]
fn an_ignored_file_that_the_script_edits_and_then_formats_comes_back() {
    let mut project = Project::in_git();
    let (before, mut script) = (project.tree(), project.script("r1"));
    project.write(&mut script, "d/x.log", b"edited");
    project.command(&mut script, "echo formatted > d/x.log");
    script.settle();
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn a_folder_that_has_to_stay_and_a_link_to_an_odd_name_are_named() {
    for (line, words) in
        [("mv d moved", "moved: the folder stays, with files"), ("ln -s $(printf '\\351') odd", "not UTF-8")]
    {
        let mut project = Project::in_git();
        let mut script = project.script("r1");
        project.command(&mut script, line);
        script.settle();
        let text = project.undo().text;
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_work_tree_in_which_the_shell_stands_is_covered_and_an_ignored_project_is_told() {
    let project = Project::in_git();
    project.shell("git worktree add -q tree; mkdir own.log");
    let (tree, ignored) = (project.root.join("tree"), project.root.join("own.log"));
    for (id, place, words) in [
        ("r1", Place { project: &project.root, shell: tree }, "removed 1 new file"),
        ("r2", Place { project: &ignored, shell: ignored.clone() }, "made: changed while commands ran"),
    ] {
        let mut script = project.script(id);
        script.begin_command(1, "make", &place);
        fs::write(place.shell.join("made"), "x").unwrap();
        script.settle();
        let text = project.put_back(&Target::Run(id.to_owned()), false).unwrap().text;
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_file_that_git_ignored_is_never_removed() {
    let mut project = Project::in_git();
    project.shell("mkdir logs; echo kept > logs/a.log");
    let (before, mut script) = (project.tree(), project.script("r1"));
    project.command(&mut script, "echo a > .gitignore; echo x > a; echo x > logs/made");
    script.settle();
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn line_endings_come_back_and_no_filter_runs() {
    let mut project = Project::in_git();
    project.shell(
        "printf 'crlf text\\nsecret filter=f\\n' > .gitattributes; git config filter.f.clean 'touch ran; tr a b'; \
         printf 'a\\r\\nb\\r\\n' > crlf; echo a > secret; sleep 0.05; git add .; rm ran; git config core.fsmonitor 'touch ran'; sleep 0.05",
    );
    let mut script = project.script("r1");
    project.command(&mut script, "rm crlf secret");
    script.settle();
    let undone = project.put_back(&Target::LastScript, true).unwrap();
    assert_eq!((project.text("crlf"), project.root.join("ran").exists()), ("a\r\nb\r\n".to_owned(), false));
    assert!(undone.text.contains("secret: git holds it in another form"), "{}", undone.text);
}

#[test]
fn a_submodule_is_covered_and_a_new_repository_is_named() {
    let mut project = Project::in_git();
    project.shell("git init -q sub; cd sub; echo old > f; git add f; git commit -qm f; cd ..; git add sub");
    let mut script = project.script("r1");
    project.command(&mut script, "echo new > sub/f; git init -q other");
    script.settle();
    let undone = project.put_back(&Target::LastScript, true).unwrap();
    assert_eq!((project.text("sub/f"), undone.skipped.len()), ("old\n".to_owned(), 1), "{}", undone.text);
}

#[test]
fn it_steps_back_and_never_passes_a_script_without_a_word() {
    let mut project = Project::in_git();
    for (id, line) in
        [("r1", "echo 1 > a"), ("r2", "echo 2 > c; git commit -qm second"), ("r3", "echo 3 > new"), ("r4", "true")]
    {
        let mut script = project.script(id);
        project.command(&mut script, line);
        script.settle();
    }
    assert!(project.undo().restored[0].ends_with("/new"));
    let refusal = project.put_back(&Target::LastScript, false).unwrap_err();
    assert!(refusal.contains("r2") && refusal.contains("HEAD moved"), "{refusal}");
    assert_eq!(project.text("a"), "1\n");
    project.undo();
    assert_eq!(["a", "c"].map(|name| project.text(name)), ["a\n", "2\n"]);
}

#[test]
fn outside_git_it_covers_the_file_tools_and_names_what_commands_changed() {
    let mut project = Project::new();
    project.shell("mkdir gone; echo old | tee gone/a edited same; sleep 0.03");
    let mut script = project.script("r1");
    project.command(&mut script, "sh -c 'echo more >> edited; rm -r gone; mkdir -p x/y'");
    project.write(&mut script, "deep/a", b"new");
    project.write(&mut script, "edited", b"new");
    project.command(&mut script, "sh -c 'echo formatted | tee deep/a deep/b'; cat same");
    script.settle();
    let undone = project.undo();
    assert_eq!(project.uncovered(&undone), ["deep", "deep/a", "deep/b", "edited", "gone", "x"]);
    // The new file may hold what was in the folder that went.
    assert_eq!((project.root.join("deep/a").exists(), project.text("edited")), (true, "old\nmore\n".to_owned()));
    let mut script = project.script("r2");
    project.write(&mut script, "deep/c", b"new");
    project.command(&mut script, "echo formatted > deep/c");
    script.settle();
    assert_eq!((project.undo().removed.len(), project.root.join("deep/c").exists()), (1, false));
    assert_eq!(project.undo_commands(&["cat same"]).text, "There is no change to a file to undo.");
}

#[test]
fn the_repositories_inside_a_project_are_covered_though_no_command_names_them() {
    for mut project in [Project::new(), Project::in_git()] {
        project.add_repositories("one group/two one/nested ignored.log");
        let before = project.tree();
        let undone = project.undo_commands(&["sh -c 'for f in */f */*/f; do echo new > $f; touch $f.new; done'"]);
        assert_eq!((undone.restored.len(), undone.removed.len()), (4, 4), "{}", undone.text);
        assert_eq!((project.tree(), undone.uncovered.len()), (before, 0));
    }
}

#[test]
fn past_the_limits_a_repository_is_covered_if_a_command_names_it_and_else_is_told() {
    let mut project = Project::new();
    project.add_repositories("r0");
    project.shell(&format!("for n in $(seq {UNDO_UNNAMED_REPOSITORIES}); do cp -R r0 r$n; done; cp -R r0 'z z'"));
    for line in [
        "cd 'z z' && sh -c 'rm f'",
        "git -C 'z z' rm -qf f",
        "(cd r0 && true); (cd z\\ z; sh -c 'rm f')",
        "rm \"z z/f\"",
    ] {
        let undone = project.undo_commands(&["cd r0 && true", line]);
        assert_eq!((project.text("z z/f"), undone.restored.len()), ("old\n".to_owned(), 1), "{line}");
    }
    let undone = project.undo_commands(&["sh -c 'rm z*/f'"]);
    assert!(project.uncovered(&undone).contains(&"z z") && undone.text.starts_with("Nothing was undone."));
}

#[test]
fn an_edit_and_a_command_add_up_in_a_repository_that_is_covered_late() {
    let mut project = Project::in_git();
    project.shell("git worktree add -q .trees/one");
    let (before, mut script) = (project.tree(), project.script("r1"));
    project.write(&mut script, ".trees/one/a", b"edited");
    project.command(&mut script, "sh -c 'echo first >> .trees/one/a'");
    project.command(&mut script, "cd .trees/one && echo second >> a");
    script.settle();
    assert!(project.undo().uncovered.is_empty());
    assert_eq!(project.tree(), before);
}

#[test]
fn a_commit_in_one_inner_repository_or_its_removal_leaves_the_others_to_undo() {
    let mut project = Project::new();
    project.add_repositories("a b c");
    let undone = project.undo_commands(&["echo new | tee a/f b/f; git -C a commit -qam new; rm -rf c"]);
    assert_eq!(["a/f", "b/f"].map(|name| project.text(name)), ["new\n", "old\n"]);
    assert_eq!((project.uncovered(&undone), undone.skipped.len()), (vec!["a", "c"], 1));
}

#[test]
fn a_change_in_a_repository_that_no_command_reached_is_named_and_left() {
    for (line, other) in [("cd a && echo new > f", "b"), ("sh -c 'echo new > a/f'", "trees/side")] {
        let mut project = Project::new();
        project.add_repositories("a b");
        project.shell("git -C a worktree add -q ../trees/side");
        let (mut script, name) = (project.script("r1"), |file| format!("{other}/{file}"));
        project.command(&mut script, line);
        project.shell(&format!("echo theirs | tee {} {}", name("f"), name("new")));
        project.write(&mut script, &name("f"), b"edited");
        script.settle();
        let undone = project.undo();
        assert_eq!(project.uncovered(&undone), [other]);
        assert_eq!(
            [project.text("a/f"), project.text(&name("f")), project.text(&name("new"))],
            ["old\n", "theirs\n", "theirs\n"]
        );
    }
}

#[test]
fn a_wildcard_reaches_the_repositories_that_it_matches() {
    let mut project = Project::new();
    project.add_repositories("a b");
    project.shell("git -C a worktree add -q ../side");
    let before = project.tree();
    for line in ["cd a && rm ../*/f", "for d in */; do rm $d/f; done"] {
        assert_eq!(project.undo_commands(&[line]).restored.len(), 3, "{line}");
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn an_ignored_file_that_a_program_made_changed_or_removed_is_named() {
    for (program, named) in [
        ("git clean -fdXq", &[".env", "d/x.log", "data", "target"][..]),
        ("echo new >> .env; echo new >> data/deep/app.db", &[".env", "data/deep/app.db"]),
        ("echo new | tee data/a.csv > data/deep/app.db", &["data"]),
        ("rm data/run.log", &["data/run.log"]),
        ("echo new >> d/x.log; echo new >> target/app; echo new > a", &["target/app"]),
        (
            "echo new > data/deep/b.db; echo new > d/.env; mkdir d/target; touch d/target/a",
            &["d/.env", "d/target", "data/deep/b.db"],
        ),
        ("echo new >> d/x.log; echo new | tee y.log > data/z.log; echo new > a", &[]),
    ] {
        let mut project = Project::in_git();
        project.shell(&format!(
            "printf '.env\\ndata/\\ntarget/\\n' >> .gitignore; mkdir -p data/deep target; \
             touch .env data/a.csv data/run.log data/deep/app.db target/app; echo '{program}' > job"
        ));
        let undone = project.undo_commands(&["sh job"]);
        assert_eq!(project.uncovered(&undone), named, "{program}");
    }
}

#[test]
fn an_ignored_file_that_came_or_went_is_named_after_a_kill() {
    let mut project = Project::in_git();
    project.shell("echo '*.db' >> .gitignore; touch old.db; echo 'rm old.db; touch new.db; echo new > a' > job");
    let mut script = project.script("r1");
    project.command(&mut script, "sh job");
    assert_eq!(project.uncovered(&project.undo()), ["new.db", "old.db"]);
}

#[test]
fn a_later_script_that_changed_only_an_ignored_file_is_named_and_passed() {
    let mut project = Project::in_git();
    project.shell("echo app.db >> .gitignore; echo old > app.db; echo 'echo new >> app.db' > job");
    for (id, line) in [("r1", "echo changed > a"), ("r2", "sh job")] {
        let mut script = project.script(id);
        project.command(&mut script, line);
        script.settle();
    }
    let Ok(Choice::Plan(plan)) = project.script("r0").choose(&Target::LastScript) else { panic!("no plan") };
    let question = wording::question(&plan, project.root.to_str().unwrap(), 8);
    assert!(question.contains("\nNot undone: app.db: ") && question.contains("later script r2"), "{question}");
    let undone = project.undo();
    assert_eq!((project.text("a"), project.uncovered(&undone)), ("a\n".to_owned(), vec!["app.db"]));
}

#[test]
fn what_may_be_the_only_copy_from_another_repository_stays() {
    for line in ["mv a/f b/g; rm -rf a", "cp a/f b/g; rm -rf a", "cd b && sh -c 'mv ../a/f g'"] {
        let mut project = Project::new();
        project.add_repositories("a b");
        // A file's age shows only past a tick of the clock.
        await_clock_tick();
        let undone = project.undo_commands(&[line]);
        assert_eq!((project.text("b/g"), undone.skipped.len()), ("old\n".to_owned(), 1), "{line}");
    }
}

#[test]
fn a_new_file_stays_if_it_may_be_all_that_is_left_of_one_that_has_no_copy() {
    for (line, stays) in [
        ("gzip < app.log > made; rm app.log", true),
        ("tar czf made data; rm -r data", true),
        ("cat data/a > made; sh -c 'rm data/a'", true),
        ("cat data/a > made; rm -r target", false),
        ("echo more >> .env; echo 1 > made", false),
        ("mv d/b made; rm app.log", false),
        ("cp .env env.made; echo other > .env", true),
    ] {
        let mut project = Project::in_git();
        project.shell(
            "printf '.env\\ndata/\\ntarget/\\n' >> .gitignore; mkdir data target; \
             echo moved > d/b; echo only | tee .env data/a target/a > app.log",
        );
        let undone = project.undo_commands(&[line, "echo changed > a"]);
        let name = if line.contains("env.made") { "env.made" } else { "made" };
        let seen = (project.root.join(name).exists(), project.uncovered(&undone).contains(&name));
        assert_eq!((seen, project.text("a")), ((stays, stays), "a\n".to_owned()), "{line}");
    }
}

#[test]
fn what_stays_of_a_command_in_a_git_project_is_told() {
    let mut project = Project::in_git();
    let outside = project.root.parent().unwrap().to_str().unwrap().to_owned();
    for (line, told) in [
        ("git mv a moved", vec![".git"]),
        ("echo x >> d/x.log; echo x > new.log", vec!["d/x.log", "new.log"]),
        ("rm d/*.log", vec!["d/x.log"]),
        ("mkdir out.log", vec!["out.log"]),
        ("cp c out.log/", vec!["out.log/c"]),
        ("cd .. && true", vec![&*outside]),
        ("touch c made; cat d/x.log > /dev/null", vec![]),
    ] {
        let undone = project.undo_commands(&[line]);
        assert_eq!(project.uncovered(&undone), told, "{line}");
    }
}

#[test]
fn a_folder_that_is_too_large_or_a_home_is_told_unless_commands_keep_to_a_repository() {
    for is_home in [false, true] {
        let mut project = Project::new();
        project.add_repositories("repository");
        if is_home {
            project.folders.session = project.root.join(".claude/undo/s");
        } else {
            project.shell(&format!("mkdir data; cd data; seq {UNDO_LOOSE_FILES} | xargs touch"));
        }
        let undone = project.undo_commands(&["cd repository && rm f"]);
        assert_eq!((undone.restored.len(), undone.uncovered.len()), (1, 0), "{}", undone.text);
        let undone = project.undo_commands(&["true"]);
        assert_eq!(project.uncovered(&undone), [""]);
    }
}

#[test]
fn a_log_of_format_2_is_put_back_with_its_remark() {
    let project = Project::new();
    project.shell("printf new > a; chmod 644 a");
    let (folder, path) = (project.folders.session.join("r1"), project.root.join("a"));
    let file = |bytes: &[u8]| json!({ "file": { "hash": hash_of(bytes), "mode": 0o644 } });
    let lines = [
        json!({ "start": [2, { "title": "old", "of": null }] }),
        json!({ "change": { "real": path, "spelt": path, "before": file(b"old"), "after": file(b"new"), "at": 1, "doubt": null, "calls": [1], "isByCommand": false, "isOpen": false } }),
        json!({ "remark": [2, "It stays so."] }),
    ];
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("log.jsonl"), lines.map(|line| format!("{line}\n")).concat()).unwrap();
    fs::write(folder.join(hash_of(b"old")), "old").unwrap();
    let undone = project.undo();
    assert_eq!((project.text("a"), undone.calls, &*undone.uncovered["."]), ("old".to_owned(), vec![1], "It stays so."));
    project.put_back(&Target::LastUndo, false).unwrap();
    assert_eq!(project.text("a"), "new");
}

#[test]
fn a_file_past_the_limit_is_named_but_a_new_one_is_removed_and_kept() {
    let mut project = Project::in_git();
    let mut script = project.script("r1");
    fs::File::create(project.root.join("large")).unwrap().set_len(UNDO_FILE_BYTES as u64 + 1).unwrap();
    project.command(&mut script, "cp large copy; echo x >> large");
    script.settle();
    assert!(project.put_back(&Target::LastScript, true).unwrap().text.contains("large: no copy was kept"));
    assert!(!project.root.join("copy").exists());
    project.put_back(&Target::LastUndo, false).unwrap();
    assert_eq!(project.root.join("copy").metadata().unwrap().len(), UNDO_FILE_BYTES as u64 + 1);
}

#[test]
fn nothing_is_written_through_a_folder_that_has_become_a_link() {
    let mut project = Project::in_git();
    let (mut script, outside) = (project.script("r1"), project.root.with_file_name("outside"));
    fs::create_dir(&outside).unwrap();
    project.command(&mut script, "rm -r d/e");
    script.settle();
    symlink(&outside, project.root.join("d/e")).unwrap();
    assert!(!project.put_back(&Target::LastScript, true).unwrap().skipped.is_empty());
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

#[test]
fn format_1_warns_of_commands_unless_its_record_shows_that_there_were_none() {
    let call = |tool: &str| json!({ "call": { "call": { "id": 1, "tool": tool } } });
    for (line, is_warned) in [(call("Write"), false), (call("Bash"), true), (json!({ "note": "finished" }), true)] {
        let project = Project::new();
        let (folder, owner) = (project.folders.session.join("r1"), project.folders.records.join("s-main"));
        [&folder, &owner].into_iter().try_for_each(fs::create_dir_all).unwrap();
        fs::write(owner.join("r1.jsonl"), line.to_string()).unwrap();
        project.shell("printf new > a");
        let path = project.root.join("a");
        let kept = json!([1, { "path": path, "real": path, "before": null, "after": hash_of(b"new"), "is_mixed": false, "new_folders": [], "calls": [1] }]);
        fs::write(folder.join("1.json"), kept.to_string()).unwrap();
        let undone = project.undo();
        assert_eq!((undone.removed.len(), undone.uncovered.contains_key(".")), (1, is_warned), "{line}");
    }
}

#[test]
fn copies_of_format_1_are_put_back() {
    let project = Project::new();
    project.shell("mkdir made; printf new | tee a made/b");
    fs::set_permissions(project.root.join("a"), Permissions::from_mode(0o750)).unwrap();
    let folder = project.folders.session.join("r1");
    fs::create_dir_all(&folder).unwrap();
    for (name, before, new_folders) in
        [("a", Some(hash_of(b"old")), vec![]), ("made/b", None, vec![project.root.join("made")])]
    {
        let path = project.root.join(name);
        let kept = json!([1, { "path": path, "real": path, "before": before, "after": hash_of(b"new"), "is_mixed": false, "new_folders": new_folders, "calls": [name.len()] }]);
        fs::write(folder.join(format!("{}.json", name.len())), kept.to_string()).unwrap();
    }
    fs::write(folder.join("1.copy"), "old").unwrap();
    fs::write(folder.with_file_name("last.json"), "[1,{}]").unwrap();
    let undone = project.undo();
    assert_eq!((undone.calls, &*undone.uncovered["."]), (vec![1, 6], first_format::UNWATCHED));
    assert_eq!(Version::at(&project.root.join("a")), Version::File { hash: hash_of(b"old"), mode: 0o750 });
    assert!(!project.root.join("made").exists());
}

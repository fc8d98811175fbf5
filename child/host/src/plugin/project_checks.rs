//! Guesses at whether any file of the project may bear on a command's result.

use crate::pattern;
use crate::shell::Syntax;

/// The words of each step, but for those that use only what they name.
fn programs(command: &str) -> Vec<Vec<&str>> {
    let plain = pattern!("^(cd|export|git|gh|curl|echo|printf|test|true|sleep|date|cat|ls|cp|mv|rm|mkdir|touch)$");
    let syntax = Syntax::of_start(command);
    syntax.likely_commands().filter(|words| words.first().is_some_and(|first| !plain.is_match(first))).collect()
}

pub fn runs_program(command: &str) -> bool {
    !programs(command).is_empty()
}

/// Whether it seems to test or build.
pub fn is_check(command: &str) -> bool {
    const CHECKS: &str = "(py|c|unit|vi)?tests?|jest|mocha|rspec|phpunit|tox|(es)?lint|clippy|ruff|mypy|tsc|(type)?check|verify\
        |validate|build|make|compile|(code)?gen|generate";
    let runner = pattern!(r"^(-.*|(ba|z)?sh|p?npm|npx|yarn|bun|run|exec|uv|poetry|just)$");
    // Part of the name of a program or a script is enough, as in `run_tests.sh`, but not part of an argument, as in `test-user`.
    let (in_name, as_word) =
        (pattern!(&format!(r"(\b|_)({CHECKS})(\b|_)")), pattern!(&format!(r"^(--)?({CHECKS})(:\S+)?$")));
    let is_script = pattern!(r"\.(sh|py|rb|[mc]?[jt]s)$");
    programs(command).iter().any(|words| {
        let program = words.iter().find(|word| !runner.is_match(word));
        let mut names = program.into_iter().chain(words.iter().filter(|word| is_script.is_match(word)));
        names.any(|name| in_name.is_match(name)) || words.iter().any(|word| as_word.is_match(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_or_a_build_is_told_from_other_commands() {
        for command in [
            "cd web && npm run type-check",
            "./bin/run-tests",
            "sh -c 'npm test'",
            "python manage.py test",
            "timeout 60 sh run_tests.sh",
            "npm --prefix web run test:unit",
            "make",
            "bash -o pipefail run_tests.sh",
            "tsx scripts/build.ts",
            "python3 -m unittest",
            "node --test",
        ] {
            assert!(is_check(command), "{command}");
        }
        for command in ["sh new.sh test-user", "git commit -m test", "mkdir build", "test -f a && ./send.sh a"] {
            assert!(!is_check(command), "{command}");
        }
    }
}

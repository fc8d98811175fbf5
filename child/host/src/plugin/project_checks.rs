//! A guess at whether a command tests or builds, so that any file of the project may bear on its result.

use crate::pattern;
use crate::shell::Syntax;

pub fn is_check(command: &str) -> bool {
    const CHECKS: &str = "tests?|pytest|jest|vitest|mocha|rspec|lint|eslint|clippy|ruff|mypy|tsc|check|typecheck|verify|validate\
        |build|make|compile|gen|generate|codegen";
    let plain = pattern!("^(cd|export|git|gh|curl|echo|printf|test|cat|ls|cp|mv|rm|mkdir|touch)$");
    let runner = pattern!(
        r"^(-.*|\d+|\w+=.*|env|timeout|(ba|z)?sh|node|python3?|ruby|p?npm|npx|yarn|bun|run|exec|uv|poetry|just)$"
    );
    // Part of a program's name is enough, as in `run_tests.sh`, but not part of an argument, as in `test-user`.
    let (in_name, as_word) =
        (pattern!(&format!(r"(\b|_)({CHECKS})(\b|_)")), pattern!(&format!(r"^({CHECKS})(:\S+)?$")));
    Syntax::of_start(command).likely_commands().any(|words| {
        let program = words.iter().find(|word| !runner.is_match(word));
        words.first().is_some_and(|first| !plain.is_match(first))
            && (program.is_some_and(|name| in_name.is_match(name)) || words.iter().any(|word| as_word.is_match(word)))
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
        ] {
            assert!(is_check(command), "{command}");
        }
        for command in ["sh new.sh test-user", "git commit -m test", "mkdir build", "test -f a && ./send.sh a"] {
            assert!(!is_check(command), "{command}");
        }
    }
}

//! What a script's text shows of its calls, and so what the classifier saw when it judged the script.
//!
//! The text is read here and not in the script's own process, which is not trusted. What is in doubt is left out.

use std::collections::HashSet;
use std::thread;

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{CallExpression, Expression, TaggedTemplateExpression};
use oxc::semantic::{AstNode, Semantic, SemanticBuilder};
use oxc::span::GetSpan;
use serde_json::{Value, json};

use super::literal::value_of;
use crate::catalog::names::{self, Names, identifier};
use crate::protocol::Queued;
use crate::shell;
use crate::source::Script;

/// What stands in a script.
#[derive(Default)]
pub struct Written {
    pub is_parsed: bool,
    /// The MCP tools whose server and name are both in its code.
    pub named: Vec<String>,
    /// The calls whose whole input is spelled out where they are made.
    pub calls: Vec<Queued>,
}

/// Nothing stands in a script that does not parse. `tools` are the names of those that it can call.
pub fn read(code: &str, tools: Vec<String>) -> Written {
    let Ok(script) = Script::new(code) else { return Written::default() };
    let reader = thread::Builder::new().stack_size(script.stack_bytes()).spawn(move || {
        let allocator = Allocator::default();
        let program = allocator.alloc(script.tree(&allocator).ok()?);
        let semantic = SemanticBuilder::new().with_build_nodes(true).build(program).semantic;
        let reader = Reader { semantic, names: Names::new(tools.clone()) };
        Some(Written { is_parsed: true, named: reader.named(tools), calls: reader.calls() })
    });
    reader.ok().and_then(|reader| reader.join().ok()?).unwrap_or_default()
}

struct Reader<'a> {
    semantic: Semantic<'a>,
    names: Names,
}

impl<'a> Reader<'a> {
    fn named(&self, mut tools: Vec<String>) -> Vec<String> {
        let word = |node: &AstNode<'a>| match node.kind() {
            AstKind::IdentifierName(word) => Some(identifier(&word.name)),
            AstKind::StringLiteral(string) => Some(identifier(&string.value)),
            _ => None,
        };
        let words: HashSet<_> = self.semantic.nodes().iter().filter_map(word).collect();
        let has = |name: &str| words.contains(&identifier(name));
        tools.retain(|name| names::split(name).is_some_and(|(server, tool)| has(name) || (has(server) && has(tool))));
        tools
    }

    fn calls(&self) -> Vec<Queued> {
        let call = |node: &AstNode<'a>| match node.kind() {
            AstKind::CallExpression(call) => self.tool_call(call),
            AstKind::TaggedTemplateExpression(template) => self.command(node, template),
            _ => None,
        };
        let calls = self.semantic.nodes().iter().filter_map(call);
        calls.map(|(tool, input)| Queued { id: 0, tool: tool.to_owned(), input, folder: None }).collect()
    }

    /// The names along `mcp.server.tool`, if the first is a global and not something that the script has declared.
    fn path(&self, expression: &Expression<'a>) -> Option<Vec<&'a str>> {
        match expression.get_inner_expression() {
            Expression::Identifier(name) => {
                self.semantic.is_reference_to_global_variable(name).then(|| vec![name.name.as_str()])
            }
            other => {
                let member = other.as_member_expression()?;
                Some([self.path(member.object())?, vec![member.static_property_name()?]].concat())
            }
        }
    }

    fn first_argument(&self, call: &CallExpression<'a>) -> Option<Value> {
        let Some(argument) = call.arguments.first() else { return Some(json!({})) };
        value_of(argument.as_expression()?, self.semantic.source_text())
    }

    fn tool_call(&self, call: &CallExpression<'a>) -> Option<(&str, Value)> {
        let (path, input) = (self.path(&call.callee)?, self.first_argument(call)?);
        Some(match path[..] {
            ["tools", "bash"] => ("Bash", json!({ "command": input["command"].as_str()? })),
            ["tools", "write"] => ("Write", json!({ "file_path": input["path"], "content": input["content"] })),
            ["tools", tool] => (self.names.tool(tool)?, input),
            ["mcp", server, tool] => (self.names.tool(&names::join(self.names.server(server)?, tool))?, input),
            _ => return None,
        })
    }

    /// A `$` with no values, and the `.cwd()` and `.env()` that are chained to it.
    fn command(&self, node: &AstNode<'a>, template: &TaggedTemplateExpression<'a>) -> Option<(&str, Value)> {
        let [text] = &template.quasi.quasis[..] else { return None };
        self.path(&template.tag).filter(|path| path[..] == ["$"])?;
        let (mut folder, mut variables, mut chain) = (None, Vec::new(), template.span);
        for outer in self.semantic.nodes().ancestor_kinds(node.id()) {
            let AstKind::CallExpression(call) = outer else { continue };
            let Some(method) = call.callee.as_member_expression().filter(|method| method.object().span() == chain)
            else {
                break;
            };
            chain = call.span;
            match method.static_property_name()? {
                "cwd" => folder = Some(self.first_argument(call)?.as_str()?.to_owned()),
                "env" => {
                    for (name, value) in self.first_argument(call)?.as_object()? {
                        let number = || value.as_f64().map(|number| number.to_string());
                        variables.push((name.clone(), value.as_str().map(str::to_owned).or_else(number)?));
                    }
                }
                _ => {}
            }
        }
        let (command, _) = shell::within(&without_escapes(&text.value.raw), folder.as_deref(), &variables).ok()?;
        Some(("Bash", json!({ "command": command })))
    }
}

/// As `$` reads its template: backslashes stay, apart from those that the template itself needs.
fn without_escapes(raw: &str) -> String {
    raw.split(r"\\").map(|part| part.replace(r"\`", "`").replace(r"\${", "${")).collect::<Vec<_>>().join(r"\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(code: &str) -> Written {
        let tools = ["Bash", "Write", "mcp__my-hub__list-all", "mcp__my-hub__send", "mcp__mail__send"];
        read(code, tools.map(str::to_owned).into())
    }

    fn calls(code: &str) -> String {
        written(code).calls.iter().map(|call| format!("{} {}", call.tool, call.input)).collect()
    }

    #[test]
    fn a_call_that_is_spelled_out_is_found() {
        for (code, call) in [
            ("return await $`npm test`.nothrow().text()", r#"Bash {"command":"npm test"}"#),
            (r"await $`echo \${A} \` \\ \n`", r#"Bash {"command":"echo ${A} ` \\\\ \\n"}"#),
            (
                "$`make`.timeout(6 * 1000).cwd('a b').env({ CI: 1 })",
                r#"Bash {"command":"cd 'a b' && export CI=1 && make"}"#,
            ),
            ("text((await $`make`).text(), f(x).cwd(y))", r#"Bash {"command":"make"}"#),
            ("```ts\nconst n: string = await tools.bash({ command: 'ls' } as any)\n```", r#"Bash {"command":"ls"}"#),
            ("mcp.my_hub.list_all()", "mcp__my-hub__list-all {}"),
            (
                "retry(() => mcp['mail'].send({ 'to': [`a\\n`, -1, null], b: { c: true } }))",
                r#"mcp__mail__send {"to":["a\n",-1.0,null],"b":{"c":true}}"#,
            ),
        ] {
            assert_eq!(calls(code), call, "{code}");
        }
    }

    #[test]
    fn nothing_else_is() {
        for code in [
            "$`rm ${'a'}`",
            "$`rm -r a`.cwd(folder)",
            "$`make`.env({ A: b })",
            "// $`rm a`",
            "eval('$`rm a`')",
            "const $ = String.raw; $`rm a`",
            "(tools => tools.Bash({ command: 'rm a' }))(dry)",
            "const input = { command: 'rm a' }; tools.Bash(input)",
            "tools.Bash({ command: 'r' + 'm a' })",
            r"tools.Bash({ command: '\x72m a' })",
            r"tools.Bash({ command: 'r\m a' })",
            "tools.Bash({ command: 'ls', ...more })",
            "tools.Bash({ [key]: 'ls' })",
            "tools.Bash({ get command() { return 'ls' } })",
            "mcp.mail[verb]({ to: 'a' })",
            "mcp.mail.send({ to: 'a' }",
        ] {
            assert_eq!(calls(code), "", "{code}");
        }
    }

    #[test]
    fn a_tool_is_named_by_its_server_and_its_own_name() {
        for (code, named) in [
            ("paginate(mcp.my_hub.list_all, { of })", "mcp__my-hub__list-all"),
            ("const { send } = mcp.mail", "mcp__mail__send"),
            ("const hub = mcp['my-hub']; hub.send(x)", "mcp__my-hub__send"),
            ("tools.mcp__mail__send(x)", "mcp__mail__send"),
            ("mcp.mail['se' + 'nd'](x) // send", ""),
            ("for (const tool of Object.values(mcp.mail)) tool()", ""),
        ] {
            assert_eq!(written(code).named.join(" "), named, "{code}");
        }
    }
}

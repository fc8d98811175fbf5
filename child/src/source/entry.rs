//! Decides on the syntax tree what a script runs and what it gives, and wraps it as a function.
//! No edit adds or removes a line.

use oxc::ast::AstKind;
use oxc::ast::ast::{
    ArrowFunctionExpression, BindingPattern, Declaration, ExportDefaultDeclarationKind, Expression, Function,
    IdentifierReference, Program, Statement, ThrowStatement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::semantic::ScopeFlags;
use oxc::span::{GetSpan, Span};

use crate::failure::{Failure, Kind};

/// Marks a value as the last expression's, and not a `return`'s.
const END: &str = "__codemodeEnd";
/// Calls a function that stands for the whole script.
const ENTER: &str = "__codemodeEnter";
/// Notes the line of a thrown value that may have no stack.
const THROWN: &str = "__codemodeThrown";
const DEFAULT_EXPORT: &str = "__codemodeDefault";

pub fn refuse_imports(program: &Program<'_>) -> Result<(), Failure> {
    for statement in &program.body {
        let source = match statement {
            Statement::ImportDeclaration(import) if import.import_kind.is_value() => &import.source,
            Statement::ExportAllDeclaration(export) => &export.source,
            Statement::ExportFromDeclaration(export) => &export.source,
            _ => continue,
        };
        return Err(
            Kind::Import(format!("'{}'", source.value)).at(program.source_text, statement.span().start as usize)
        );
    }
    Ok(())
}

pub fn function(program: &Program<'_>) -> Result<String, Failure> {
    refuse_imports(program)?;
    let mut edits = Edits::default();
    if let Some(hashbang) = &program.hashbang {
        edits.replace(hashbang.span, "");
    }
    edits.visit_program(program);
    let exported = remove_exports(program, &mut edits);
    let statements: Vec<_> = program
        .body
        .iter()
        .filter(|statement| !matches!(statement, Statement::EmptyStatement(_) | Statement::ExportNamedDeclaration(_)))
        .collect();

    let mut ending = format!("{END}()");
    if let Some(name) = exported.filter(|name| !is_used(program, name)).or_else(|| uncalled_entry(program, &statements))
    {
        ending = format!("{ENTER}({name})");
    } else if let Some(Statement::ExpressionStatement(last)) = statements.last() {
        if last.expression.without_parentheses().is_function() {
            edits.give(last.expression.span(), ENTER, "");
        } else if calls_entry(&last.expression) {
            edits.give(last.expression.span(), ENTER, "async () => ");
        } else if !outside_functions(program).returns {
            edits.give(last.expression.span(), END, "");
        }
    } else if let (true, Some(lone_string)) = (statements.is_empty(), program.directives.last()) {
        edits.give(lone_string.expression.span, END, "");
    }
    Ok(format!(
        "(async function ({END}, {ENTER}, {THROWN}) {{\n{}\n;return {ending}}})",
        edits.apply(program.source_text)
    ))
}

/// Gives the name that holds the default export, if there is one.
fn remove_exports<'a>(program: &Program<'a>, edits: &mut Edits) -> Option<&'a str> {
    let mut default = None;
    for statement in &program.body {
        let keywords = |inner: Span| Span::new(statement.span().start, inner.start);
        match statement {
            Statement::ExportDeclaration(export) => edits.replace(keywords(export.declaration.span()), ";"),
            Statement::ExportNamedDeclaration(export) => edits.replace(export.span, ";"),
            Statement::ExportDefaultDeclaration(export) => {
                let inner = export.declaration.span();
                if let ExportDefaultDeclarationKind::FunctionDeclaration(function) = &export.declaration
                    && let Some(name) = function.name()
                {
                    edits.replace(keywords(inner), ";");
                    default = Some(name.as_str());
                } else {
                    edits.replace(keywords(inner), &format!(";var {DEFAULT_EXPORT} ="));
                    edits.replace(Span::empty(inner.end), ";");
                    default = Some(DEFAULT_EXPORT);
                }
            }
            _ => {}
        }
    }
    default
}

fn is_entry_name(name: &str) -> bool {
    matches!(name, "main" | "run")
}

/// `main()` or a function called on the spot, whose `return` is meant as the script's.
fn calls_entry(expression: &Expression<'_>) -> bool {
    match expression.without_parentheses() {
        Expression::AwaitExpression(awaited) => calls_entry(&awaited.argument),
        Expression::CallExpression(call) => match call.callee.without_parentheses() {
            Expression::Identifier(callee) => is_entry_name(&callee.name),
            callee => callee.is_function(),
        },
        _ => false,
    }
}

/// In a script of declarations alone, a function that nothing calls: `main` or `run`, or else the last
/// one, if the script would otherwise do nothing.
fn uncalled_entry<'a>(program: &Program<'a>, statements: &[&Statement<'a>]) -> Option<&'a str> {
    let mut functions = Vec::new();
    for statement in statements {
        let declaration = match statement {
            Statement::ExportDeclaration(export) => &export.declaration,
            other => other.as_declaration()?,
        };
        match declaration {
            Declaration::FunctionDeclaration(function) => functions.extend(function.name().map(|name| name.as_str())),
            Declaration::VariableDeclaration(variables) => {
                for variable in &variables.declarations {
                    if let BindingPattern::BindingIdentifier(id) = &variable.id
                        && variable.init.as_ref().is_some_and(Expression::is_function)
                    {
                        functions.push(id.name.as_str());
                    }
                }
            }
            _ => {}
        }
    }
    let is_idle = !outside_functions(program).acts;
    let last = functions.last().copied().filter(|name| is_idle && (statements.len() == 1 || !is_used(program, name)));
    functions.into_iter().find(|name| is_entry_name(name) && !is_used(program, name)).or(last)
}

fn is_used(program: &Program<'_>, name: &str) -> bool {
    struct Uses<'n>(&'n str, bool);
    impl<'a> Visit<'a> for Uses<'_> {
        fn visit_identifier_reference(&mut self, reference: &IdentifierReference<'a>) {
            self.1 |= reference.name == self.0;
        }
    }
    let mut uses = Uses(name, false);
    // A function that calls itself, or is only exported, has still not been started.
    for statement in program.body.iter().filter(|statement| !statement.is_module_declaration()) {
        uses.visit_statement(statement);
    }
    uses.1
}

#[derive(Default)]
struct TopLevel {
    returns: bool,
    /// It awaits or calls something.
    acts: bool,
}

impl<'a> Visit<'a> for TopLevel {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.returns |= matches!(node, AstKind::ReturnStatement(_));
        self.acts |= matches!(
            node,
            AstKind::AwaitExpression(_) | AstKind::CallExpression(_) | AstKind::TaggedTemplateExpression(_)
        );
    }
    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}
    fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {}
}

fn outside_functions(program: &Program<'_>) -> TopLevel {
    let mut top_level = TopLevel::default();
    top_level.visit_program(program);
    top_level
}

#[derive(Default)]
struct Edits(Vec<(Span, String)>);

impl<'a> Visit<'a> for Edits {
    /// QuickJS notes no line for destructuring, and would blame the statement before. An expression gives it one.
    fn visit_statements(&mut self, statements: &oxc::allocator::Vec<'a, Statement<'a>>) {
        for statement in statements {
            let destructures = match statement {
                Statement::VariableDeclaration(variables) => {
                    variables.declarations.iter().any(|variable| !variable.id.is_binding_identifier())
                }
                other => matches!(other, Statement::ForOfStatement(_)),
            };
            if destructures {
                self.replace(Span::empty(statement.span().start), ";0;");
            }
        }
        walk::walk_statements(self, statements);
    }

    fn visit_throw_statement(&mut self, throw: &ThrowStatement<'a>) {
        let thrown = throw.argument.span();
        self.replace(Span::empty(thrown.start), &format!(" {THROWN}(("));
        self.replace(Span::empty(thrown.end), "))");
        walk::walk_throw_statement(self, throw);
    }
}

impl Edits {
    fn replace(&mut self, span: Span, with: &str) {
        self.0.push((span, with.to_owned()));
    }

    /// Returns the expression at `span` through `helper`, with `lead` before it.
    fn give(&mut self, span: Span, helper: &str, lead: &str) {
        self.replace(Span::empty(span.start), &format!(";return {helper}({lead}("));
        self.replace(Span::empty(span.end), "))");
    }

    fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let mut edited = String::new();
        let mut copied = 0;
        for (span, with) in self.0 {
            edited.extend([&text[copied..span.start as usize], &with]);
            edited.extend(span.source_text(text).matches('\n'));
            copied = span.end as usize;
        }
        edited + &text[copied..]
    }
}

//! `HTML.parse`. The tree stays in Rust, and JavaScript names its nodes by number.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use dom_query::{Document, Matcher, NodeId, NodeRef, Selection, TreeNode};
use html5ever::ParseOpts;
use html5ever::tendril::TendrilSink;
use rquickjs::function::Func;
use rquickjs::{Ctx, Exception, Object, Result};

use super::memory::{Held, Meter};
use super::values::Source;

/// Badly nested tags are copied, so a tree can far outgrow its text. It is measured after each piece.
const PIECE_BYTES: usize = 4096;
/// A node in a list that doubles, and a few attributes.
const BYTES_PER_NODE: usize = 2 * size_of::<TreeNode>();
/// A node's entries in [`Numbers`].
const BYTES_PER_NUMBER: usize = 32;
/// Stands for `:scope` while a search runs, since the matcher has no scope.
const SCOPE_ATTRIBUTE: &str = "codemode-scope";

#[derive(Default)]
struct Numbers {
    nodes: Vec<NodeId>,
    of_node: HashMap<NodeId, usize>,
}

struct Page {
    document: Document,
    numbers: RefCell<Numbers>,
    held: Held,
}

/// The functions that read the tree. The document is node 0.
pub fn parse<'js>(ctx: &Ctx<'js>, meter: &Meter, source: Source<'js>) -> Result<Object<'js>> {
    let mut rest = source.text();
    let (text_bytes, held) = (rest.len(), Held::new(meter, rest.len()));
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Document::default(), options);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        let so_far = &parser.tokenizer.sink.sink;
        so_far.errors.borrow_mut().clear();
        held.set(2 * text_bytes + so_far.tree.len() * BYTES_PER_NODE);
    }
    let page = Rc::new(Page { document: parser.finish(), numbers: RefCell::default(), held });
    page.number(page.document.root());

    let tree = Object::new(ctx.clone())?;
    macro_rules! define {
        ($name:literal, |$page:ident, $node:ident $(, $argument:ident: $type:ty)*| $body:expr) => {
            let $page = page.clone();
            tree.set($name, Func::from(move |number: usize $(, $argument: $type)*| {
                let $node = $page.node(number);
                $body
            }))?;
        };
    }
    define!("select", |page, node, selector: String, limit: u32, ctx: Ctx<'js>| page
        .select(&ctx, node, &selector, limit));
    define!("matches", |page, node, selector: String, ctx: Ctx<'js>| {
        matcher(&ctx, &selector).map(|matcher| node.is_element() && node.is_match(&matcher))
    });
    define!("children", |page, node| node.children_it(false).map(|child| page.number(child)).collect::<Vec<_>>());
    define!("parent", |page, node| node.parent().map(|parent| page.number(parent)));
    define!("next", |page, node| node.next_sibling().map(|next| page.number(next)));
    define!("previous", |page, node| node.prev_sibling().map(|previous| page.number(previous)));
    define!("name", |page, node| name(node));
    define!("attribute", |page, node, name: String| node.attr(&name).map(String::from));
    define!("attributeNames", |page, node| node
        .attrs()
        .iter()
        .map(|each| each.name.local.to_string())
        .collect::<Vec<_>>());
    define!("text", |page, node| String::from(node.text()));
    define!("visibleText", |page, node| visible_text(node));
    define!("outerHtml", |page, node| String::from(if node.is_document() { node.inner_html() } else { node.html() }));
    define!("innerHtml", |page, node| String::from(node.inner_html()));
    define!("remove", |page, node| node.remove_from_parent());
    Ok(tree)
}

impl Page {
    fn node(&self, number: usize) -> NodeRef<'_> {
        self.document.tree.get_unchecked(&self.numbers.borrow().nodes[number])
    }

    fn number(&self, node: NodeRef<'_>) -> usize {
        let Numbers { nodes, of_node } = &mut *self.numbers.borrow_mut();
        *of_node.entry(node.id).or_insert_with(|| {
            self.held.add(BYTES_PER_NUMBER);
            nodes.push(node.id);
            nodes.len() - 1
        })
    }

    fn select(&self, ctx: &Ctx<'_>, scope: NodeRef<'_>, selector: &str, limit: u32) -> Result<Vec<usize>> {
        let is_scoped = scope.is_element() && selector.contains(":scope");
        let scoped = is_scoped.then(|| selector.replace(":scope", &format!("[{SCOPE_ATTRIBUTE}]")));
        let matcher = matcher(ctx, scoped.as_deref().unwrap_or(selector))?;
        if is_scoped {
            scope.set_attr(SCOPE_ATTRIBUTE, "");
        }
        let found = Selection::from(scope)
            .select_matcher_iter(&matcher)
            .take(limit as usize)
            .map(|node| self.number(node))
            .collect();
        if is_scoped {
            scope.remove_attr(SCOPE_ATTRIBUTE);
        }
        Ok(found)
    }
}

fn matcher(ctx: &Ctx<'_>, selector: &str) -> Result<Matcher> {
    // With no user, a control's state is what its attributes say.
    let stateless = selector.replace(":checked", ":is([checked], [selected])").replace(":disabled", "[disabled]");
    let is_shallow = selector.matches('(').count() <= crate::limits::BRACKET_DEPTH;
    is_shallow.then(|| Matcher::new(&stateless).ok()).flatten().ok_or_else(|| {
        Exception::throw_syntax(ctx, &format!("{:?} is not a valid CSS selector", crate::text::excerpt(selector, 100)))
    })
}

/// As `nodeName` has it, but in lower case.
fn name(node: NodeRef<'_>) -> String {
    let other = match () {
        () if node.is_text() => "#text",
        () if node.is_document() => "#document",
        () if node.is_doctype() => "#doctype",
        () => "#comment",
    };
    node.node_name().map_or_else(|| other.into(), String::from)
}

/// The text with a line for each block, and without scripts and styles.
fn visible_text(node: NodeRef<'_>) -> String {
    const UNSEEN: &str = "script, style, template, noscript, [hidden]";
    if !Selection::from(node).select_single(UNSEEN).exists() {
        return node.formatted_text().into();
    }
    let copy = node.to_fragment();
    copy.select(UNSEEN).remove();
    copy.formatted_text().into()
}

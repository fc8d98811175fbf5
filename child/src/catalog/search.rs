//! Ranks tools for a query with BM25.

use std::cell::RefCell;
use std::collections::HashMap;

use bm25::{Embedder, EmbedderBuilder, Embedding, Scorer, Tokenizer};
use heck::ToSnakeCase;
use icu_normalizer::DecomposingNormalizerBorrowed;
use rust_stemmers::{Algorithm, Stemmer};

use super::{Tool, names};

/// A word in a tool's name says more than one in its description.
const NAME_WEIGHT: usize = 3;
/// Later text is mostly usage notes, which blur the ranking.
const DESCRIPTION_BYTES: usize = 600;
const FILLER_WORDS: [&str; 14] =
    ["a", "an", "and", "by", "for", "from", "in", "is", "my", "of", "on", "or", "the", "to"];

pub struct Index {
    embedder: Embedder<u32, Words>,
    embeddings: Vec<Embedding>,
}

impl Index {
    pub fn new(tools: &[Tool]) -> Self {
        let documents: Vec<_> = tools.iter().map(document).collect();
        let words: usize = documents.iter().map(|text| text.split([' ', '_', '-']).count()).sum();
        let average = words as f32 / documents.len().max(1) as f32;
        let embedder = EmbedderBuilder::with_avgdl(average).tokenizer(Words::default()).build();
        let embeddings = documents.iter().map(|text| embedder.embed(text)).collect();
        Self { embedder, embeddings }
    }

    /// Positions of the tools that match, best first.
    pub fn rank(&self, query: &str) -> Vec<usize> {
        let query = self.embedder.embed(query);
        // Only the query's terms count, and indexing all the others would take most of the time.
        let mut scorer = Scorer::new();
        for (at, embedding) in self.embeddings.iter().enumerate() {
            let asked_for = embedding.iter().filter(|term| query.iter().any(|wanted| wanted.index == term.index));
            scorer.upsert(&at, Embedding(asked_for.cloned().collect()));
        }
        let mut matches = scorer.matches(&query);
        matches.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        matches.into_iter().map(|found| found.id).collect()
    }
}

fn document(tool: &Tool) -> String {
    let (server, name) = names::split(&tool.name).unwrap_or(("", &tool.name));
    let description = &tool.description[..tool.description.floor_char_boundary(DESCRIPTION_BYTES)];
    format!("{server} {}{description}", format!("{name} ").repeat(NAME_WEIGHT))
}

/// Remembers each word's terms, since descriptions repeat their words and stemming is slow.
#[derive(Default)]
struct Words(RefCell<HashMap<String, Vec<String>>>);

impl Tokenizer for Words {
    fn tokenize(&self, text: &str) -> Vec<String> {
        let mut known = self.0.borrow_mut();
        let mut all = Vec::new();
        for word in text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
            if !known.contains_key(word) {
                known.insert(word.to_owned(), terms(word));
            }
            all.extend_from_slice(&known[word]);
        }
        all
    }
}

fn terms(word: &str) -> Vec<String> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    // From Thai on, scripts mostly put no space between words, so pairs of characters stand in for words.
    let is_unspaced = |c: &char| *c >= '\u{e00}';
    let plain: String =
        DecomposingNormalizerBorrowed::new_nfkd().normalize(word).chars().filter(|c| !is_accent(c)).collect();
    let stemmer = Stemmer::create(Algorithm::English);
    let mut terms = Vec::new();
    let parts = plain.to_snake_case();
    if parts.contains('_') && word.is_ascii() {
        // So that `github` finds `GitHub`.
        terms.push(stemmer.stem(&word.to_lowercase()).into_owned());
    }
    for part in parts.split('_').filter(|part| !FILLER_WORDS.contains(part)) {
        for run in part.chars().collect::<Vec<_>>().chunk_by(|a, b| is_unspaced(a) == is_unspaced(b)) {
            if is_unspaced(&run[0]) {
                terms.extend(run.windows(2).chain(run.chunks(1)).map(String::from_iter));
            } else {
                terms.push(stemmer.stem(&String::from_iter(run)).into_owned());
            }
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn queries_find_their_tool_first() {
        let library = crate::catalog::library(json!([
            { "name": "mcp__hub__listPullRequests", "description": "Shows what is open on GitHub." },
            { "name": "mcp__hub__create_issue", "description": "Reports a problem." },
            { "name": "mcp__docs__find", "description": "文書を検索します" },
            { "name": "mcp__docs__brief", "description": "Écrit un résumé" },
            { "name": "mcp__docs__drop", "description": "Удалить файл" },
        ]));
        let cases = [
            ("pull request", "listPullRequests"),
            ("github", "listPullRequests"),
            ("creating issues", "create_issue"),
            ("createIssue", "create_issue"),
            ("検索", "find"),
            ("resume", "brief"),
            ("удалить", "drop"),
        ];
        for (query, tool) in cases {
            let hits = library.search(query, None, 1).unwrap();
            assert!(hits[0].name.ends_with(tool), "{query}: {hits:?}");
        }
        assert!(library.search("issue", Some("docs"), 5).unwrap().is_empty());
    }
}

//! The search engines that Arc is measured against, each with English stems and stop words.

use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer};
use tantivy::{Index, Searcher, Term, doc};

/// Enough for it to write one segment, in which a text's number is its document id.
const WRITER_BYTES: usize = 1 << 30;

/// tantivy at its leanest for this job: in memory, one thread, no positions, nothing stored.
pub(super) struct Tantivy {
    searcher: Searcher,
    field: Field,
    analyzer: TextAnalyzer,
}

impl Tantivy {
    pub(super) fn build<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let analyzer = TextAnalyzer::builder(SimpleTokenizer::default())
            .filter(LowerCaser)
            .filter(StopWordFilter::new(Language::English).unwrap())
            .filter(Stemmer::new(Language::English))
            .build();
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("english")
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let field = schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
        let index = Index::create_in_ram(schema.build());
        index.tokenizers().register("english", analyzer.clone());
        let mut writer = index.writer_with_num_threads(1, WRITER_BYTES).unwrap();
        for text in texts {
            writer.add_document(doc!(field => text)).unwrap();
        }
        writer.commit().unwrap();
        let searcher = index.reader().unwrap().searcher();
        assert_eq!(searcher.segment_readers().len(), 1);
        Self { searcher, field, analyzer }
    }

    /// The numbers of the best texts.
    pub(super) fn search(&mut self, query: &str, limit: usize) -> Vec<usize> {
        let mut terms = Vec::new();
        self.analyzer
            .token_stream(query)
            .process(&mut |token| terms.push(Term::from_field_text(self.field, &token.text)));
        let query = BooleanQuery::new_multiterms_query(terms);
        let best = self.searcher.search(&query, &TopDocs::with_limit(limit).order_by_score()).unwrap();
        best.into_iter().map(|(_, address)| address.doc_id as usize).collect()
    }
}

/// The bm25 crate's own engine, with its defaults.
pub(super) struct Bm25(bm25::SearchEngine<u32>);

impl Bm25 {
    pub(super) fn build<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        Self(bm25::SearchEngineBuilder::<u32>::with_corpus(bm25::Language::English, texts).build())
    }

    pub(super) fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        self.0.search(query, limit).into_iter().map(|result| result.document.id as usize).collect()
    }
}

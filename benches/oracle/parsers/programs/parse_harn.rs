//! harn's own tree, without positions. With a width as its argument, it is harn's formatter.
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{read_to_string, stdin};

fn digest(text: &str) -> Option<u64> {
    let tokens = harn_lexer::Lexer::new(text).tokenize().ok()?;
    let tree = harn_parser::Parser::new(tokens).parse().ok()?;
    let places = r#"("(?:[^"\\]|\\.)*")|\b(?:start|end|line|column|end_line): \d+|, \d+, \d+\)"#;
    let mut hasher = DefaultHasher::new();
    let shown = format!("{tree:?}");
    regex_lite::Regex::new(places).unwrap().replace_all(&shown, "$1").hash(&mut hasher);
    Some(hasher.finish())
}

fn main() {
    if let Some(width) = std::env::args().nth(1) {
        let line_width = width.parse().unwrap();
        let options = harn_fmt::FmtOptions { line_width, ..Default::default() };
        let text = read_to_string(stdin()).unwrap();
        return print!("{}", harn_fmt::format_source_opts(&text, &options).unwrap());
    }
    for path in stdin().lines() {
        match digest(&std::fs::read_to_string(path.unwrap()).unwrap()) {
            Some(found) => println!("{found}"),
            None => println!("!"),
        }
    }
}

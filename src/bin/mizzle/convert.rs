//! `mizzle convert`.

use std::path::PathBuf;

use mizzle::syntax::{self, Form};

use crate::{
    failure::Outcome,
    output,
    text_file::{EFFECT_ENDINGS, TextFile},
};

/// Rewrite an effect from text to RON or back, with its comments
#[derive(clap::Args)]
pub struct Arguments {
    /// A `.fx` or `.fx.ron` file
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write, whose ending gives the form; without this, the other form is printed
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { input, output }: Arguments) -> Outcome {
    let Some(output) = output else {
        let source = TextFile::read(&input)?.source;
        let other = if Form::of(&source.name) == Form::Ron { Form::Text } else { Form::Ron };
        return output::print(syntax::convert(&source, other)?);
    };
    output::expect_ending(&output, EFFECT_ENDINGS)?;
    let form = Form::of(&output.to_string_lossy());
    let converted = syntax::convert(&TextFile::read(&input)?.source, form)?;
    Ok(output::write_file(&output, converted.as_bytes())?)
}

//! The nesting limit, checked on tokens so that nothing recursive runs on a file that breaks it.

use crate::syntax::{
    MAX_NESTING,
    fault::Fault,
    token::{Token, TokenKind},
};

/// The inside of a bracket, or the condition of an `if`. Depths count from the top of the file.
#[derive(Clone, Copy, Default)]
struct Level<'a> {
    opener: &'a str,
    depth: usize,
    /// The signs before the current operand.
    signs: usize,
    /// The depth of the deepest point of the current operand. Each `.` or `[` after the operand
    /// adds one.
    reach: usize,
    /// The deepest point of any operand so far.
    deepest: usize,
}

struct Levels<'a> {
    current: Level<'a>,
    outer: Vec<Level<'a>>,
}

impl<'a> Levels<'a> {
    fn open(&mut self, opener: &'a str) {
        let depth = self.current.depth + self.current.signs + 1;
        self.outer.push(self.current);
        self.current = Level { opener, depth, signs: 0, reach: depth, deepest: depth };
    }

    fn close_if(&mut self, closes: impl Fn(&str) -> bool) -> bool {
        let Some(outer) = self.outer.pop_if(|_| closes(self.current.opener)) else { return false };
        self.current = Level { reach: outer.reach.max(self.current.deepest), ..outer };
        self.current.deepest = self.current.deepest.max(self.current.reach);
        true
    }
}

/// Checks `tokens` that already stand `depth` deep.
pub(super) fn check(tokens: &[Token], depth: usize) -> Result<(), Fault> {
    let current = Level { depth, reach: depth, deepest: depth, ..Level::default() };
    let mut levels = Levels { current, outer: Vec::new() };
    let mut after_value = false;
    for token in tokens.iter().filter(|token| token.kind != TokenKind::Comment) {
        match token.text {
            "." => levels.current.reach += 1,
            "(" | "if" => levels.open(token.text),
            "[" => {
                levels.current.reach += 1;
                levels.open(token.text);
            }
            "{" => {
                levels.close_if(|opener| opener == "if");
                levels.open(token.text);
            }
            ")" | "]" => {
                while levels.close_if(|opener| opener == "if") {}
                levels.close_if(|opener| opener != "{");
            }
            "}" => {
                while levels.close_if(|opener| opener != "{") {}
                levels.close_if(|_| true);
            }
            "else" => {}
            _ if after_value => {
                levels.current.signs = 0;
                levels.current.reach = levels.current.depth;
            }
            "-" | "!" => {
                levels.current.signs += 1;
                levels.current.reach += 1;
            }
            _ => {}
        }
        if levels.current.reach > MAX_NESTING {
            return Err(Fault::too_deep(token.span));
        }
        levels.current.deepest = levels.current.deepest.max(levels.current.reach);
        after_value = token.ends_value();
    }
    Ok(())
}

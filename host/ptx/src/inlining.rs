//! Follows the `inlined_at` of nvcc's line information.

use std::collections::HashMap;

use crate::lex::Token;
use crate::listing::Listing;
use crate::syntax::Location;

impl Listing<'_> {
    /// Returns each `.loc`'s line in the text and its source location. Code inlined from a file for which
    /// `is_library` holds gets the location of the innermost enclosing call that is outside such files.
    pub fn places_outside(&self, is_library: impl Fn(u32) -> bool) -> Vec<(u32, Location)> {
        let key = |Location { file, line, column }| [file, line, column];
        // A call has a `.loc` of its own before those that refer to it.
        let (mut latest, mut places) = (HashMap::new(), Vec::new());
        for position in self.directives(Token::Dotted("loc")) {
            let Ok((own, call)) = self.parser_at(position).location_and_call() else { continue };
            let place = match call {
                Some(call) if is_library(own.file) => {
                    latest.get(&key(call)).copied().unwrap_or(call)
                }
                _ => own,
            };
            latest.insert(key(own), place);
            places.push((self.line_of(position), place));
        }
        places
    }
}

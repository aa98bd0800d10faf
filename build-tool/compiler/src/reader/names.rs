//! What the words in a directive stand for.

use crate::diagnostic::{Diagnostic, suggest};
use crate::interface::{Buffer, Data, Extent, Member, Param, Passing, Shape, Term, Test, Types};
use crate::source::{SHAPE_WORDS, is_shape};

pub(super) enum Node {
    Integer(Term),
    Truth(Test),
    Null,
    /// An optional buffer, which only `null` can be compared with.
    Optional(usize),
}

/// The built-in word, which a parameter or a constant of the same name shadows.
const RESIDENT_BLOCKS: &str = "resident_blocks";

/// What the directives of one kernel can name.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub(super) params: &'a [Param],
    pub(super) types: &'a Types,
    /// Each constant as it is written, with its value, or with its type if it is not an integer.
    pub(super) constants: &'a [(&'a str, &'a str)],
    /// All the constants of the file, for suggestions.
    pub(super) declared: &'a [&'a str],
}

impl Names<'_> {
    /// `directive` is the one that the word is in.
    pub(super) fn find(&self, word: &str, directive: &str) -> Result<Node, Diagnostic> {
        let mut known = self.fixed(directive);
        if let Some(index) = known.iter().position(|(name, _)| name == word) {
            return Ok(known.swap_remove(index).1);
        }
        let name = word.split(['.', '[']).next().unwrap_or(word);
        if let Some(index) =
            self.params.iter().position(|param| param.name.as_deref() == Some(name))
        {
            return self.part_of(index, word, directive).map(Node::Integer);
        }
        if let Some((_, value)) = self.constants.iter().find(|(own, _)| *own == word) {
            let error = || {
                Diagnostic::error(format!(
                    "`{word}` is a `{value}`, and not an integer below 2^127"
                ))
                .help("a directive computes only with integers")
            };
            return value
                .parse()
                .map(|value| Node::Integer(Term::Literal(value)))
                .map_err(|_| error());
        }
        if word == RESIDENT_BLOCKS && matches!(directive, "grid" | "requires") {
            return Ok(Node::Integer(Term::ResidentBlocks));
        }
        if SHAPE_WORDS.contains(&word) || word == RESIDENT_BLOCKS {
            return Err(Diagnostic::error(format!(
                "`@{directive}` cannot use `{word}`, which is not known yet"
            ))
            .help(
                "`@grid` can use the block size, and `@shared_bytes` can use both the block \
                and the grid",
            ));
        }
        let error = Diagnostic::error(format!(
            "`{word}` is not a parameter of this kernel, nor a constant of its file"
        ));
        let declared = self
            .declared
            .iter()
            .copied()
            .chain([RESIDENT_BLOCKS])
            .filter(|name| strsim::damerau_levenshtein(name, word) <= 1);
        let known =
            known.iter().map(|(name, _)| &**name).filter(|name| name.parse::<bool>().is_err());
        Err(error.help(suggest(word, known.chain(declared))))
    }

    /// The words that are known without looking into a struct. If two have the same name, the first
    /// wins.
    fn fixed(&self, directive: &str) -> Vec<(String, Node)> {
        let mut names = Vec::new();
        for (index, param) in self.params.iter().enumerate() {
            let Some(name) = param.name.clone() else { continue };
            match param.passing {
                Passing::Value(Data::Int { .. } | Data::Size { .. }) => {
                    names.push((name, Node::Integer(Term::Param(index))))
                }
                Passing::Value(_) => {}
                Passing::Buffer(Buffer { optional, extent, .. }) => {
                    names.push((format!("{name}.len"), Node::Integer(Term::Len(index))));
                    for axis in 0..extent.rank().unwrap_or(0) {
                        names.push((
                            format!("{name}.shape[{axis}]"),
                            Node::Integer(Term::Shape { view: index, axis }),
                        ));
                        names.push((
                            format!("{name}.strides[{axis}]"),
                            Node::Integer(Term::Stride { view: index, axis }),
                        ));
                    }
                    if optional {
                        names.push((name, Node::Optional(index)));
                    }
                }
            }
        }
        let shape =
            (0..3).map(Term::Grid).chain((0..3).map(Term::Block)).chain([Term::SharedBytes]);
        for (word, term) in SHAPE_WORDS.into_iter().zip(shape) {
            if is_shape(word, directive) {
                names.push((word.to_owned(), Node::Integer(term)));
            }
        }
        names.push(("null".to_owned(), Node::Null));
        // The probe reports a `bool` as one of these words.
        names.push(("false".to_owned(), Node::Integer(Term::Literal(0))));
        names.push(("true".to_owned(), Node::Integer(Term::Literal(1))));
        names
    }

    /// `word` starts with the name of the parameter at `index`.
    fn part_of(&self, index: usize, word: &str, directive: &str) -> Result<Term, Diagnostic> {
        let param = &self.params[index];
        let name = param.label();
        let mut data = match &param.passing {
            Passing::Value(data) => data,
            Passing::Buffer(Buffer {
                extent: Extent::Strided { rank } | Extent::Tiled { rank, .. },
                ..
            }) => {
                let help = format!(
                    "the view has `{name}.len`, and `{name}.shape[i]` and `{name}.strides[i]` for a literal `i` below {rank}"
                );
                return Err(Diagnostic::error(format!("`{word}` is not an integer")).help(help));
            }
            Passing::Buffer(_) => {
                return Err(Diagnostic::error(format!("`{word}` is not an integer"))
                    .help(format!("the length of the buffer is `{name}.len`")));
            }
        };
        let unusable = |help: String| {
            Diagnostic::error(format!(
                "`@{directive}` cannot use `{word}`: `{name}` is a `{}`",
                param.zig_type
            ))
            .help(help)
        };
        let usual = || {
            "use integers, also in the fields of a struct, and the lengths of buffers".to_owned()
        };
        let mut members = Vec::new();
        for step in word.split(['.', '[']).skip(1) {
            let position =
                |len: u64| step.strip_suffix(']')?.parse().ok().filter(|&position| position < len);
            let beyond = |len| unusable(format!("index it by a literal below {len}"));
            let (member, inner) = match (
                data,
                if let Data::Named(path) = data { Some(&self.types[path].shape) } else { None },
            ) {
                (Data::Array { len, element }, _) => {
                    (Member::Element(position(*len).ok_or_else(|| beyond(len))?), &**element)
                }
                (_, Some(Shape::Vector { len, element })) => {
                    (Member::Lane(position(*len).ok_or_else(|| beyond(len))?), element)
                }
                // Rust's own types stand for the library's small floats, and have no such fields.
                (Data::Named(path), _)
                    if path.module() == [zigkernel_device::MODULE] && step == "bits" =>
                {
                    return Err(unusable(usual()));
                }
                (Data::Named(path), Some(Shape::Struct(fields) | Shape::Packed { fields, .. })) => {
                    let found = fields.iter().position(|field| field.name == step);
                    let found = found.ok_or_else(|| {
                        unusable(suggest(step, fields.iter().map(|field| &*field.name)))
                    })?;
                    (Member::Field(path.clone(), found), &fields[found].data)
                }
                _ => return Err(unusable(usual())),
            };
            members.push(member);
            data = inner;
        }
        if let Data::Int { .. } | Data::Size { .. } = data {
            Ok(Term::Member(index, members))
        } else {
            Err(unusable(usual()))
        }
    }
}

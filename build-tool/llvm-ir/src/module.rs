//! A module, and the things that it defines.

use std::collections::{BTreeMap, HashMap};

use crate::attribute::{Attribute, Attributes};
use crate::code::{Attachments, Instruction, Metadata, Operand, Operation, Value};
use crate::keyword::Linkage;
use crate::metadata::Nodes;
use crate::name::{Local, Symbol, TypeName};
use crate::tokens::Tokens;
use crate::types::{AddressSpace, Type};

/// One file of IR. The fields are in the order in which LLVM prints them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// The lines that name the source and the target.
    pub header: Vec<Tokens>,
    /// `module asm "line"`
    pub assembly: Vec<Vec<u8>>,
    /// `%name = type definition`
    pub types: Vec<(TypeName, Type)>,
    /// `$name = comdat any`
    pub comdats: Vec<Tokens>,
    /// Its variables and constants.
    pub globals: Vec<Global>,
    /// Its aliases.
    pub aliases: Vec<Alias>,
    /// Its functions, declared or defined.
    pub functions: Vec<Function>,
    /// `attributes #3 = { … }`
    pub attribute_groups: BTreeMap<u32, Attributes>,
    /// `!name = !{…}`
    pub named_metadata: Vec<(String, Metadata)>,
    /// `!7 = …`
    pub nodes: Nodes,
}

/// `@symbol = linkage qualifiers addrspace(N) global T initializer, extras, align N, attachments`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its name.
    pub symbol: Symbol,
    /// `None` for a definition that other modules can see.
    pub linkage: Option<Linkage>,
    /// Such as `thread_local` and `unnamed_addr`.
    pub qualifiers: Attributes,
    /// Where it lives.
    pub space: AddressSpace,
    /// Whether something outside the module may change it before the code runs.
    pub is_externally_initialized: bool,
    /// Whether the code never writes it.
    pub is_constant: bool,
    /// The type of its value.
    pub ty: Type,
    /// `None` for a declaration.
    pub initializer: Option<Value>,
    /// Such as `section "name"`.
    pub extras: Vec<Tokens>,
    /// In bytes.
    pub align: Option<u64>,
    /// Its metadata.
    pub attachments: Attachments,
}

/// `@symbol = linkage qualifiers alias target`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// The second name.
    pub symbol: Symbol,
    /// `None` if other modules can see it.
    pub linkage: Option<Linkage>,
    /// Such as `unnamed_addr`.
    pub qualifiers: Attributes,
    /// The type and the address of what it stands for.
    pub target: Tokens,
}

/// `define linkage prefix result @symbol(params) attributes extras attachments { blocks }`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// `None` if other modules can see it.
    pub linkage: Option<Linkage>,
    /// Its visibility and calling convention, and the attributes of its result.
    pub prefix: Attributes,
    /// The type of its result.
    pub result: Type,
    /// Its name.
    pub symbol: Symbol,
    /// Its parameters.
    pub params: Vec<Parameter>,
    /// Whether the parameters end with `...`.
    pub is_variadic: bool,
    /// The function's attributes, starting with `unnamed_addr` and the address space if it has
    /// those.
    pub attributes: Attributes,
    /// What LLVM wants after the attributes, such as `section "name" align 4`.
    pub extras: Tokens,
    /// Its metadata.
    pub attachments: Attachments,
    /// The entry block comes first. A declaration has none.
    pub blocks: Vec<Block>,
}

/// Operations, by the names of their results.
pub type Definitions<'f> = HashMap<&'f Local, &'f Operation>;

/// `T attributes %name`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
    /// Its attributes.
    pub attributes: Attributes,
    /// `None` in a declaration.
    pub name: Option<Local>,
}

/// A basic block: instructions that run one after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The entry block needs none.
    pub label: Option<Local>,
    /// The block's instructions. The last is the terminator.
    pub instructions: Vec<Instruction>,
}

impl Module {
    /// The definition of a named type, or else the type itself. `None` if the module lacks it.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> Option<&'a Type> {
        let Type::Named(name) = ty else { return Some(ty) };
        self.types.iter().find(|(defined, _)| defined == name).map(|(_, definition)| definition)
    }

    /// The type of a struct's field or of an array's element.
    pub fn member<'a>(&'a self, aggregate: &'a Type, index: u32) -> Option<&'a Type> {
        match self.resolve(aggregate)? {
            Type::Struct { fields, .. } => fields.get(index as usize),
            Type::Array { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The function with this symbol.
    pub fn function(&self, symbol: &Symbol) -> Option<&Function> {
        self.functions.iter().find(|function| function.symbol == *symbol)
    }

    /// The variable or constant with this symbol.
    pub fn global(&self, symbol: &Symbol) -> Option<&Global> {
        self.globals.iter().find(|global| global.symbol == *symbol)
    }

    /// Whether one of `attributes` has this keyword, or a group that they name has it.
    pub fn has_attribute(&self, attributes: &Attributes, name: &str) -> bool {
        attributes.0.iter().any(|attribute| match attribute {
            Attribute::Group(id) => self.attribute_groups.get(id).is_some_and(|all| all.has(name)),
            other => other.name() == Some(name),
        })
    }

    /// The functions that have a body.
    pub fn definitions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.functions.iter_mut().filter(|function| function.is_definition())
    }

    /// The instructions of all functions.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.iter().flat_map(Function::instructions)
    }

    /// The instructions of all functions.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.functions.iter_mut().flat_map(Function::instructions_mut)
    }
}

impl Global {
    /// The declaration of a variable that is defined elsewhere.
    pub fn external(symbol: Symbol, space: AddressSpace, ty: Type) -> Self {
        Self {
            symbol,
            linkage: Some(Linkage::External),
            qualifiers: Attributes::default(),
            space,
            is_externally_initialized: false,
            is_constant: false,
            ty,
            initializer: None,
            extras: Vec::new(),
            align: None,
            attachments: Attachments::default(),
        }
    }

    /// Whether it starts with a value, rather than being only declared or `undef`.
    pub fn has_value(&self) -> bool {
        !matches!(self.initializer, None | Some(Value::Undef | Value::Poison))
    }
}

impl Function {
    /// A declaration with no attributes.
    pub fn new(result: Type, symbol: Symbol, params: Vec<Parameter>) -> Self {
        Self {
            linkage: None,
            prefix: Attributes::default(),
            result,
            symbol,
            params,
            is_variadic: false,
            attributes: Attributes::default(),
            extras: Tokens::default(),
            attachments: Attachments::default(),
            blocks: Vec::new(),
        }
    }

    /// Whether it has a body.
    pub fn is_definition(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// The operation that gives each value.
    pub fn definitions(&self) -> Definitions<'_> {
        self.instructions()
            .filter_map(|each| Some((each.result.as_ref()?, &each.operation)))
            .collect()
    }

    /// The position of each block that has a label.
    pub fn block_positions(&self) -> HashMap<Local, usize> {
        let labels = self.blocks.iter().map(|block| block.label.clone());
        labels.zip(0..).filter_map(|(label, position)| Some((label?, position))).collect()
    }

    /// The instructions of all blocks.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// The instructions of all blocks.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }
}

impl Parameter {
    /// A parameter with no attributes.
    pub fn new(ty: Type, name: Local) -> Self {
        Self { ty, attributes: Attributes::default(), name: Some(name) }
    }

    /// Its value in the function's body, if it has a name.
    pub fn operand(&self) -> Option<Operand> {
        Some(Operand { ty: self.ty.clone(), value: Value::Local(self.name.clone()?) })
    }
}

//! Instructions, values and metadata. They share a file because each can hold the others.

#![expect(missing_docs, reason = "the comment on each variant shows its fields in its syntax")]

use smol_str::SmolStr;

use crate::attribute::{Attribute, Attributes};
use crate::keyword::{BinaryOp, CastOp, Flags, Ordering, UpdateOp};
use crate::name::{Local, NodeId, Symbol};
use crate::tokens::Tokens;
use crate::types::{AddressSpace, Type};

/// `%result = operation, attachments`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub result: Option<Local>,
    pub operation: Operation,
    pub attachments: Attachments,
}

/// `!dbg !debug, !kind !node, …`
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments {
    pub debug: Option<NodeId>,
    pub others: Vec<(String, NodeId)>,
}

/// What an instruction or a constant expression does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `add nuw T left, right`
    Binary {
        op: BinaryOp,
        flags: Flags,
        left: Operand,
        right: Value,
    },
    /// `fneg T value`
    Negate {
        flags: Flags,
        value: Operand,
    },
    /// `icmp predicate T left, right`, or `fcmp`.
    Compare {
        is_float: bool,
        flags: Flags,
        predicate: String,
        left: Operand,
        right: Value,
    },
    /// `zext T value to U`
    Cast {
        op: CastOp,
        flags: Flags,
        value: Operand,
        to: Type,
    },
    /// `select i1 condition, T if_true, T if_false`
    Select {
        flags: Flags,
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    /// `phi T [ value, %block ], …`
    Phi {
        flags: Flags,
        ty: Type,
        incoming: Vec<(Value, Local)>,
    },
    /// `freeze T value`
    Freeze(Operand),
    Call(Box<Call>),

    /// `alloca T, i32 count, align N, addrspace(space)`
    Alloca {
        ty: Type,
        count: Option<Operand>,
        align: Option<u64>,
        space: AddressSpace,
    },
    /// `load T, ptr pointer`
    Load {
        ty: Type,
        pointer: Operand,
        access: Access,
    },
    /// `store T value, ptr pointer`
    Store {
        value: Operand,
        pointer: Operand,
        access: Access,
    },
    /// `atomicrmw add ptr pointer, T value`
    AtomicUpdate {
        op: UpdateOp,
        pointer: Operand,
        value: Operand,
        access: Access,
    },
    CompareExchange(Box<CompareExchange>),
    /// `fence seq_cst`
    Fence(Atomic),
    /// `getelementptr T, ptr base, indices`
    ElementPointer {
        flags: Flags,
        ty: Type,
        base: Operand,
        indices: Vec<Operand>,
    },

    /// `extractvalue T aggregate, path`
    ExtractValue {
        aggregate: Operand,
        path: Vec<u32>,
    },
    /// `insertvalue T aggregate, U value, path`
    InsertValue {
        aggregate: Operand,
        value: Operand,
        path: Vec<u32>,
    },
    /// `extractelement T vector, i32 index`
    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    /// `insertelement T vector, U value, i32 index`
    InsertElement {
        vector: Operand,
        value: Operand,
        index: Operand,
    },
    /// `shufflevector T first, T second, U mask`
    Shuffle {
        first: Operand,
        second: Operand,
        mask: Operand,
    },

    /// `ret T value`, or `ret void`.
    Return(Option<Operand>),
    /// `br label %target`
    Jump(Local),
    /// `br i1 condition, label %if_true, label %if_false`
    Branch {
        condition: Operand,
        if_true: Local,
        if_false: Local,
    },
    /// `switch T value, label %default [ T case, label %target … ]`
    Switch {
        value: Operand,
        default: Local,
        cases: Vec<(Operand, Local)>,
    },
    /// `indirectbr ptr address, [label %target, …]`
    IndirectJump {
        address: Operand,
        targets: Vec<Local>,
    },
    Unreachable,

    /// `#kind(arguments)`, such as `#dbg_value`, which ties a value to a variable of the source.
    DebugRecord {
        kind: String,
        arguments: Vec<Metadata>,
    },
    /// Any other instruction, such as `va_arg`.
    Other {
        opcode: String,
        rest: Tokens,
    },
}

/// `marker call flags prefix ty callee(arguments) attributes [ bundles ]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// `tail`, `musttail` or `notail`.
    pub marker: Option<String>,
    pub flags: Flags,
    /// The calling convention, and the attributes of the result.
    pub prefix: Attributes,
    /// The type of the result, or of the whole function if that is variadic.
    pub ty: Type,
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    pub attributes: Attributes,
    pub bundles: Vec<(Vec<u8>, Vec<Operand>)>,
}

/// What a call runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A function by its symbol, or any other pointer.
    Value(Value),
    /// `asm keywords "template", "constraints"`
    Assembly { keywords: Vec<String>, template: Vec<u8>, constraints: Vec<u8> },
}

/// `T attributes value`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub operand: Operand,
    pub attributes: Attributes,
}

/// `cmpxchg weak ptr pointer, T expected, T new acq_rel on_failure`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompareExchange {
    pub is_weak: bool,
    pub pointer: Operand,
    pub expected: Operand,
    pub new: Operand,
    pub access: Access,
    pub on_failure: Ordering,
}

/// How memory is read or written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub is_volatile: bool,
    pub atomic: Option<Atomic>,
    pub align: Option<u64>,
}

/// `syncscope("scope") ordering`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub scope: Option<Box<[u8]>>,
    pub ordering: Ordering,
}

/// A value with its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

/// A value, whose type is written elsewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Local(Local),
    /// The address of a function or a global variable.
    Symbol(Symbol),
    Bool(bool),
    Integer(i64),
    /// The decimal digits of an integer that no `i64` holds, with its sign.
    WideInteger(String),
    /// A float as LLVM writes it, such as `1.000000e+00` or `0xH3C00`.
    Float(String),
    Null,
    /// `none`
    NoToken,
    Undef,
    Poison,
    /// `zeroinitializer`
    Zero,
    /// `c"text"`
    Bytes(Vec<u8>),
    Array(Vec<Operand>),
    Vector(Vec<Operand>),
    Struct {
        fields: Vec<Operand>,
        is_packed: bool,
    },
    /// `splat (T lane)`
    Splat(Box<Operand>),
    /// `blockaddress(@function, %block)`
    BlockAddress(Box<(Symbol, Local)>),
    /// A cast, an address or integer arithmetic, on constants.
    Expression(Box<Operation>),
    /// A value of the type `metadata`.
    Metadata(Box<Metadata>),
}

/// A metadata node, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Metadata {
    /// `!7`
    Node(NodeId),
    /// `!"text"`
    Text(Vec<u8>),
    /// `"text"`, in a record.
    String(Vec<u8>),
    Integer(i64),
    /// `null`, `true`, `DW_TAG_member`, `DIFlagA | DIFlagB`, or a number that no `i64` holds.
    Word(String),
    Value(Box<Operand>),
    /// `!{items}`
    Tuple(Vec<Metadata>),
    /// `!kind(name: value, …)`. The fields of some kinds have no names.
    Record {
        kind: SmolStr,
        fields: Vec<(Option<SmolStr>, Metadata)>,
    },
}

impl Operation {
    /// A plain call of a function by its symbol.
    pub fn call(result: Type, callee: Symbol, arguments: Vec<Operand>) -> Self {
        Self::plain_call(result, Callee::Value(Value::Symbol(callee)), arguments)
    }

    fn plain_call(result: Type, callee: Callee, arguments: Vec<Operand>) -> Self {
        let argument = |operand| Argument { operand, attributes: Attributes::default() };
        Self::Call(Box::new(Call {
            marker: None,
            flags: Flags::default(),
            prefix: Attributes::default(),
            ty: result,
            callee,
            arguments: arguments.into_iter().map(argument).collect(),
            attributes: Attributes::default(),
            bundles: Vec::new(),
        }))
    }

    /// Inline assembly that has no operands, and must stay.
    pub fn assembly(template: &str) -> Self {
        let (keywords, template) = (vec!["sideeffect".to_owned()], template.into());
        let callee = Callee::Assembly { keywords, template, constraints: Vec::new() };
        Self::plain_call(Type::Void, callee, Vec::new())
    }

    /// Inline assembly that gives a value of its operand's type, and does nothing else.
    pub fn pure_assembly(template: &[u8], constraints: &str, operand: Operand) -> Self {
        let (template, constraints) = (template.into(), constraints.into());
        let callee = Callee::Assembly { keywords: Vec::new(), template, constraints };
        let mut operation = Self::plain_call(operand.ty.clone(), callee, vec![operand]);
        if let Self::Call(call) = &mut operation {
            for name in ["readnone", "nounwind", "willreturn"] {
                call.attributes.push(Attribute::keyword(name));
            }
        }
        operation
    }

    /// Its flags, if it can have any.
    pub fn flags_mut(&mut self) -> Option<&mut Flags> {
        match self {
            Self::Binary { flags, .. }
            | Self::Negate { flags, .. }
            | Self::Compare { flags, .. }
            | Self::Cast { flags, .. }
            | Self::Select { flags, .. }
            | Self::Phi { flags, .. }
            | Self::ElementPointer { flags, .. } => Some(flags),
            Self::Call(call) => Some(&mut call.flags),
            _ => None,
        }
    }
}

impl Instruction {
    /// The call, if it is one.
    pub fn as_call(&self) -> Option<&Call> {
        match &self.operation {
            Operation::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The call, if it is one.
    pub fn as_call_mut(&mut self) -> Option<&mut Call> {
        match &mut self.operation {
            Operation::Call(call) => Some(call),
            _ => None,
        }
    }
}

impl Call {
    /// The function that it calls by name. There is none for assembly or a pointer.
    pub fn symbol(&self) -> Option<&Symbol> {
        match &self.callee {
            Callee::Value(Value::Symbol(symbol)) => Some(symbol),
            _ => None,
        }
    }

    /// The type of the call's result, which may be `void`.
    pub fn result_type(&self) -> &Type {
        if let Type::Function { result, .. } = &self.ty { result } else { &self.ty }
    }

    /// The name of the intrinsic that it calls.
    pub fn intrinsic(&self) -> Option<&str> {
        Some(self.symbol()?.intrinsic()?.name)
    }

    /// Makes it call this function.
    pub fn set_symbol(&mut self, symbol: Symbol) {
        self.callee = Callee::Value(Value::Symbol(symbol));
    }
}

impl Value {
    /// Its name, if it is a parameter or the result of an instruction.
    pub fn as_local(&self) -> Option<&Local> {
        if let Self::Local(name) = self { Some(name) } else { None }
    }
}

impl Operand {
    /// A value to fill in, part by part.
    pub fn poison(ty: Type) -> Self {
        Self { ty, value: Value::Poison }
    }

    /// An integer constant. In a vector, every lane has it.
    pub fn integer(ty: &Type, number: i64) -> Self {
        let value = match ty {
            Type::Vector { element, .. } => Value::Splat(Box::new(Self::integer(element, number))),
            _ => Value::Integer(number),
        };
        Self { ty: ty.clone(), value }
    }
}

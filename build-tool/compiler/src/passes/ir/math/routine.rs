//! One math operation on one type.
//!
//! The device library has those for `f32` and `f64`. An `f16` goes through `f32`, and a vector lane by
//! lane.

use zigkernel_llvm_ir::{
    Builder, CastOp, FloatType, Function, Linkage, Local, Operand, Operation, Parameter, Symbol,
    Type, Value,
};

use crate::reserved::ROUTINES;
use crate::settings::Float;

/// The LLVM intrinsics for which it generates no code. Each also has a fast routine for `f32`.
pub(super) const INTRINSICS: [&str; 9] =
    ["sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow"];

/// A routine sorts after the simpler one that it calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Routine {
    name: &'static str,
    /// `None` for a scalar.
    lanes: Option<u32>,
    precision: Precision,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Double,
    Single,
    Half,
}

impl Routine {
    /// `None` for `f80` and `f128`. A GPU has no arithmetic on those, so a use that optimisation does
    /// not remove is refused later.
    pub(super) fn new(name: &'static str, ty: &Type) -> Option<Self> {
        let precision = match ty.lane() {
            Type::Float(FloatType::Half) => Precision::Half,
            Type::Float(FloatType::Float) => Precision::Single,
            Type::Float(FloatType::Double) => Precision::Double,
            _ => return None,
        };
        let lanes = if let Type::Vector { len, .. } = ty { Some(*len) } else { None };
        Some(Self { name, lanes, precision })
    }

    pub(super) fn symbol(self, float: Float) -> Symbol {
        let lanes = self.lanes.map(|len| format!("v{len}")).unwrap_or_default();
        let scalar = match self.precision {
            Precision::Half => "f16",
            Precision::Single => "f32",
            Precision::Double => "f64",
        };
        let has_fast_form =
            self.ty() == Type::Float(FloatType::Float) && INTRINSICS.contains(&self.name);
        let speed = if has_fast_form && float == Float::Fast { ".fast" } else { "" };
        ROUTINES.symbol(&format!("{}.{lanes}{scalar}{speed}", self.name))
    }

    /// The routine that this one is built on, or `None` if the library defines this one.
    pub(super) fn simpler(self) -> Option<Self> {
        match (self.lanes, self.precision) {
            (Some(_), _) => Some(Self { lanes: None, ..self }),
            (None, Precision::Half) => Some(Self { precision: Precision::Single, ..self }),
            (None, Precision::Single | Precision::Double) => None,
        }
    }

    pub(super) fn defined_by(self, simpler: &Self, float: Float) -> Function {
        let names = match self.name {
            "fma" => &["x", "y", "z"][..],
            "rem" | "pow" => &["x", "y"],
            _ => &["x"],
        };
        let params = names.iter().map(|name| Parameter::new(self.ty(), Local::new(name)));
        let mut function = Function::new(self.ty(), self.symbol(float), params.collect());
        function.linkage = Some(Linkage::Internal);

        let mut builder = Builder::new(&function);
        let call_simpler = |builder: &mut Builder, convert: &dyn Fn(Operand) -> Operation| {
            let params = function.params.iter().filter_map(Parameter::operand);
            let arguments =
                params.map(|param| builder.value(simpler.ty(), convert(param))).collect();
            builder.call(simpler.ty(), simpler.symbol(float), arguments)
        };
        let result = match self.lanes {
            Some(len) => {
                let mut vector = Operand { ty: self.ty(), value: Value::Poison };
                for lane in 0..len {
                    let index = Operand::integer(&Type::Integer(32), lane.into());
                    let extract =
                        |vector| Operation::ExtractElement { vector, index: index.clone() };
                    let value = call_simpler(&mut builder, &extract);
                    vector =
                        builder.value(self.ty(), Operation::InsertElement { vector, value, index });
                }
                vector
            }
            None => {
                let flags = Default::default();
                let widen =
                    |value| Operation::Cast { op: CastOp::FpExt, flags, value, to: simpler.ty() };
                let wide = call_simpler(&mut builder, &widen);
                builder.cast(CastOp::FpTrunc, wide, self.ty())
            }
        };
        builder.effect(Operation::Return(Some(result)));
        builder.become_body_of(&mut function);
        function
    }

    fn ty(self) -> Type {
        let scalar = Type::Float(match self.precision {
            Precision::Half => FloatType::Half,
            Precision::Single => FloatType::Float,
            Precision::Double => FloatType::Double,
        });
        match self.lanes {
            Some(len) => Type::Vector { len, element: Box::new(scalar) },
            None => scalar,
        }
    }
}
